import { HandoffError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { type NewFile, writeCommits } from "../git/fast-import.ts";
import type { Tree } from "../git/object-format.ts";
import { clearReflog, moveRefs, type RefMove } from "../git/refs.ts";
import type { Remote } from "../git/remotes.ts";
import type { Base, Tips } from "./addition.ts";
import { BY_COMMIT, idOfName, nameInFile, sessionTombstonePath, supersededPath, tombstonePath } from "./layout.ts";
import { withLocalStore } from "./local.ts";
import { noteFile, readRecords } from "./notes.ts";
import { foundingFiles } from "./readme.ts";
import { NOTES_REF, STORE_REF, trackingNotesRef, trackingRef } from "./ref-names.ts";
import { changeRemote } from "./remote.ts";
import type { Row } from "./rows.ts";
import { findCopies, type Layer, loadTree, onlyLayer } from "./snapshot.ts";
import { adoptTip, type Store } from "./store.ts";

export interface Purge {
  ids: ReadonlySet<string>;
  /** Those that hooks must not export again. */
  sessions: readonly { provider: string; id: string }[];
  /** The handoffs that those which go had continued. */
  parents: readonly string[];
}

/** Far more than a million handoffs need. Trees can repeat each other, so a forged store could go on without end. */
const MAX_FOLDERS = 5_000_000;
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
  // Also when nothing moved: an earlier run may have been killed just before this.
  for (const ref of [NOTES_REF, STORE_REF]) await clearReflog(store.repository, ref);
}

/** For a remote that was just fetched. Resolves to its reason if it kept the old notes. */
export async function purgeRemote(store: Store, remote: Remote, purge: Purge): Promise<string | null> {
  const notesRefusal = await changeRemote(store, remote, {
    replaces: true,
    build: async (base) => (base.layer ? commitPurge(store, base, { ...purge, parents: [] }) : null),
    hint: "The handoffs are forgotten here, but still readable there. Have the ref opened to forced pushes, and run this again.",
  });
  for (const ref of [trackingRef(remote.name, store.ref), trackingNotesRef(remote.name)]) {
    await clearReflog(store.repository, ref);
  }
  return notesRefusal;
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
  if (removed.length === 0 && tombstones.length === 0) return null;

  const subject = `Forget ${plural(purge.ids.size, "handoff")}`;
  const files = [...(layer ? [] : foundingFiles(store.ref)), ...tombstones];
  const restarts = removed.length > 0;
  const newNotes = restarts && notes ? [{ subject, files: await allNotes(store, rowsByCommit) }] : [];
  const [storeTip, notesTip] = await writeCommits(store.repository, [
    { parent: restarts ? null : (layer?.tip ?? null), commits: [{ subject, tree: layer?.root, files, removed }] },
    { parent: null, commits: newNotes },
  ]);
  return { store: storeTip, notes: newNotes.length > 0 ? notesTip : null };
}

/** Goes by names alone, so that it also finds the files of a handoff whose entry is damaged. */
async function survey(store: Store, layer: Layer | null, ids: ReadonlySet<string>) {
  const removed: string[] = [];
  const rowsByCommit = new Map<string, Row[]>();
  let folders = 0;
  const visit = async (tree: Tree, folder: string): Promise<void> => {
    if (++folders > MAX_FOLDERS) {
      throw new HandoffError("unreadable-store", "The handoff store has more folders than a real one can.", {
        hint: "Find out who wrote it with `git log` on its ref.",
      });
    }
    for (const [file, item] of tree) {
      const name = !item.isTree && nameInFile(file);
      if (!name) continue;
      const commit = folder.startsWith(`${BY_COMMIT}/`) && /^([0-9a-f]{40}|[0-9a-f]{64})-/.exec(file)?.[1];
      const row = { id: idOfName(name), name, blobs: [item.id] };
      if (ids.has(row.id)) removed.push(folder + file);
      else if (commit) rowsByCommit.set(commit, [...(rowsByCommit.get(commit) ?? []), row]);
    }
    const subfolders = [...tree].filter(([, { isTree }]) => isTree);
    const loading = subfolders.map(async ([name, { id }]) => ({ name, subtree: await loadTree(store.objects, id) }));
    for (const { name, subtree } of await Promise.all(loading)) await visit(subtree, `${folder}${name}/`);
  };
  if (layer) await visit(await loadTree(store.objects, layer.root), "");
  return { removed, rowsByCommit };
}

async function allNotes(store: Store, rowsByCommit: ReadonlyMap<string, Row[]>): Promise<NewFile[]> {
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
