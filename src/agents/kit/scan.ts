import { type Dirent, readdirSync, statSync } from "node:fs";
import { sep } from "node:path";
import { HandoffError, messageOf, systemCodeOf } from "../../base/errors.ts";
import { SCANNED_FILES } from "../../base/limits.ts";
import type { ScanProblem, Session, SessionQuery, SessionScan } from "../agent.ts";
import { staysInStore } from "./store-files.ts";

export interface FolderEntry {
  name: string;
  path: string;
  isFolder: boolean;
}

/** Builds a `SessionScan`. Nothing here throws: whatever goes wrong becomes one of its problems. */
export interface Scanner {
  readonly result: SessionScan;
  /**
   * The entries of a folder in `store` whose names are `wanted`. A missing folder has none. Reach a nested folder
   * through the entries of its parent, since that is where a link out of the store is refused.
   */
  entries(store: string, folder: string, wanted?: (name: string) => boolean): FolderEntry[];
  /** Counts one file against the limit, and adds the sessions that `describe` finds in it. */
  add(path: string, describe: () => Session | Session[] | undefined): void;
  report(path: string, error: unknown): void;
}

export function createScanner(limit = SCANNED_FILES): Scanner {
  const result: SessionScan = { sessions: [], problems: [], truncated: false };
  let scanned = 0;

  function report(path: string, error: unknown): void {
    result.problems.push(problemOf(path, error));
  }

  /** A file that its agent has just deleted is no problem. */
  function attempt<Value>(path: string, action: () => Value): Value | undefined {
    try {
      return action();
    } catch (error) {
      if (!isMissing(error)) report(path, error);
      return undefined;
    }
  }

  function entries(store: string, folder: string, wanted?: (name: string) => boolean): FolderEntry[] {
    if (result.truncated) return [];
    const found = attempt(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
    return found.flatMap((entry) => {
      if (wanted && !wanted(entry.name)) return [];
      const path = `${folder}${sep}${entry.name}`;
      return attempt(path, () => ({ name: entry.name, path, isFolder: isFolderIn(store, path, entry) })) ?? [];
    });
  }

  function add(path: string, describe: () => Session | Session[] | undefined): void {
    scanned += 1;
    if (scanned > limit) result.truncated = true;
    else for (const session of [attempt(path, describe) ?? []].flat()) result.sessions.push(session);
  }

  return { result, entries, add, report };
}

export function problemOf(path: string, error: unknown): ScanProblem {
  const code = error instanceof HandoffError ? error.code : undefined;
  return {
    path,
    code: code === "unsupported-format" || code === "too-large" ? code : "unreadable-store",
    message: messageOf(error),
  };
}

/** Only a link costs system calls: the listing already tells what any other entry is. */
function isFolderIn(store: string, path: string, entry: Dirent): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  const target = statSync(path);
  if (!staysInStore(store, path))
    throw new Error("It is a link that leads out of the agent's folder, so it was not read.");
  return target.isDirectory();
}

function isMissing(error: unknown): boolean {
  return systemCodeOf(error instanceof HandoffError ? error.cause : error) === "ENOENT";
}

/**
 * The files that must be looked into. No record is younger than its file, so they come by their time of change, and end
 * when `found`, which the caller adds to meanwhile, has enough sessions that are newer than all the rest.
 */
export function* newestFirst<File extends { path: string }>(
  files: readonly File[],
  found: readonly Session[],
  newest: SessionQuery["newest"],
): Generator<File> {
  if (!newest || files.length <= newest.count) return yield* files;
  const dated = files.map((file) => ({ file, changedAt: timeOfChange(file.path) }));
  let latest: number[] = [];
  for (const { file, changedAt } of dated.sort((a, b) => b.changedAt - a.changedAt)) {
    if (changedAt < (latest[newest.count - 1] ?? 0)) return;
    const known = found.length;
    yield file;
    const added = found.slice(known).filter(newest.matters);
    latest = [...latest, ...added.map(({ updatedAt }) => Date.parse(updatedAt))]
      .sort((a, b) => b - a)
      .slice(0, newest.count);
  }
}

/** A file that cannot be asked comes first, so that the look into it says what is wrong. */
function timeOfChange(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return Number.MAX_SAFE_INTEGER;
  }
}
