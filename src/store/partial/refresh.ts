import { HandoffError } from "../../base/errors.ts";
import type { Tree } from "../../git/object-format.ts";
import {
  absentFrom,
  fetchCommits,
  fetchObjects,
  listFilterable,
  makeArea,
  type PartialArea,
  packsIn,
  readArea,
  repack,
} from "../../git/partial.ts";
import type { Remote } from "../../git/remotes.ts";
import { parseGitUrl } from "../../git/url/parse.ts";
import type { Tips } from "../addition.ts";
import { BY_ID, ENCRYPTED, FORGOTTEN, NOTES_REF, trackingRef } from "../layout.ts";
import { emptySnapshot, loadTree, treeOf } from "../snapshot.ts";
import { currentTip, type Store } from "../store.ts";
import { areaOf, commitsOf, writeTips } from "./copies.ts";

/** Ids fill this many of the 256 folders of their index at about 1,000 handoffs, which are about 10 MB. */
const LARGE = 250;
const MOST_PACKS = 64;

/** The trees at the top of a store, by their names. */
type Outline = Map<string, Tree>;

/** Makes or updates the partial copy of a remote's store. False if that store is to be fetched whole instead. */
export async function refreshCopy(store: Store, remote: Remote, unattended: boolean): Promise<boolean> {
  if (await isWithinReach(store, remote)) return false;
  const earlier = store.partial.get(remote.name)?.tips;
  let hasAnswered = false;
  try {
    const [tip, notes = null] = (await listFilterable(store.repository, remote, [store.ref, NOTES_REF])) ?? [];
    hasAnswered = true;
    if (!tip) return false;
    if (tip === earlier?.store && notes === earlier.notes) return true;
    return await moveCopy(areaOf(store.repository, remote), store.ref, { store: tip, notes }, earlier);
  } catch (error) {
    // A server may refuse these filters, or need a password. But a hiccup must not start the download of a large store.
    if (!earlier) {
      if (hasAnswered || !unattended) return false;
    } else if (error instanceof HandoffError && error.code === "remote-unreachable") {
      const hint = "Check the network. `git handoff fetch` waits longer, may ask for a password, and brings them all.";
      throw new HandoffError(error.code, error.message, { hint, cause: error });
    }
    throw error;
  }
}

/** Nothing is saved where the clone has the store already, or where the remote is a folder. */
async function isWithinReach(store: Store, { name, url }: Remote): Promise<boolean> {
  if (parseGitUrl(url).isFolder || (await currentTip(store, trackingRef(name, store.ref)))) return true;
  const branch = /^refs\/heads\/(.+)/.exec(store.ref)?.[1];
  return branch !== undefined && (await currentTip(store, `refs/remotes/${name}/${branch}`)) !== null;
}

async function moveCopy(area: PartialArea, ref: string, tips: Tips, earlier: Tips | undefined): Promise<boolean> {
  await makeArea(area);
  const outline = await fetchOutline(area, tips);
  if (!outline) return false;
  const before = earlier ? await readOutline(area, earlier.store) : null;
  // Tombstones are always there, so that nothing forgotten is shown offline.
  const tombstones = tombstonesIn(outline);
  const [newTombstones, inUse] = await Promise.all([absentFrom(area, tombstones), changedInUse(area, before, outline)]);
  await fetchObjects(area, [...newTombstones, ...inUse], "blob:none");
  // Repacking also drops the text of what was forgotten. The tips come last, so that a kill cannot leave that undone.
  const hasForgotten = tombstones.join() !== tombstonesIn(before).join();
  if (earlier && (hasForgotten || packsIn(area).length > MOST_PACKS)) await repack(area, commitsOf(tips));
  writeTips(area, ref, tips);
  return true;
}

function tombstonesIn(outline: Outline | null): string[] {
  return [...(outline?.get(FORGOTTEN)?.values() ?? [])].map(({ id }) => id);
}

/** Null for a store that is small, or that has encrypted handoffs: no index lists those, so each has to be read. */
async function fetchOutline(area: PartialArea, tips: Tips): Promise<Outline | null> {
  const held = emptySnapshot(readArea(area));
  await fetchCommits(area, commitsOf(tips));
  const [root, notesRoot] = await Promise.all(commitsOf(tips).map((commit) => treeOf(held, commit)));
  if (!root) return null;
  await fetchObjects(area, notesRoot ? [root, notesRoot] : [root], "tree:0");
  const top = await loadTree(held.objects, root);
  if (top.has(ENCRYPTED) || !top.has(BY_ID)) return null;
  const children = [...top.values()].map(({ id }) => id);
  await fetchObjects(area, await absentFrom(area, children), "tree:0");
  const outline = await readOutline(area, tips.store);
  return (outline?.get(BY_ID)?.size ?? 0) >= LARGE ? outline : null;
}

/** Null if the copy has lost a part of it. */
async function readOutline(area: PartialArea, commit: string): Promise<Outline | null> {
  const held = emptySnapshot(readArea(area));
  try {
    const root = await treeOf(held, commit);
    const folders = root ? [...(await loadTree(held.objects, root))].filter(([, { isTree }]) => isTree) : [];
    return new Map(
      await Promise.all(folders.map(async ([name, { id }]) => [name, await loadTree(held.objects, id)] as const)),
    );
  } catch (error) {
    if (error instanceof HandoffError) return null;
    throw error;
  }
}

/** The new versions of the folders that were fetched before, so that what was read once can still be read offline. */
async function changedInUse(area: PartialArea, before: Outline | null, after: Outline): Promise<string[]> {
  const changes = [...(before ?? [])].flatMap(([top, folders]) =>
    [...folders].flatMap(([name, { id: from }]) => {
      const to = after.get(top)?.get(name)?.id;
      return to && to !== from ? [{ from, to }] : [];
    }),
  );
  const absent = new Set(
    await absentFrom(
      area,
      changes.flatMap(({ from, to }) => [from, to]),
    ),
  );
  return changes.filter(({ from, to }) => !absent.has(from) && absent.has(to)).map(({ to }) => to);
}
