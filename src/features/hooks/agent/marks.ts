import fs from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../../base/digest.ts";
import { systemCodeOf } from "../../../base/errors.ts";
import { removeFile } from "../../../base/files.ts";
import { type OwnFile, ownPath } from "../../../git/own-files.ts";
import type { Repository } from "../../../git/repository.ts";
import { readBytes } from "../install/files.ts";

/** Small files by which one hook's process tells a later one something. Those that nobody collects expire. */
export interface Marks {
  folder: string;
  lifetimeMs: number;
}

export function marksIn(repository: Repository, name: OwnFile, lifetimeMs: number): Marks {
  return { folder: ownPath(repository, name), lifetimeMs };
}

/** Which hooks have called for an event. Some agents run them one after the other, and each may take half a minute. */
export function callsIn(repository: Repository): Marks {
  return marksIn(repository, "calls", 60_000);
}

/** A file name for ids that came from outside. */
export function markName(...ids: string[]): string {
  return digestOf(JSON.stringify(ids)).slice(0, 24);
}

/** False if the mark was there already. Of two processes that try at once, one succeeds. */
export function leaveMark(marks: Marks, name: string, content = ""): boolean {
  fs.mkdirSync(marks.folder, { recursive: true });
  for (const path of listMarks(marks).map((other) => join(marks.folder, other))) {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats && Math.abs(Date.now() - stats.mtimeMs) > marks.lifetimeMs) removeFile(path);
  }
  try {
    fs.writeFileSync(join(marks.folder, name), content, { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCodeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** Reads a mark and removes it. Of two processes that try at once, one gets it. */
export function takeMark({ folder }: Marks, name: string): string | null {
  try {
    const content = fs.readFileSync(join(folder, name), "utf8");
    fs.unlinkSync(join(folder, name));
    return content;
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return null;
    throw error;
  }
}

export function readMark({ folder }: Marks, name: string): string | null {
  return readBytes(join(folder, name))?.toString() ?? null;
}

export function replaceMark(marks: Marks, name: string, content: string): void {
  takeMark(marks, name);
  leaveMark(marks, name, content);
}

export function listMarks({ folder }: Marks): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}
