import type { SessionName } from "../agents/agent.ts";
import { plural } from "../base/text.ts";
import { type NewFile, writeCommits } from "../git/fast-import.ts";
import { clearReflog, listRefs, moveRefs, type RefMove } from "../git/refs.ts";
import type { Remote } from "../git/remotes.ts";
import { foundingFiles, type Tips } from "./addition.ts";
import {
  NOTES_REF,
  STORE_REF,
  sessionTombstonePath,
  supersededPath,
  tombstonePath,
  trackingNotesRef,
  trackingRef,
} from "./layout.ts";
import { noteFile, readRecords, wordlessNote } from "./notes.ts";
import { changeRemote } from "./remote.ts";
import type { Row } from "./rows.ts";
import { findCopies, holdsEncrypted, onlyLayer } from "./snapshot.ts";
import { adoptTip, type Base, currentTip, layerToExtend, type Store, withLocalStore } from "./store.ts";
import { survey } from "./survey.ts";

interface Purge {
  ids: ReadonlySet<string>;
  /** Those that hooks must not export again. */
  sessions: readonly SessionName[];
  /** The handoffs that those which go had continued. */
  parents: readonly string[];
  /** True if the notes that are written anew may hold only ids. */
  wordless?: boolean;
}

const NOTES_AT_ONCE = 500;

export async function purgeLocal(store: Store, purge: Purge): Promise<void> {
  const replace = (move: RefMove) => moveRefs(store.repository, [move]);
  await withLocalStore(store, async (base) => {
    const tips = await commitPurge(store, base, purge);
    if (!tips) return true;
    // The notes go first: if this is cut short, the handoff is still there to be forgotten again.
    if (tips.notes && !(await replace({ ref: NOTES_REF, from: base.notes, to: tips.notes }))) return false;
    if (!(await replace({ ref: STORE_REF, from: base.layer?.tip ?? null, to: tips.store }))) return false;
    await adoptTip(store, null, tips.store);
    return true;
  });
}

/** For a remote that was just fetched. Resolves to its reason if it kept the old notes. */
export function purgeRemote(store: Store, remote: Remote, purge: Purge): Promise<string | null> {
  return changeRemote(store, remote, {
    replaces: true,
    build: async (base) => (base.layer ? commitPurge(store, base, { ...purge, parents: [] }) : null),
    hint: "The handoffs are forgotten here, but still readable there. Have the ref opened to forced pushes, and run this again.",
  });
}

/** git leaves the fetched store of a remote that is renamed or removed, and no fetch will ever replace it. */
export async function purgeLeftover(store: Store, remote: string, purge: Purge): Promise<void> {
  const notesRef = trackingNotesRef(remote);
  const base = { layer: layerToExtend(store, remote), notes: await currentTip(store, notesRef) };
  const tips = await commitPurge(store, base, { ...purge, parents: [] });
  if (!tips) return;
  await moveRefs(store.repository, [
    ...(tips.notes ? [{ ref: notesRef, to: tips.notes }] : []),
    { ref: trackingRef(remote, store.ref), to: tips.store },
  ]);
  await adoptTip(store, remote, tips.store);
}

/** Lets go of every earlier state of the stores and their notes, so that git can prune what only those held. */
export async function releaseHistories({ repository, layers, ref, partial }: Store): Promise<void> {
  const refs = [NOTES_REF, STORE_REF];
  for (const { remote, tip, decrypted } of layers) {
    if (remote === null || decrypted || partial.has(remote)) continue;
    refs.push(trackingRef(remote, ref), trackingNotesRef(remote));
    // Where the store is a branch, a plain fetch keeps one more copy of it.
    const branchCopy = ref.replace(/^refs\/heads\//, () => `refs/remotes/${remote}/`);
    if (branchCopy === ref || !(await listRefs(repository, [branchCopy])).has(branchCopy)) continue;
    await moveRefs(repository, [{ ref: branchCopy, to: tip }]);
    refs.push(branchCopy);
  }
  for (const name of refs) await clearReflog(repository, name);
}

/** Where a handoff leaves, the store and the notes start again from a commit without a parent. */
async function commitPurge(store: Store, { layer, notes }: Base, purge: Purge): Promise<Tips | null> {
  const paths = [
    ...[...purge.ids].map(tombstonePath),
    ...purge.parents.filter((id) => !purge.ids.has(id)).map(supersededPath),
    ...purge.sessions.map(({ provider, id }) => sessionTombstonePath(provider, id)),
  ];
  const copies = await Promise.all(paths.map((path) => findCopies(onlyLayer(store, layer), path)));
  const tombstones = paths.filter((_, index) => !copies[index]?.length).map((path) => ({ path, content: "" }));
  const { removed, rowsByCommit } = await survey(store, layer, purge.ids);
  const restarts = removed.length > 0;
  // An earlier run may have got its store through, but not its notes.
  const isRepeat = copies.slice(0, purge.ids.size).some((found) => found.length > 0);
  const restartsNotes = notes !== null && (restarts || isRepeat);
  const changesStore = restarts || tombstones.length > 0;
  if (!changesStore && !restartsNotes) return null;

  const wordless = purge.wordless || (await holdsEncrypted(onlyLayer(store, layer)));
  const subject = `Forget ${plural(purge.ids.size, "handoff")}`;
  const files = [...(layer ? [] : foundingFiles(store.ref)), ...tombstones];
  const [storeTip, notesTip] = await writeCommits(store.repository, [
    {
      parent: restarts ? null : (layer?.tip ?? null),
      commits: changesStore ? [{ subject, tree: layer?.root, files, removed }] : [],
    },
    { parent: null, commits: restartsNotes ? [{ subject, files: await allNotes(store, rowsByCommit, wordless) }] : [] },
  ]);
  return { store: layer && !changesStore ? layer.tip : storeTip, notes: restartsNotes ? notesTip : null };
}

async function allNotes(store: Store, rowsByCommit: ReadonlyMap<string, Row[]>, wordless: boolean): Promise<NewFile[]> {
  if (wordless)
    return [...rowsByCommit].map(([commit, rows]) =>
      wordlessNote(
        commit,
        rows.map(({ name }) => name),
      ),
    );
  const notes: NewFile[] = [];
  const pending = [...rowsByCommit];
  while (pending.length > 0) {
    const batch = pending
      .splice(-NOTES_AT_ONCE)
      .map(async ([commit, rows]) => noteFile(commit, await readRecords(store, rows)));
    notes.push(...(await Promise.all(batch)));
  }
  return notes;
}
