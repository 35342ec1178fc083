import type { Handoff } from "../../../core/bundle/handoff.ts";
import type { Bundle } from "../../../core/bundle/schema.ts";
import { HOST_SECTIONS } from "../../../core/bundle/sections.ts";
import { suppliedIn } from "../../../core/history/authorship.ts";
import { type CommitFacts, isAncestor } from "../../../git/history.ts";
import { type Entry, isBackfill } from "../../../store/entry.ts";
import { findEntries, walkEntries } from "../../../store/find.ts";
import { newestUnder } from "../../../store/newest.ts";
import { unlessNotFetched } from "../../../store/partial/not-fetched.ts";
import { readOrSkip, readUnlessDamaged } from "../../../store/read.ts";
import type { Store } from "../../../store/store.ts";
import type { BuildOptions, HookOptions } from "../../export/options.ts";
import type { RecentCommit } from "../../export/worktree.ts";
import { matchCommit } from "../../find/revision.ts";
import { stateOfTask } from "../../find/task-state.ts";
import type { ReadSource } from "../../sessions/source.ts";

/** The commit for which post-commit ran. HEAD may be elsewhere by now. */
export interface FiredCommit extends RecentCommit, CommitFacts {
  firedAt: Date;
  /** In milliseconds; 0 for a root commit. */
  parentMadeAt: number;
  /** The commit that it amends. */
  replaces: string | null;
}

const MOST_SEARCHED = 100;

/** When the last handoff of a worktree was made; null if none is among the newest. */
export async function lastHandoffTime(store: Store, worktreeName: string): Promise<string | null> {
  let searched = 0;
  for await (const entry of walkEntries(store, { all: true })) {
    if (entry.local && !isBackfill(entry) && (await readOrSkip(store, entry))?.bundle.workspace.name === worktreeName)
      return entry.created_at;
    if (++searched === MOST_SEARCHED) break;
  }
  return null;
}

/** The handoffs of the work that this commit only repeats, as an amend, a cherry-pick or a squash does. */
export async function ofOriginal(store: Store, commit: FiredCommit): Promise<Entry[]> {
  if (commit.replaces) return findEntries(store, { commit: commit.replaces });
  const match = await matchCommit(store, commit.id);
  if (!match?.entry.head || (match.how !== "tree" && match.how !== "patch-id")) return [];
  // A handoff that saw this tree before it was committed is no original.
  return (await isAncestor(store.repository, match.entry.head, commit.id)) ? [] : [match.entry];
}

interface Displaced {
  entry: Entry;
  handoff: Handoff;
  /** It saw paths of the commit while they were uncommitted, and so is about the same work. */
  sawWork: boolean;
}

/** The handoff that readers would no longer be shown once this commit has one of its own. */
async function displacedBy(store: Store, commit: FiredCommit): Promise<Displaced | null> {
  const newest = commit.branch === null ? null : await newestUnder(store, { branch: commit.branch });
  const onParent = newest || !commit.parent ? [] : await findEntries(store, { commit: commit.parent });
  const entry = newest ?? onParent.findLast((one) => !isBackfill(one));
  const handoff = entry && (await readUnlessDamaged(store, entry));
  if (!entry || !handoff) return null;
  const paths = new Set(commit.paths);
  const sawWork = handoff.bundle.workspace.git?.dirty.some(({ path }) => paths.has(path)) ?? false;
  // A finished task, and one that a new branch merely starts from, give way to other work.
  const isCurrent = entry.branch === commit.branch && (await stateOfTask(store, entry)).state === "open";
  return isCurrent || sawWork ? { entry, handoff, sawWork } : null;
}

/** Made on purpose, or still carrying what such a handoff supplied. */
function isDeliberate(bundle: Bundle): boolean {
  const statements = [bundle.objective, ...HOST_SECTIONS.flatMap((section) => bundle[section])];
  return (
    bundle.trigger === "manual" ||
    bundle.workspace.changes !== null ||
    statements.some((statement) => statement?.by === "host")
  );
}

/**
 * How a commit's handoff joins what is there, so that it hides nothing that somebody wrote or packed on purpose.
 * Null if it cannot be made without that.
 */
export async function continuationFor(
  store: Store,
  commit: FiredCommit,
  read: ReadSource | null,
): Promise<(BuildOptions & HookOptions) | null> {
  const displaced = await unlessNotFetched(displacedBy(store, commit), "unread" as const);
  // A teammate's handoff that a large store only lists may be a deliberate one.
  if (displaced === "unread") return read ? {} : null;
  if (!displaced) return {};
  const { entry, sawWork } = displaced;
  const { bundle } = displaced.handoff;
  const asChild = { parent: displaced, close: entry.state === "done" };
  if (!read) {
    if (entry.local) return asChild;
    // Continuing it would turn a stranger's text into this clone's own, which only `resume` may do.
    return isDeliberate(bundle) ? null : {};
  }
  const own = await findEntries({ ...store, localOnly: true }, { session: read.session });
  if (!entry.local || !isDeliberate(bundle) || own.some(({ task }) => task === entry.task)) return {};
  const isWrittenMeanwhile =
    bundle.source === null && Date.parse(entry.created_at) >= Date.parse(read.source.started_at ?? "");
  // Any other is about a task of its own, which stays listed as that.
  if (entry.state === "done" || !(sawWork || isWrittenMeanwhile)) return {};
  if (bundle.source === null && own.length === 0 && read.history.resumes.length === 0) return asChild;
  // Two sessions, or two tasks, are not linked without a recorded reference.
  return { statements: suppliedIn(bundle), carrier: bundle.workspace.changes ? displaced : undefined };
}
