import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { memoize } from "../../base/memoize.ts";
import { relativeTo } from "../../base/paths.ts";
import type { Bundle, GitState } from "../../core/bundle/schema.ts";
import type { History } from "../../core/history/fold.ts";
import { pathsCommittedSince } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { trackedPaths } from "../../git/status.ts";
import { findDifferences } from "../../workspace/differences.ts";

/** Of the newest. One is enough to make a result stale, and the rest only name the files. */
const MOST_TOUCHED = 500;

/** When each file was last changed that is uncommitted, that the session edited, or that a commit has changed since. */
export async function touchedFiles(
  repository: Repository,
  { dirty, head }: GitState,
  { runs, files, facts }: History,
  roots: readonly string[],
): Promise<{ path: string; at: string }[]> {
  const { root } = repository;
  if (root === null || runs.length === 0 || facts.started_at === null) return [];
  const fromRoot = memoize((path: string) => roots.flatMap((folder) => relativeTo(folder, path) ?? []).slice(0, 1));
  const edited = new Map(files.flatMap(({ path, change }) => fromRoot(path).map((own) => [own, change] as const)));
  const committed = head ? await pathsCommittedSince(repository, facts.started_at, head) : [];
  const changed = new Set([...dirty.map(({ path }) => path), ...edited.keys(), ...committed]);
  // `git stash` or `git reset --hard` can take back an edit that nothing recorded, and the file is then in no such list.
  const mayBeUndone = runs.some(
    ({ test }) =>
      test.outcome === "passed" && test.followed_by && test.edited_after.every((path) => !fromRoot(path)[0]),
  );
  const tracked = mayBeUndone ? await trackedPaths(repository) : [];
  return [...new Set([...changed, ...tracked])]
    .filter((path) => !/^\.git(?:\/|$)/.test(path))
    .flatMap((path) => {
      const file = join(root, path);
      // The session's own record of a deletion is more exact than the folder's time.
      const mayBeRemoved = changed.has(path) && edited.get(path) !== "deleted";
      const time = modifiedAt(file) ?? (mayBeRemoved ? removedBy(file) : undefined);
      return time === undefined ? [] : [{ path, time }];
    })
    .sort((a, b) => b.time - a.time)
    .slice(0, MOST_TOUCHED)
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, time }) => ({ path, at: new Date(time).toISOString() }));
}

function modifiedAt(path: string): number | undefined {
  try {
    return Math.floor(lstatSync(path).mtimeMs);
  } catch {
    return undefined;
  }
}

/** A file that is gone has no time, but removing it changed the nearest folder that is left. */
function removedBy(path: string): number | undefined {
  const folder = dirname(path);
  return folder === path ? undefined : (modifiedAt(folder) ?? removedBy(folder));
}

/** The paths that have changed since a handoff, where the runs that it passes on need them. */
export async function changedSince(parent: Bundle, repository: Repository, now: GitState): Promise<string[]> {
  const then = parent.workspace.git;
  if (!then || parent.tests.length === 0) return [];
  const dirtyCut = Boolean(parent.completeness.omitted.dirty);
  const { paths, possible } = await findDifferences(repository, { ...then, dirtyCut }, now);
  return [...paths, ...possible];
}
