import { setTimeout as sleep } from "node:timers/promises";
import { HandoffError } from "../../../base/errors.ts";
import { isProcessAlive } from "../../../base/processes.ts";
import { waitUntil } from "../../../base/wait.ts";
import { isAncestor, resolveCommit } from "../../../git/history.ts";
import { pushedTip, readRemotes, requireRemote } from "../../../git/remotes.ts";
import type { Repository } from "../../../git/repository.ts";
import { hooksSettled } from "../../../project/hook-queue.ts";
import { type Project, requireRepository } from "../../../project/project.ts";
import { signingPlace } from "../../../project/signatures.ts";
import type { Entry } from "../../../store/entry.ts";
import { findById, isForgotten } from "../../../store/find.ts";
import { newestPerTask, selectByKey } from "../../../store/newest.ts";
import { unlessNotFetched } from "../../../store/partial/not-fetched.ts";
import { readOrSkip } from "../../../store/read.ts";
import { hasNewRewrites } from "../../../store/rewrites.ts";
import { requireUsableKey } from "../../../store/signatures/sign.ts";
import { findCopies, onRemote } from "../../../store/snapshot.ts";
import { openStore, ownHandoffs, type Store } from "../../../store/store.ts";
import { destinationOf, requireAllowed } from "../../sync/gate/destination.ts";
import { encryptionIn } from "../../sync/gate/encryption.ts";
import { termsFor } from "../../sync/gate/gate.ts";
import { pushHandoffs } from "../../sync/push.ts";
import { agreeOnKeys } from "../../sync/recipients.ts";
import { ownOnCommit, REVISITED, selectRelinked } from "../../sync/select.ts";
import type { AnnouncedPush, BranchUpdate } from "./pre-push.ts";

/** Other pre-push hooks may run a whole test suite. */
const PUSH_MS = 60 * 60_000;
/** Where the push's process is unknown, only the tracking ref can tell that it is over. */
const UNSEEN_PUSH_MS = 60_000;
const COMMIT_HANDOFF_MS = 60_000;
const PUBLISH_MS = 5 * 60_000;

/** Throws the refusal that publishing would meet. Once git has ended, nobody would see it. */
export async function requirePublishable(project: Project, updates: readonly BranchUpdate[]): Promise<void> {
  const repository = requireRepository(project);
  const remote = requireRemote(await readRemotes(repository), project.settings.remote);
  const [store, destination] = await Promise.all([
    openStore(repository, project.settings),
    destinationOf(repository, remote),
  ]);
  await requireAllowed(project.settings.policies, destination);
  const encryptions = [encryptionIn(project.settings)];
  for (const update of updates) {
    for (const { id } of await handoffsOf(store, remote.name, update)) {
      const entry = await findById(store, id);
      const handoff = entry && !entry.remotes.includes(remote.name) && (await readOrSkip(store, entry));
      if (handoff) encryptions.push((await termsFor(project, store, destination, { entry, handoff })).encryption);
    }
  }
  await agreeOnKeys(project, remote, encryptions, {});
  // Also with nothing to send yet: the handoff of a commit that was just made may still be in the making.
  if (project.settings.sign) await requireUsableKey(signingPlace(project));
}

/** Waits for the end of a push, and publishes the handoffs of the branches that arrived. */
export async function publishAfter(project: Project, push: AnnouncedPush): Promise<void> {
  const repository = requireRepository(project);
  await endOf(repository, push);
  const limit = sleep(PUBLISH_MS, undefined, { ref: false }).then(() => {
    throw new HandoffError("remote-unreachable", `Publishing to ${project.settings.remote} did not end in time.`, {
      hint: "Run `git handoff push`.",
    });
  });
  await Promise.race([publishArrived(project, repository, push), limit]);
}

async function publishArrived(project: Project, repository: Repository, push: AnnouncedPush): Promise<void> {
  const { remote, updates } = push;
  const tracked = await Promise.all(updates.map((update) => trackedTip(repository, remote, update)));
  await hooksSettled(repository, COMMIT_HANDOFF_MS);
  const store = await openStore(repository, project.settings, { mayFetch: true });
  const hasLinks = await mayHaveLinks(store, project.settings.remote ?? remote);
  const ids: string[] = [];
  let hasArrived = false;
  for (const [index, update] of updates.entries()) {
    const isTracked = tracked[index] === update.commit;
    // A new branch has no tracking ref after a dry run, and in a single-branch clone none after a real push either.
    if (!isTracked && tracked[index] !== null) continue;
    const chosen = await handoffsOf(store, project.settings.remote, update);
    if (chosen.length === 0 && !hasLinks) continue;
    // The remote has the last word, because a tracking ref may have stood there since before it was rewound.
    const tip = await pushedTip(repository, remote, update.remoteBranch);
    if (tip !== update.commit && !(isTracked && tip !== null && tip !== update.previous)) continue;
    hasArrived = true;
    ids.push(...chosen.map(({ id }) => id));
  }
  if (hasArrived) await pushHandoffs(project, { ids, unattended: true });
}

async function mayHaveLinks(store: Store, remote: string): Promise<boolean> {
  return (
    hasNewRewrites(store.repository, remote) || (await unlessNotFetched(selectRelinked(store, remote), [])).length > 0
  );
}

async function endOf(repository: Repository, { remote, pusher, updates }: AnnouncedPush): Promise<void> {
  const hasArrived = async (update: BranchUpdate) => (await trackedTip(repository, remote, update)) === update.commit;
  const haveAllArrived = async () => (await Promise.all(updates.map(hasArrived))).every(Boolean);
  if (pusher !== null) await waitUntil(() => !isProcessAlive(pusher), { timeoutMs: PUSH_MS, intervalMs: 50 });
  else await waitUntil(haveAllArrived, { timeoutMs: UNSEEN_PUSH_MS, intervalMs: 500 });
}

function trackedTip(repository: Repository, remote: string, { remoteBranch }: BranchUpdate): Promise<string | null> {
  return resolveCommit(repository, `refs/remotes/${remote}/${remoteBranch}`);
}

/** For each task on the branch, the newest handoff made in this clone, unless it tells of commits that stayed here. */
async function handoffsOf(store: Store, remote: string | null, { branch, commit }: BranchUpdate): Promise<Entry[]> {
  const own = { ...ownHandoffs(store), withForgotten: true };
  const selection = branch === null ? await ownOnCommit(own, commit) : selectByKey(own, { branch });
  const theirs = onRemote(store, remote);
  const entries: Entry[] = [];
  let published = 0;
  for await (const { entry, tips } of newestPerTask(own, selection)) {
    if (!tips.some(({ id }) => id === entry.id) || (await isForgotten(store, entry.id))) continue;
    if ((await unlessNotFetched(findCopies(theirs, entry.path), [])).length > 0 && ++published > REVISITED) break;
    const isAhead = entry.head && entry.head !== commit && (await isAncestor(store.repository, commit, entry.head));
    if (!isAhead) entries.push(entry);
  }
  return entries;
}
