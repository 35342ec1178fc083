import type { EventOf, FileChange } from "../../../core/events.ts";
import { asObject, asString } from "../../../core/json.ts";
import { pathFrom } from "./paths.ts";

export type Edit = Pick<EventOf<"edit">, "kind" | "path" | "change">;

export const PATCH_START = "*** Begin Patch";
export const PATCH_APPLIED = "Success. Updated the following files:";

const FILE_LINE = /^\*\*\* (Add|Update|Delete) File: (.+)(?:\r?\n\*\*\* Move to: (.+))?/gm;
const PATCH_COMMAND = /^(?:cd +("[^"\n]*"|'[^'\n]*'|[^\s"']+) +&& +)?apply_?patch\s/;
const AFTER_PATCH = /^(?:['"]|\r?\n\w+|\r?\n['"])?$/;
const PATCH_END = "*** End Patch";

/** The edits that a patch asks for. Whether it applied is for the caller to know. */
export function editsInPatch(patch: string, cwd: string | undefined): Edit[] {
  return [...patch.matchAll(FILE_LINE)].flatMap(([, verb = "", path = "", movedTo]) =>
    toEdits(verb.toLowerCase(), path.trim(), movedTo?.trim(), cwd),
  );
}

/** The edits of a command that does nothing but apply a patch, or undefined for any other command. */
export function editsInPatchCommand(command: string, cwd: string | undefined): Edit[] | undefined {
  const start = PATCH_COMMAND.exec(command);
  const end = start ? command.lastIndexOf(PATCH_END) : -1;
  if (end === -1 || !AFTER_PATCH.test(command.slice(end + PATCH_END.length).trimEnd())) return undefined;
  const folder = start?.[1]?.replace(/^["']|["']$/g, "");
  return editsInPatch(command, folder ? pathFrom(cwd, folder) : cwd);
}

/** From the `changes` of an edit record: `{<path>: {type, move_path}}`. */
export function editsInChanges(changes: unknown, cwd: string | undefined): Edit[] {
  return Object.entries(asObject(changes)).flatMap(([path, change]) => {
    const { type, move_path: movedTo } = asObject(change);
    return toEdits(type, path, asString(movedTo), cwd);
  });
}

function toEdits(type: unknown, path: string, movedTo: string | undefined, cwd: string | undefined): Edit[] {
  const edit = (file: string, change: FileChange): Edit => ({ kind: "edit", path: pathFrom(cwd, file), change });
  if (type === "add") return [edit(path, "added")];
  if (type === "delete") return [edit(path, "deleted")];
  return movedTo && movedTo !== path ? [edit(path, "deleted"), edit(movedTo, "added")] : [edit(path, "modified")];
}
