import type { GitState, TestRun } from "../core/bundle/schema.ts";
import { asProven } from "../core/checks/validity.ts";
import { disown } from "../core/checks/verdict.ts";
import type { ObservedRun } from "../core/history/test-runs.ts";
import type { Repository } from "../git/repository.ts";
import { type Differences, findDifferences } from "./differences.ts";
import { dirtyApart, type JournalEntry, readJournal, toRun, worktreeKey } from "./journal.ts";
import { whyPutAside } from "./put-aside.ts";
import type { WorktreeState } from "./workspace.ts";

/**
 * This worktree's recorded runs that belong in a handoff, oldest first: those since the task began, and those of the
 * very tree that was captured. With no known beginning, those on the same branch.
 */
export async function observedRuns(
  repository: Repository,
  { since, git }: { since: string | null; git: GitState },
): Promise<ObservedRun[]> {
  const isOfTask = (run: JournalEntry) =>
    since === null ? run.branch === git.branch : Date.parse(run.at) >= Date.parse(since);
  const entries = readJournal(repository, { since, fingerprint: git.fingerprint })
    .filter((run) => run.worktree === worktreeKey(repository))
    .filter((run) => isOfTask(run) || (run.fingerprint !== null && run.fingerprint === git.fingerprint));

  const asides = await whyPutAside(repository, entries, git);
  const byTree = new Map<string | null, Differences>();
  const runs: ObservedRun[] = [];
  for (const [index, entry] of entries.entries()) {
    const { fingerprint, started_at } = entry;
    const differences =
      byTree.get(fingerprint) ?? (await findDifferences(repository, { ...entry, dirtyCut: entry.dirty_cut }, git));
    if (fingerprint) byTree.set(fingerprint, differences);
    const [run, aside] = [asProven(toRun(entry, differences.paths)), asides[index]];
    runs.push({ ...run, ...(aside && disown(run, aside)), at: entry.at, started_at });
  }
  return runs;
}

/** The runs that this worktree has recorded since a time, on its present branch or tree, oldest first. */
export function runsSince(repository: Repository, since: string, now: WorktreeState): TestRun[] {
  return readJournal(repository, { since, fingerprint: null })
    .filter((run) => run.worktree === worktreeKey(repository))
    .filter(({ branch, fingerprint }) => branch === now.branch || (fingerprint && fingerprint === now.fingerprint))
    .map((entry) => toRun(entry, dirtyApart(entry, now)));
}
