import { HandoffError } from "../base/errors.ts";
import { acquireLock, releaseLock } from "../base/lock.ts";
import { backOff } from "../base/wait.ts";
import type { Settings } from "../config/settings.ts";
import type { ObjectReader } from "../git/object-format.ts";
import { openObjects } from "../git/objects.ts";
import { ownPath } from "../git/own-files.ts";
import { listRefs } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { DECRYPTED_ROOT, NOTES_REF, remoteOfTrackingRef, STORE_REF, TRACKING_ROOT, trackingRef } from "./layout.ts";
import { hasPartialCopies } from "./partial/copies.ts";
import type { MayFetch, PartialCopy } from "./partial/on-demand.ts";
import { emptySnapshot, holdsEncrypted, type Layer, onlyLayer, readLayer, type Snapshot } from "./snapshot.ts";

/** This clone's own store and those that it has fetched, as one. Writes and fetches keep it up to date. */
export interface Store extends Snapshot {
  readonly repository: Repository;
  /** The store's ref on remotes. */
  readonly ref: string;
  /** The large stores that were not fetched whole, by their remotes. Each has a layer. */
  readonly partial: Map<string, PartialCopy>;
  /** Whether what those lack is fetched. */
  readonly mayFetch: MayFetch;
}

/** A store and its notes, either of which may not exist yet. */
export interface Base {
  layer: Layer | null;
  notes: string | null;
  /** Set if they are in a partial copy, where commits on top of them have to stay too. */
  partial?: PartialCopy | undefined;
}

const ATTEMPTS = 100;
/** After this long a reader goes on with the newest handoffs, and leaves the others to the next one. */
const DECRYPT_MS = 3_000;

/** Without `mayFetch`, as in hooks, reading it uses no network. */
export async function openStore(
  repository: Repository,
  { ref }: Pick<Settings, "ref">,
  { mayFetch = false }: { mayFetch?: MayFetch } = {},
): Promise<Store> {
  const [own, partial] = [openObjects(repository), new Map<string, PartialCopy>()];
  const objects: ObjectReader = {
    read: (id, maxBytes) => ([...partial.values()].find((copy) => copy.lists(id)) ?? own).read(id, maxBytes),
  };
  const store = { ...emptySnapshot(objects), repository, ref, partial, mayFetch };
  await reloadStore(store);
  return store;
}

/** Reads the refs again. One that is no store is noted in `skipped`. With `whole`, it decrypts all, however long it takes. */
export async function reloadStore(store: Store, { whole = false } = {}): Promise<void> {
  const layers: Layer[] = [];
  store.skipped.clear();
  store.locked = undefined;
  const decrypted = new Map<string, string | null>();
  const tips = await listRefs(store.repository, [STORE_REF, TRACKING_ROOT, DECRYPTED_ROOT]);
  if (store.partial.size > 0 || hasPartialCopies(store.repository)) {
    await (await import("./partial/open.ts")).openCopies(store, tips);
    for (const [remote, copy] of store.partial) tips.set(trackingRef(remote, store.ref), copy.tips.store);
  }
  for (const [ref, tip] of tips) {
    const decryptedFrom = remoteOfTrackingRef(ref, store.ref, DECRYPTED_ROOT);
    if (decryptedFrom !== undefined) decrypted.set(decryptedFrom, tip);
    const remote = ref === STORE_REF ? null : remoteOfTrackingRef(ref, store.ref);
    if (remote === undefined) continue;
    const layer = await readLayer(store, { remote, tip, label: labelOf(store, remote) });
    if (layer instanceof HandoffError) store.skipped.set(labelOf(store, remote), layer);
    else if (remote === null) layers.unshift(layer);
    else layers.push(layer);
  }
  store.layers = layers;
  for (const layer of layers) {
    const { remote } = layer;
    if (remote !== null && !decrypted.has(remote) && (await holdsEncrypted(onlyLayer(store, layer))))
      decrypted.set(remote, null);
  }
  if (decrypted.size === 0) return;
  const deadline = whole ? Number.POSITIVE_INFINITY : performance.now() + DECRYPT_MS;
  for (const [remote, tip] of decrypted) {
    await (await import("./encryption/decrypted-ref.ts")).addDecryptedLayer(store, remote, { tip, deadline });
  }
}

/** The layer that a write builds on: null if there is none yet. A ref that holds something else is an error. */
export function layerToExtend(store: Store, remote: string | null): Layer | null {
  const fault = store.skipped.get(labelOf(store, remote));
  if (fault) throw fault;
  return store.layers.find((layer) => layer.remote === remote && !layer.decrypted) ?? null;
}

/** What was made in this clone, without what was fetched. */
export function ownHandoffs(store: Store): Snapshot {
  return onlyLayer(store, layerToExtend(store, null));
}

/** Takes note of a commit that this process made. */
export async function adoptTip(store: Store, remote: string | null, tip: string): Promise<void> {
  const layer = await readLayer(store, { remote, tip, label: labelOf(store, remote) });
  if (layer instanceof HandoffError) throw layer;
  const others = store.layers.filter((other) => other.remote !== remote || other.decrypted);
  store.layers = remote === null ? [layer, ...others] : [...others, layer];
}

/** What a ref holds at this moment, without a further process. */
export async function currentTip({ objects }: Store, ref: string): Promise<string | null> {
  return (await objects.read(ref, Number.POSITIVE_INFINITY))?.id ?? null;
}

function labelOf({ ref }: Store, remote: string | null): string {
  return remote === null ? STORE_REF : `${ref} on ${remote}`;
}

/** Runs `change` on the local store as it is now, and again for as long as it reports a lost race with false. */
export async function withLocalStore(store: Store, change: (base: Base) => Promise<boolean>): Promise<void> {
  const lock = { path: ownPath(store.repository, "store.lock"), staleMs: 10_000, unsignedMs: 1_000 };
  // The lock only spares retries. Safety comes from the compare-and-swap of the refs, so it can be done without.
  const isHeld = await acquireLock(lock).then(
    () => true,
    () => false,
  );
  try {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const [tip, notes] = await Promise.all([currentTip(store, STORE_REF), currentTip(store, NOTES_REF)]);
      if (tip && tip !== layerToExtend(store, null)?.tip) await adoptTip(store, null, tip);
      if (await change({ layer: tip ? layerToExtend(store, null) : null, notes })) return;
      await backOff(attempt);
    }
  } finally {
    if (isHeld) releaseLock(lock);
  }
  throw new HandoffError("write-failed", `Other processes kept moving ${STORE_REF}. Nothing was changed.`, {
    hint: "Run the command again.",
  });
}
