import { commitsMadeOn, readDefaultBranch } from "../../../git/default-branch.ts";
import { type Mainline, readGraph, readMainline } from "../../../git/graph.ts";
import { resolveNames } from "../../../git/history.ts";
import { type Entry, isBackfill } from "../../../store/entry.ts";
import { walkEntries } from "../../../store/find.ts";
import type { Store } from "../../../store/store.ts";
import { findCopied } from "./copies.ts";
import { bundleOf, hasUncommitted, type Work, workOf } from "./work.ts";

/** Of the default branch, newest first. Ancestry is seen beyond them too. */
const MOST_COMMITS = 5_000;
const MOST_EARLIER = 50;

/** Takes the newest handoffs of tasks, and gives for each merged task the commit that brought its work in. */
export type MergeFinder = (tips: readonly Entry[]) => Promise<Map<string, string>>;

export async function mergeFinder(store: Store): Promise<MergeFinder> {
  const { repository } = store;
  const trunk = await readDefaultBranch(repository);
  const lines = new Map<string, Mainline>();
  return async (tips) => {
    const merged = new Map<string, string>();
    if (!trunk) return merged;
    const subjects = (await Promise.all(tips.map((tip) => lastOnItsBranch(store, tip, trunk.name)))).flat();
    for (const tip of trunk.tips) {
      const pending = subjects.filter(({ task }) => !merged.has(task));
      if (pending.length === 0 || [...lines.values()].some((line) => line.tip !== tip && line.landings.has(tip)))
        continue;
      const line = lines.get(tip) ?? (await readMainline(repository, tip, MOST_COMMITS));
      lines.set(tip, line);
      for (const [task, commit] of await mergedInto(store, line, trunk.name, pending)) merged.set(task, commit);
    }
    return merged;
  };
}

/**
 * The handoff that has a task's work, unless that was done on the default branch. A session often ends just after the
 * merge, and its last handoff then shows no work at all.
 */
async function lastOnItsBranch(store: Store, tip: Entry, trunk: string): Promise<Entry[]> {
  const hasWork = async (entry: Entry): Promise<boolean> =>
    !isBackfill(entry) && entry.branch !== trunk && (entry.patch_id !== null || (await hasUncommitted(store, entry)));
  if (!tip.head) return [];
  if (await hasWork(tip)) return [tip];
  // Only a task with an earlier handoff or a branch is worth reading its bundle for.
  if (tip.trigger === "limit" || (tip.branch === trunk && !tip.parent) || (await hasUncommitted(store, tip))) return [];
  let searched = 0;
  for await (const entry of tip.parent ? walkEntries(store, { task: tip.task }) : []) {
    if (await hasWork(entry)) return tip.branch === trunk || tip.branch === entry.branch ? [entry] : [];
    if (++searched === MOST_EARLIER) break;
  }
  return tip.branch !== trunk && (await bundleOf(store, tip))?.commits.length ? [tip] : [];
}

async function mergedInto(
  store: Store,
  line: Mainline,
  trunk: string,
  entries: readonly Entry[],
): Promise<Map<string, string>> {
  const merged = new Map<string, string>();
  const undecided: Work[] = [];
  let madeOnTrunk: Set<string> | undefined;
  const works = await worksOf(store, line, entries);
  const hasArrived = await Promise.all(
    works.map(async (work) => work.commits?.length === 0 && (await work.readFiles()).uncommitted?.size === 0),
  );
  for (const [index, work] of works.entries()) {
    const { entry, fork, position, earliest } = work;
    const landing = line.commits[position]?.id ?? fork;
    if (hasArrived[index]) {
      // A branch that was only cut from unpushed commits looks just like one that was fast-forwarded.
      if (landing === fork) madeOnTrunk ??= await commitsMadeOn(store.repository, trunk);
      if (landing !== fork || !madeOnTrunk?.has(fork)) merged.set(entry.task, landing);
      continue;
    }
    const sameTree = line.trees.get(entry.fingerprint ?? "")?.find((later) => later >= earliest);
    const commit = line.commits[sameTree ?? -1];
    if (commit) merged.set(entry.task, commit.id);
    else undecided.push(work);
  }
  for (const [{ entry }, position] of await findCopied(store.repository, line, undecided)) {
    const commit = line.commits[position];
    if (commit) merged.set(entry.task, commit.id);
  }
  return merged;
}

async function worksOf(store: Store, line: Mainline, entries: readonly Entry[]): Promise<Work[]> {
  const { repository } = store;
  const outside = entries.flatMap(({ head }) => (head && !line.landings.has(head) ? [`${head}^{commit}`] : []));
  const heads = (outside.length > 0 ? await resolveNames(repository, outside) : []).filter((id) => id !== null);
  const unmerged = heads.length > 0 ? await readGraph(repository, [...heads, `^${line.tip}`]) : new Map();
  const isHere = ({ head }: Entry): boolean => head !== null && (line.landings.has(head) || heads.includes(head));
  const works = await Promise.all(entries.map((entry) => workOf(store, entry, line, isHere(entry) ? unmerged : null)));
  return works.filter((work) => work !== null);
}
