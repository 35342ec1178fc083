import { join, resolve } from "node:path";
import { HandoffError } from "../base/errors.ts";
import { backOff } from "../base/wait.ts";
import { moveRefs, outwaitRefLocks, type RefMove } from "../git/refs.ts";
import { pushUrlOf, type Remote } from "../git/remotes.ts";
import { type FetchRequest, fetchRefs, type PushFailure, pushRefs } from "../git/transport.ts";
import { parseGitUrl } from "../git/url/parse.ts";
import type { Tips } from "./addition.ts";
import { renameFormerRefs } from "./former-refs.ts";
import { fetchRefspecs, NOTES_REF, trackingNotesRef, trackingRef } from "./layout.ts";
import { areaOf, removeCopy, removeOrphanedCopies } from "./partial/copies.ts";
import { refreshCopy } from "./partial/refresh.ts";
import { pushOnCopy } from "./partial/write.ts";
import { replayRewrites } from "./rewrites.ts";
import { treeOf } from "./snapshot.ts";
import { adoptTip, type Base, currentTip, layerToExtend, reloadStore, type Store } from "./store.ts";

interface RemoteChange {
  /** The commits to push, built on what the remote holds; null if there is nothing to do. Runs again after a lost race. */
  build(base: Base): Promise<Tips | null>;
  /** True if those commits replace the history. The push then holds only while the remote is still at `base`. */
  replaces: boolean;
  /** What to do if the remote refuses. */
  hint: string;
}

const ATTEMPTS = 100;
/** How often a lock on the remote is waited for while its refs stand still. */
const PATIENCE = 3;

interface FetchOptions extends Partial<Pick<FetchRequest, "unattended" | "totalMs" | "url">> {
  /** True to bring all of a large store too. It is then kept whole from now on. */
  whole?: boolean;
}

/**
 * Brings the remote's store and notes into refs of their own or, if it is large, into a partial copy. The local store
 * gains only links to commits that were rewritten here.
 */
export async function fetchStore(store: Store, remote: Remote, options: FetchOptions = {}): Promise<void> {
  const { unattended = false, totalMs, url, whole = url !== undefined } = options;
  await Promise.all([renameFormerRefs(store), removeOrphanedCopies(store.repository)]);
  if (whole || !(await refreshCopy(store, remote, unattended))) {
    await fetchRefs(store.repository, remote, {
      refspecs: fetchRefspecs(remote.name, store.ref),
      targets: [trackingRef(remote.name, store.ref), trackingNotesRef(remote.name)],
      unattended,
      totalMs,
      url,
    });
    await removeCopy(areaOf(store.repository, remote));
  }
  await reloadStore(store, { whole: !unattended });
  await replayRewrites(store, remote.name);
}

/** Brings the store that a push to this remote would change. */
export async function fetchPushTarget(store: Store, remote: Remote): Promise<void> {
  await fetchStore(store, remote, { url: await pushUrlOf(store.repository, remote) });
}

/**
 * Moves the store and the notes of a remote that was just fetched. Resolves to the remote's reason if it took the store
 * but not the notes.
 */
export async function changeRemote(store: Store, remote: Remote, change: RemoteChange): Promise<string | null> {
  // Building on what another repository holds would copy all of its handoffs into this one.
  if (await pushUrlOf(store.repository, remote)) await fetchPushTarget(store, remote);
  let notesRefusal: string | null = null;
  let waits = 0;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const base = await baseOf(store, remote);
    const tips = await change.build(base);
    // What could not be fetched would count as absent from the remote.
    if (base.partial?.failure) throw base.partial.failure;
    if (!tips) return null;
    const lease = (from: string | null | undefined) => (change.replaces && from ? { from } : {});
    const storeMove = { ref: store.ref, to: tips.store, ...lease(base.layer?.tip) };
    const notesMoves = tips.notes ? [{ ref: NOTES_REF, to: tips.notes, ...lease(base.notes) }] : [];

    // Both at once, so that notes never name what the store lacks. One by one only where that was refused.
    const failure = await push(store, remote, notesRefusal ? [storeMove] : [storeMove, ...notesMoves]);
    if (!failure) {
      await adoptTip(store, remote.name, tips.store);
      return notesRefusal && notesMoves.length > 0 ? ((await push(store, remote, notesMoves))?.reason ?? null) : null;
    }

    await backOff(attempt);
    await fetchPushTarget(store, remote);
    const now = await baseOf(store, remote);
    if (now.layer?.tip !== base.layer?.tip || now.notes !== base.notes) waits = 0;
    else if (failure.contended && waits++ < PATIENCE) await outwaitLocksOf(store, remote);
    else if (!notesRefusal && notesMoves.length > 0) notesRefusal = failure.reason;
    else throw refused(store, remote, failure.reason, change.hint);
  }
  throw refused(store, remote, "other clones kept publishing first", "Run the command again.");
}

export async function baseOf(store: Store, { name }: Remote): Promise<Base> {
  const partial = store.partial.get(name);
  const notes = partial ? partial.tips.notes : await currentTip(store, trackingNotesRef(name));
  // Notes that are no commit cannot be built on. The remote then refuses ours, which holds back no handoff.
  return { layer: layerToExtend(store, name), notes: notes && (await treeOf(store, notes)) ? notes : null, partial };
}

async function push(store: Store, remote: Remote, moves: readonly RefMove[]): Promise<PushFailure | null> {
  const partial = store.partial.get(remote.name);
  if (partial) return pushOnCopy(store, partial, moves);
  const failure = await pushRefs(store.repository, remote, moves);
  if (failure) return failure;
  const tracked = moves.map(({ ref, to }) => ({
    ref: ref === NOTES_REF ? trackingNotesRef(remote.name) : trackingRef(remote.name, ref),
    to,
  }));
  await moveRefs(store.repository, tracked).catch((error: unknown) => {
    // The push has happened, and the next fetch catches up. But a history that was replaced must not stay here unsaid.
    if (moves.some(({ from }) => from)) throw error;
  });
  return null;
}

/** For a remote on this disk, the receiving git was our own child, and may have been killed with us. */
async function outwaitLocksOf({ repository, ref }: Store, { url }: Remote): Promise<void> {
  const { isFolder, scheme, address } = parseGitUrl(url);
  if (!isFolder && scheme !== "file") return;
  const folder = resolve(repository.cwd, address);
  await Promise.all([folder, join(folder, ".git")].map((gitDir) => outwaitRefLocks(gitDir, [ref, NOTES_REF])));
}

function refused({ ref }: Store, { name }: Remote, reason: string, hint: string): HandoffError {
  return new HandoffError("remote-refused", `${name} refused ${ref}: ${reason}`, { hint });
}
