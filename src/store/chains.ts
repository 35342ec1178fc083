import { shortId } from "../base/text.ts";
import { citedIn, citingOnly } from "../core/bundle/citations.ts";
import type { Bundle } from "../core/bundle/schema.ts";
import { fromFlag } from "../views/command-hint.ts";
import type { ChainLink } from "../views/review/model.ts";
import { type Entry, factsOf, isBackfill } from "./entry.ts";
import { findEntries, walkEntries } from "./find.ts";
import { nameOf } from "./layout.ts";
import type { Snapshot } from "./snapshot.ts";

type Link = Pick<Entry, "id" | "task" | "parent" | "ancestors" | "created_at" | "trigger">;
type Tip = Pick<Entry, "id" | "task" | "state">;

/** The handoffs that no other one of their task continues, newest first. More than one in a task is a fork. */
export function tipsOf<T extends Link>(all: readonly T[]): T[] {
  // Filling in the past must not move, fork or reopen a task that has handoffs of its own.
  const ordinary = new Set(all.filter((entry) => !isBackfill(entry)).map(({ task }) => task));
  const entries = all.filter((entry) => !(isBackfill(entry) && ordinary.has(entry.task)));
  const continued = new Set(entries.flatMap((entry) => ancestorsOf(entry).map((id) => entry.task + id)));
  const sorted = entries.toSorted(newestFirst);
  const tips = sorted.filter(({ task, id }) => !continued.has(task + shortId(id)));
  // Only a forged index can make a chain that bites its own tail.
  return tips.length > 0 ? tips : sorted.slice(0, 1);
}

/** Short ids, the parent's first. */
export function ancestorsOf({ parent, ancestors }: Link): string[] {
  return parent ? [shortId(parent), ...ancestors.slice(1)] : [];
}

/** By time, then by id. */
export function newestFirst(a: Link, b: Link): number {
  return nameOf(a) < nameOf(b) ? 1 : -1;
}

/** The notice for a task with several tips, if it has them. Closing the task settles which of them counts. */
export function forkNotices(tips: readonly Tip[], url: string | undefined): string[] {
  const [first] = tips;
  if (!first || tips.length < 2 || first.state === "done") return [];
  const task = shortId(first.task);
  const ids = tips.slice(0, 10).map(({ id }) => shortId(id));
  return [
    `Task ${task} has forked, and ends in ${tips.length} handoffs: ${ids.join(", ")}. \`git handoff list --task ${task}${fromFlag(url)}\` shows them; name the one that you want.`,
  ];
}

/** What a reader of one handoff should know about the rest of its task. */
export function chainNotices(id: string, tips: readonly Tip[], url: string | undefined): string[] {
  const newer = tips.some((tip) => tip.id === id) ? undefined : tips[0];
  return [...(newer ? [`Its task has a newer handoff, ${shortId(newer.id)}.`] : []), ...forkNotices(tips, url)];
}

const MOST_LINKS = 50;

/** The newest handoffs of a bundle's task, oldest first. The bundle itself is always among them. */
export async function chainOf(
  bundle: Bundle,
  snapshot: Snapshot | null,
  accepts: (entry: Entry) => boolean = () => true,
): Promise<ChainLink[]> {
  const links: ChainLink[] = [factsOf(bundle)];
  for await (const entry of snapshot ? walkEntries(snapshot, { task: bundle.task.id }) : []) {
    if (entry.id !== bundle.id && accepts(entry) && links.push(entry) === MOST_LINKS) break;
  }
  return links.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
}

/** A bundle for a brief: it names only those earlier handoffs that can be opened here. */
export async function citable(bundle: Bundle, snapshot: Snapshot | null): Promise<Bundle> {
  const cited = citedIn(bundle).slice(0, MOST_LINKS);
  const found = snapshot ? await Promise.all(cited.map((idPrefix) => findEntries(snapshot, { idPrefix }))) : [];
  return citingOnly(
    bundle,
    found.flat().map(({ id }) => id),
  );
}
