import { hasArea } from "../../git/partial.ts";
import { readRemotes } from "../../git/remotes.ts";
import { trackingRef } from "../layout.ts";
import { treeOf } from "../snapshot.ts";
import type { Store } from "../store.ts";
import { areaOf, readTips } from "./copies.ts";
import { PartialCopy } from "./on-demand.ts";

/** Brings `store.partial` up to date. A tracking ref among `refs` replaces a copy, whoever fetched it. */
export async function openCopies(store: Store, refs: ReadonlyMap<string, string>): Promise<void> {
  const earlier = new Map(store.partial);
  store.partial.clear();
  // Among them may be trees that could not be fetched.
  store.trees.clear();
  for (const remote of (await readRemotes(store.repository)).all) {
    const area = areaOf(store.repository, remote);
    const tips = !refs.has(trackingRef(remote.name, store.ref)) && hasArea(area) && readTips(area, store.ref);
    if (!tips) continue;
    // One that was open still knows the objects of the layers that readers have kept.
    const copy =
      earlier.get(remote.name) ??
      new PartialCopy(area, tips, store.mayFetch, (error) => store.skipped.set(`fetching ${remote.name}`, error));
    Object.assign(copy, { tips, failure: null });
    store.partial.set(remote.name, copy);
    // It has lost its objects, and the next fetch starts anew.
    if (!(await treeOf(store, tips.store))) store.partial.delete(remote.name);
  }
}
