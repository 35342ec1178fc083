import { readRemotes, requireRemote } from "../../git/remotes.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { indexRange } from "../../store/layout.ts";
import { fetchStore } from "../../store/remote.ts";
import { rowsOnlyIn } from "../../store/rows.ts";
import { onlyLayer, onRemote, type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import { layerToExtend, openStore } from "../../store/store.ts";
import { recordFetch } from "../../store/sync-state.ts";

export interface FetchResult {
  remote: string;
  url: string;
  ref: string;
  /** False if nobody has published a handoff there yet. */
  has_store: boolean;
  /** How many handoffs the remote has gained and lost since the last fetch. */
  received: number;
  removed: number;
  notices: string[];
}

export async function fetchHandoffs(project: Project, options: { remote?: string } = {}): Promise<FetchResult> {
  const repository = requireRepository(project);
  const [store, remotes] = await Promise.all([openStore(repository, project.settings), readRemotes(repository)]);
  const remote = requireRemote(remotes, options.remote ?? project.settings.remote);
  // Whatever a partial copy has, it is all received now.
  const before = store.partial.has(remote.name) ? onlyLayer(store, null) : onRemote(store, remote.name);
  await fetchStore(store, remote, { whole: true });
  await recordFetch(repository, remote, project.context.now());
  const hasStore = layerToExtend(store, remote.name) !== null;
  const after = onRemote(store, remote.name);
  const [received, removed] = await Promise.all([countOnlyIn(after, before), countOnlyIn(before, after)]);
  const notices = skippedNotices(store);
  return {
    remote: remote.name,
    url: remote.url,
    ref: store.ref,
    has_store: hasStore,
    received,
    removed,
    notices,
  };
}

async function countOnlyIn(ours: Snapshot, theirs: Snapshot): Promise<number> {
  if (ours.layers.every(({ root }) => theirs.layers.some((layer) => layer.root === root))) return 0;
  let count = 0;
  for await (const _row of rowsOnlyIn(indexRange({ all: true }), ours, theirs)) count++;
  return count;
}
