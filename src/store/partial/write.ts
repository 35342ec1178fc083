import { type NewHistory, writeCommits } from "../../git/fast-import.ts";
import { pushFrom, within } from "../../git/partial.ts";
import type { RefMove } from "../../git/refs.ts";
import type { PushFailure } from "../../git/transport.ts";
import { NOTES_REF } from "../layout.ts";
import { findItem, treeOf } from "../snapshot.ts";
import type { Store } from "../store.ts";
import { commitsOf, writeTips } from "./copies.ts";
import type { PartialCopy } from "./on-demand.ts";

/** As `writeCommits`, on top of a partial copy. */
export async function writeOnCopy<const Histories extends readonly NewHistory[]>(
  store: Store,
  copy: PartialCopy,
  histories: Histories,
): ReturnType<typeof writeCommits<Histories>> {
  // git needs the folders that change, and no others. Reading them fetches them.
  const reading = histories.map(async ({ parent, commits }) => {
    const root = parent && (await treeOf(store, parent));
    if (!root) return;
    const layer = { remote: copy.area.remote.name, tip: parent, root };
    await Promise.all(commits.flatMap(({ files }) => files.map(({ path }) => findItem(store, layer, path))));
  });
  await Promise.all(reading);
  return writeCommits(within(copy.area), histories);
}

/** As `pushRefs`, for such commits. They become the tips of the copy. */
export async function pushOnCopy(
  store: Store,
  copy: PartialCopy,
  moves: readonly RefMove[],
): Promise<PushFailure | null> {
  const failure = await pushFrom(copy.area, commitsOf(copy.tips), moves);
  if (failure) return failure;
  for (const { ref, to } of moves) copy.tips = { ...copy.tips, [ref === NOTES_REF ? "notes" : "store"]: to };
  writeTips(copy.area, store.ref, copy.tips);
  return null;
}
