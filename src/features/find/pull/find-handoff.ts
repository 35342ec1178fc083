import { HandoffError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import type { Handoff } from "../../../core/bundle/handoff.ts";
import { isAncestor, listRevisions, patchIdOf } from "../../../git/history.ts";
import { openObjects } from "../../../git/objects.ts";
import { peekAtStore } from "../../../git/peek.ts";
import type { Scratch } from "../../../git/scratch.ts";
import { type Project, requireRepository } from "../../../project/project.ts";
import { borrowed } from "../../../store/at-url.ts";
import type { Entry } from "../../../store/entry.ts";
import type { Key } from "../../../store/layout.ts";
import { newestOf, selectByKeys, withoutBackfills } from "../../../store/newest.ts";
import { readUnlessDamaged } from "../../../store/read.ts";
import { fetchStore } from "../../../store/remote.ts";
import { emptySnapshot, readLayer, type Snapshot } from "../../../store/snapshot.ts";
import { layerToExtend, openStore } from "../../../store/store.ts";
import { recordFetch } from "../../../store/sync-state.ts";
import type { FoundPull } from "./find-pull.ts";
import { type Host, remoteFor, sourceFor } from "./host.ts";

/** The handoffs that can belong to a pull request. */
interface HeadStore {
  snapshot: Snapshot;
  /** True for one that the pull request's readers can fetch. */
  isPublished(entry: Entry): boolean;
}

const MOST_COMMITS = 250;

/**
 * A fork copies no custom refs, so the store is read from the head repository. A stranger's store stays in the scratch
 * area, and this clone's own handoffs count only if the head repository is one of its remotes.
 */
export async function openHeadStore(
  project: Project,
  scratch: Scratch,
  host: Host,
  repository: string,
): Promise<HeadStore> {
  const { settings, context } = project;
  const remote = remoteFor(host, repository);
  if (remote) {
    const store = await openStore(requireRepository(project), settings, { mayFetch: true });
    await fetchStore(store, remote);
    await recordFetch(store.repository, remote, context.now());
    // This refuses a ref that is no store.
    layerToExtend(store, remote.name);
    store.layers = store.layers.filter((layer) => layer.remote === null || layer.remote === remote.name);
    return { snapshot: store, isPublished: ({ published }) => published };
  }
  return { snapshot: await peekAtFork(project, scratch, host, repository), isPublished: () => true };
}

/** The store of a repository that is no remote of this clone, for as long as the scratch area lasts. */
export async function peekAtFork(
  { settings, context }: Project,
  scratch: Scratch,
  host: Host,
  repository: string,
): Promise<Snapshot> {
  const source = sourceFor(host, repository);
  const tip = await peekAtStore(scratch, source, settings.ref);
  const snapshot = emptySnapshot(openObjects(scratch));
  const layer =
    tip && (await readLayer(snapshot, { remote: repository, tip, label: `${settings.ref} on ${source.label}` }));
  if (layer instanceof HandoffError) throw layer;
  return layer ? borrowed(snapshot, layer, context.env) : snapshot;
}

/** The newest handoff of the pull request's branch, or of one of its commits, trees or its change as a whole. */
export async function findHandoff(
  scratch: Scratch,
  snapshot: Snapshot,
  { pull, branches, mergeBase }: FoundPull & { mergeBase: string | null },
): Promise<{ entry: Entry; handoff: Handoff } | null> {
  const { commit } = pull.head;
  const [revisions, patchId] = await Promise.all([
    listRevisions(scratch, mergeBase ? `${mergeBase}..${commit}` : commit, mergeBase ? MOST_COMMITS : 1),
    mergeBase && patchIdOf(scratch, mergeBase, commit),
  ]);
  const [top, ...earlier] = (revisions ?? []).map((revision): Key[] => [
    { commit: revision.commit },
    { tree: revision.tree },
  ]);
  // The branch's name leads, since a branch that was cut from this one has handoffs on the same commits.
  const choices = [
    branches.map((branch): Key => ({ branch })),
    [...(top ?? []), ...(patchId ? [{ patchId }] : [])],
    earlier.flat(),
  ];

  // Names are used again. Work whose commits the base has taken in belongs to an earlier pull request.
  const isMerged = async ({ head, patch_id }: Entry) =>
    Boolean(head && patch_id && mergeBase && (await isAncestor(scratch, head, mergeBase)));
  for (const keys of choices) {
    const { rows, accepts } = withoutBackfills(snapshot, await selectByKeys(snapshot, keys));
    const selection = { rows, accepts: async (entry: Entry) => (await accepts(entry)) && !(await isMerged(entry)) };
    for (let newest = await newestOf(snapshot, selection); newest; newest = await newestOf(snapshot, selection)) {
      const handoff = await readUnlessDamaged(snapshot, newest.entry);
      if (handoff) return { entry: newest.entry, handoff };
    }
  }
  return null;
}

export function noHandoff({ pull: { number, head } }: FoundPull): HandoffError {
  if (!head.repository) {
    return new HandoffError(
      "no-handoff",
      `The fork that holds the handoffs of pull request ${number} is gone, or hidden from the token.`,
      {
        hint: "Use a token that can read the fork, or ask the author for a file made by `git handoff export --output FILE`.",
      },
    );
  }
  const message = `${head.repository} has no handoff for pull request ${number} (branch ${oneLine(head.branch, 200)}).`;
  return new HandoffError("no-handoff", message, { hint: "On that branch, run `git handoff export --push`." });
}
