import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { digestOf, shortDigest } from "../../../base/digest.ts";
import { HandoffError } from "../../../base/errors.ts";
import { removeFile } from "../../../base/files.ts";
import { parseJson } from "../../../base/json.ts";
import { type Clone, ownPath } from "../../../git/own-files.ts";
import { countMissingFolders, readBytes, removeEmptyFolders, replaceFile, writing } from "./files.ts";

export interface Change {
  path: string;
  action: "created" | "updated" | "removed" | "restored";
  what: string;
}

/** Our part of a file that belongs to the user. */
export interface FileEdit {
  /** Absolute. */
  path: string;
  /** Names the part, for the user and in `editedFiles`. Parts with different names may share a file. */
  what: string;
  /** The text with our part in it. Null is a file that does not exist. A text that has the part comes back as it is. */
  add(text: string | null): string;
  /** The text without our part, or null if nothing else is in it. A text that lacks the part comes back as it is. */
  strip(text: string): string | null;
  /** For a file that has to be created. */
  mode?: number;
}

const Memory = z.object({
  /** From the common git folder, so that the clone may be moved. */
  path: z.string(),
  what: z.string(),
  /** Null if there was no file. */
  original: z.nullable(z.string()),
  /** Of the text as we left it. */
  digest: z.string(),
  createdFolders: z.int(),
});

type Memory = z.output<typeof Memory>;

/** Puts our part into a file and remembers what was there. Null if it had the part already. */
export function applyEdit(repository: Clone, edit: FileEdit): Change | null {
  const { path, what } = edit;
  const before = readText(path);
  const after = edit.add(before);
  if (after === before) return null;
  const earlier = recall(memoryPath(repository, edit));
  const memory: Memory = {
    path: relative(repository.commonDir, path),
    what,
    original: before === null ? null : withoutOurPart(before, edit, earlier),
    digest: digestOf(after),
    createdFolders: Math.max(countMissingFolders(path), earlier?.createdFolders ?? 0),
  };
  // The original may be private, as an agent's settings are.
  replaceFile(memoryPath(repository, edit), JSON.stringify(memory), 0o600);
  replaceFile(path, after, before === null ? edit.mode : undefined);
  return { path, action: before === null ? "created" : "updated", what };
}

/** Restores a file byte for byte or, if it was edited since, takes out only our part. Null if it had none. */
export function revertEdit(repository: Clone, edit: Omit<FileEdit, "add">): Change | null {
  const { path, what } = edit;
  const memory = recall(memoryPath(repository, edit));
  const before = readText(path);
  const after = before === null ? null : withoutOurPart(before, edit, memory);
  if (after !== before) {
    if (after === null) writing(path, () => removeFile(path));
    else replaceFile(path, after);
  }
  if (after === null) removeEmptyFolders(path, memory?.createdFolders ?? 0);
  removeFile(memoryPath(repository, edit));
  removeEmptyFolders(memoryPath(repository, edit), 1);
  if (after === before) return null;
  return { path, action: after === null ? "removed" : after === memory?.original ? "restored" : "updated", what };
}

/** Whether a file holds just what this clone last wrote to it. */
export function isAsWritten(repository: Clone, edit: Pick<FileEdit, "path" | "what">, text: string): boolean {
  return recall(memoryPath(repository, edit))?.digest === digestOf(text);
}

/** Whether a file holds anything besides our part. */
export function holdsMore(repository: Clone, edit: FileEdit): boolean {
  const text = readBytes(edit.path)?.toString();
  return text !== undefined && withoutOurPart(text, edit, recall(memoryPath(repository, edit))) !== null;
}

/** The files that this clone has edited and not reverted, in any of its worktrees. */
export function editedFiles(repository: Clone): Pick<FileEdit, "path" | "what">[] {
  const folder = memoryFolder(repository);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => recall(join(folder, name)) ?? [])
    .map(({ path, what }) => ({ path: resolve(repository.commonDir, path), what }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Drops what is remembered of files that are gone, as with a worktree that was removed. */
export function forgetVanishedFiles(repository: Clone): void {
  for (const file of editedFiles(repository).filter(({ path }) => !existsSync(path))) {
    revertEdit(repository, { ...file, strip: (text) => text });
  }
}

function withoutOurPart(text: string, edit: Pick<FileEdit, "strip">, memory: Memory | undefined): string | null {
  return memory?.digest === digestOf(text) ? memory.original : edit.strip(text);
}

function readText(path: string): string | null {
  const bytes = readBytes(path);
  if (bytes === null || isUtf8(bytes)) return bytes?.toString() ?? null;
  throw new HandoffError("invalid-config", `${path} is not UTF-8 text, so it was left as it is.`, {
    hint: "Save it as UTF-8, then run the command again.",
  });
}

function recall(path: string): Memory | undefined {
  return Memory.safeParse(parseJson(readBytes(path)?.toString() ?? "")).data;
}

function memoryPath(repository: Clone, { path, what }: Pick<FileEdit, "path" | "what">): string {
  const name = shortDigest(`${relative(repository.commonDir, path)}\0${what}`);
  return join(memoryFolder(repository), `${name}.json`);
}

function memoryFolder(repository: Clone): string {
  return ownPath(repository, "originals");
}

export interface InstallReport {
  changes: Change[];
  /** What is left for the user to do or to know. */
  steps: string[];
}

/** Does one part of a setup. If it is refused, the reason becomes a step, and the other parts go on. */
export async function attempt(
  report: InstallReport,
  part: () => Change | Change[] | null | Promise<Change | Change[] | null>,
): Promise<void> {
  try {
    report.changes.push(...[(await part()) ?? []].flat());
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
    report.steps.push(`${error.message} ${error.hint}`);
  }
}
