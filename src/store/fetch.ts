import { pushUrlOf, type Remote } from "../git/remotes.ts";
import { type FetchRequest, fetchRefs } from "../git/transport.ts";
import { fetchRefspecs, trackingNotesRef, trackingRef } from "./ref-names.ts";
import { reloadStore, type Store } from "./store.ts";

/** Brings the remote's store and notes into refs of their own. The local store is never touched. */
export async function fetchStore(
  store: Store,
  remote: Remote,
  { unattended = false, url }: Partial<Pick<FetchRequest, "unattended" | "url">> = {},
): Promise<void> {
  await fetchRefs(store.repository, remote, {
    refspecs: fetchRefspecs(remote.name, store.ref),
    targets: [trackingRef(remote.name, store.ref), trackingNotesRef(remote.name)],
    unattended,
    url,
  });
  await reloadStore(store);
}

/** Brings the store that a push to this remote would change. */
export async function fetchPushTarget(store: Store, remote: Remote): Promise<void> {
  await fetchStore(store, remote, { url: await pushUrlOf(store.repository, remote) });
}
