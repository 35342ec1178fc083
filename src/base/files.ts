import fs from "node:fs";
import { join } from "node:path";
import { systemCodeOf } from "./errors.ts";

interface WriteOptions {
  mode?: number | undefined;
  /** A file that exists is written through a symbolic link, and keeps its mode unless one is given. */
  preserve?: boolean;
}

/**
 * Readers see the old content or the new, never a part. Not write-file-atomic: that handles the signals which `run`
 * has to pass on, and its drafts do not end in `.tmp`, by which the journal finds those of a killed process.
 */
export function writeAtomically(path: string, content: string | Buffer, { mode, preserve }: WriteOptions = {}): void {
  const isPreserved = preserve && fs.existsSync(path);
  const target = isPreserved ? fs.realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(draft, content, { mode });
    if (isPreserved) fs.chmodSync(draft, mode ?? fs.statSync(target).mode);
    fs.renameSync(draft, target);
  } finally {
    removeFile(draft);
  }
}

/** For a file that another process may remove at any moment. */
export function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(systemCodeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/**
 * Removes a file, a link or a whole folder, if it is there. Not `rmSync`: on Windows, from Node 23 to 24.13, that
 * silently leaves a path that is not ASCII (nodejs/node#61067).
 */
export function removeTree(path: string): void {
  if (unlessGone(() => fs.lstatSync(path))?.isDirectory()) {
    for (const name of unlessGone(() => fs.readdirSync(path)) ?? []) removeTree(join(path, name));
    unlessGone(() => fs.rmdirSync(path));
  } else {
    removeFile(path);
  }
}

/** Removes a file or a link, if it is there. A folder is an error. */
export function removeFile(path: string): void {
  try {
    fs.unlinkSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(systemCodeOf(error) ?? "")) throw error;
  }
}
