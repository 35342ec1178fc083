import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { FileChange, LineRange } from "../../core/bundle/events.ts";
import type { EditedFile, Intent } from "./events.ts";
import { pathFrom } from "./paths.ts";

/** With the call's arguments, it also tells what a replacement adds. */
export function editIntent(path: unknown, change: FileChange = "modified", input: JsonObject = {}): Intent | undefined {
  if (typeof path !== "string" || !path) return undefined;
  const replacements = [input, ...asArray(input.edits).map(asObject)];
  const textOf = (names: readonly string[]): string =>
    replacements.flatMap((fields) => names.flatMap((name) => asString(fields[name]) ?? [])).join("\n");
  const symbols = addedSymbols(path, (side) => textOf(side === "new" ? NEW_TEXT : OLD_TEXT).matchAll(DECLARED.inCode));
  return { kind: "edit", files: [{ path, change, symbols }] };
}

const OLD_TEXT = ["old_string", "old_str", "oldString", "oldText"];
const NEW_TEXT = ["new_string", "new_str", "newString", "newText"];

// Several agents edit through `apply_patch`, the format that opens with `*** Begin Patch`.

const FILE_LINE = /^\*\*\* (Add|Update|Delete) File: (.+)(?:\r?\n\*\*\* Move to: (.+))?/gm;

/** The edits that a patch asks for. Whether it applied is for the caller to know. */
export function editsInPatch(patch: string, cwd: string | undefined): EditedFile[] {
  const files = [...patch.matchAll(FILE_LINE)];
  return files.flatMap(({ 1: verb = "", 2: path = "", 3: movedTo, index }, position) => {
    const diff = patch.slice(index, files[position + 1]?.index);
    return toEdits({ type: verb.toLowerCase(), path: path.trim(), movedTo: movedTo?.trim(), diff }, cwd);
  });
}

interface PatchedFile {
  type: unknown;
  path: string;
  movedTo: string | undefined;
  diff: string | undefined;
}

export function toEdits({ type, path, movedTo, diff = "" }: PatchedFile, cwd: string | undefined): EditedFile[] {
  const edit = (file: string, change: FileChange): EditedFile => ({ path: pathFrom(cwd, file), change });
  if (type === "add") return [edit(path, "added")];
  if (type === "delete") return [edit(path, "deleted")];
  if (movedTo && movedTo !== path) return [edit(path, "deleted"), edit(movedTo, "added")];
  const symbols = addedSymbols(path, (side) => diff.matchAll(side === "new" ? DECLARED.added : DECLARED.removed));
  return [{ ...edit(path, "modified"), lines: linesOfDiff(diff), symbols }];
}

export function linesOfDiff(diff: unknown): LineRange | undefined {
  const hunks = [...(asString(diff) ?? "").matchAll(/^@@ -[\d,]+ \+(\d{1,9})(?:,(\d{1,9}))? @@/gm)];
  return mainHunk(hunks.map(([, start, length = 1]) => ({ start: Number(start), length: Number(length) })));
}

/** The longest hunk, with its lines of context. From the first hunk to the last is often most of the file. */
export function mainHunk(hunks: readonly { start: number; length: number }[]): LineRange | undefined {
  const [longest] = hunks.toSorted((one, other) => other.length - one.length);
  if (!longest) return undefined;
  const start = Math.max(longest.start, 1);
  return { start, end: Math.max(start, longest.start + longest.length - 1) };
}

const MODIFIERS = String.raw`(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|data) ){0,4}`;
const KEYWORD = String.raw`(?:function\*?|func(?: \([^()\n]{1,80}\))?|def|fn|fun|class|interface|type|struct|enum|trait)`;
/** What follows the name tells a declaration from a sentence that starts with such a word. */
const AFTER_NAME = String.raw`(?= ?[(<[{:=]|\r?$| (?:extends|implements|struct|interface|func)\b)`;
const DECLARATION = String.raw`[ \t]{0,8}${MODIFIERS}(?:${KEYWORD} (\w+)${AFTER_NAME}|const (\w+) = (?:async )?\([^()\n]{0,200}\)[^=\n]{0,80}=>)`;
const after = (mark: string): RegExp => new RegExp(`^${mark}${DECLARATION}`, "gm");
const DECLARED = { inCode: after(""), added: after("\\+"), removed: after("-") };
const PROSE_FILE = /\.(?:mdx?|txt|rst|adoc)$/i;
const MOST_SYMBOLS = 8;

function addedSymbols(path: string, find: (side: "old" | "new") => Iterable<RegExpMatchArray>): string[] | undefined {
  const namesIn = (side: "old" | "new"): string[] => Array.from(find(side), ([, name, arrow]) => name ?? arrow ?? "");
  const names = new Set(PROSE_FILE.test(path) ? [] : namesIn("new"));
  if (names.size > 0) for (const name of namesIn("old")) names.delete(name);
  return names.size > 0 ? [...names].slice(0, MOST_SYMBOLS) : undefined;
}
