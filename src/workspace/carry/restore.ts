import fs from "node:fs";
import { join } from "node:path";
import { HandoffError } from "../../base/errors.ts";
import { KIB, MIB } from "../../base/limits.ts";
import { oneLine, shortHash } from "../../base/text.ts";
import { stage } from "../../git/checkout.ts";
import { keepObjects } from "../../git/commit-objects.ts";
import { objectSizes } from "../../git/objects.ts";
import { displayPath, type RawPath } from "../../git/raw-path.ts";
import type { Repository } from "../../git/repository.ts";
import { OFFLINE } from "../../git/run.ts";
import type { Scratch } from "../../git/scratch.ts";
import {
  diffTrees,
  emptyTree,
  type PathChange,
  reversed,
  sameVersion,
  touchesSubmodule,
  treeWithVersions,
  type Versions,
} from "../../git/trees.ts";
import type { HashedWorktree } from "../fingerprint.ts";
import { type HeadMove, moveHead, movesHead, undoHeadMove } from "./head-move.ts";
import { heldPaths, type LocalChanges } from "./held-work.ts";
import { placeFiles } from "./place-files.ts";
import { planIndex } from "./plan-index.ts";
import { listPaths, refusal, SET_ASIDE } from "./refusal.ts";
import { surveyWorktree } from "./survey.ts";
import { targetTree, type Work } from "./target-tree.ts";

interface Restoring {
  work: Work;
  move: HeadMove;
  hashed: HashedWorktree;
  /** The tree of the user's index; null if it has conflicts. */
  index: string | null;
  /** The paths that `git status` lists. */
  dirty: RawPath[];
  /** Whether the sender's index is known, and belongs to the commit that will be checked out. */
  restoresIndex: boolean;
}

export interface Restored {
  /** The paths whose file or staged version this call changed. */
  changed: RawPath[];
  /** Those of them that had local changes, which a handoff holds. */
  replaced: RawPath[];
  /** All that the work changes in the commit that is now checked out. */
  uncommitted: PathChange[];
}

/** Works out the final tree and index and checks every file on the way to them. Only then does anything change. */
export async function restoreWork(repository: Repository, scratch: Scratch, restoring: Restoring): Promise<Restored> {
  const { work, move, hashed, index, restoresIndex } = restoring;
  const diff = async (from: string, to: string | null) =>
    to === null ? [] : (await diffTrees(scratch, from, to)).filter((change) => !touchesSubmodule(change));
  const [from, to] = [move.from.commit ?? emptyTree(scratch), move.to.commit ?? emptyTree(scratch)];
  const target = await targetTree(scratch, work, move.to.commit);
  const uncommitted = await diff(to, target);
  if (!work.carried && uncommitted.length > 0) throw needsMerge(work);
  const staged = await diff(to, (restoresIndex && work.commits?.staged) || null);
  const local = { head: from, files: hashed.changes, staged: await diff(from, index) };
  const held = await yieldingPaths(scratch, restoring, local, target, staged);
  requireCleanToSwitch(restoring, held);

  const isHeld = ({ path }: PathChange) => held.has(path);
  const start = await treeWithVersions(scratch, from, versionsOf(local.files.filter(isHeld), "after"));
  const deletedByUser = new Set(local.files.flatMap(({ path, after }) => (after || held.has(path) ? [] : [path])));
  const pendingOf = async (changes: PathChange[]) => {
    const { pending, collisions } = await surveyWorktree(scratch, changes, deletedByUser);
    if (collisions.length > 0) throw overwrites(collisions);
    return pending;
  };
  const pending = await pendingOf(await diff(start, target));
  const ownStaged = new Set(local.staged.flatMap(({ path }) => (held.has(path) ? [] : [path])));
  const clashes = staged.flatMap(({ path }) => (ownStaged.has(path) ? [path] : []));
  if (clashes.length > 0) throw overwrites(clashes);

  const undo: (() => Promise<void>)[] = [];
  const restage = async (changes: PathChange[]) => {
    await keepObjects(
      scratch,
      repository,
      changes.flatMap(({ after }) => after?.id ?? []),
    );
    await stage(repository, versionsOf(changes, "after"));
    undo.push(() => stage(repository, versionsOf(changes, "before")));
  };
  let heldStaged = local.staged.filter(isHeld);
  try {
    // The mark of `git add -N` is in no tree. The sender's own marks are set afterwards.
    const inIndex = new Set(local.staged.map(({ path }) => path));
    const unstaged = local.files.filter(({ path, before }) => held.has(path) && !before && !inIndex.has(path));
    await stage(repository, versionsOf(unstaged, "before"));
    if (movesHead(move)) {
      await requireRoom(scratch, pending);
      const { head, prerequisites = [] } = work.commits ?? {};
      if (head === to) await keepObjects(scratch, repository, [head, ...prerequisites.map((id) => `^${id}`)]);
      // git does not switch over local changes, so those that a handoff holds make way first.
      const aside = await pendingOf(await diff(start, from));
      await restage(reversed(heldStaged));
      await placeFiles(scratch, from, aside);
      undo.push(() => placeFiles(scratch, start, reversed(aside)));
      heldStaged = [];
      await moveHead(repository, move);
      undo.push(() => undoHeadMove(repository, move));
    }
    const files = movesHead(move) ? await pendingOf(uncommitted) : pending;
    const plan = await planIndex(repository, scratch, { heldStaged, staged, uncommitted, files, ownStaged });
    await restage(plan.entries);
    await placeFiles(scratch, target, [...files, ...plan.unskipped]);
    const changed = [...new Set([...pending, ...plan.entries].map(({ path }) => path))];
    return {
      changed,
      replaced: changed.filter((path) => held.has(path)),
      uncommitted,
    };
  } catch (error) {
    for (const step of undo.reverse()) await step();
    throw error;
  }
}

/** The local changes that may be replaced or undone. Those that the sender did not send back stay as they are. */
async function yieldingPaths(
  scratch: Scratch,
  { work, move, index, restoresIndex }: Restoring,
  local: LocalChanges,
  target: string,
  staged: PathChange[],
): Promise<Set<RawPath>> {
  if (index === null || local.files.length + local.staged.length === 0) return new Set();
  const leftOut = work.carried?.changes.left_out ?? [];
  const holders = [
    { trees: [target, work.commits?.staged ?? null], leftOut, isSuperseded: true },
    ...work.held.map(({ tree, staged, changes, isAncestor }) => ({
      trees: [tree, staged],
      leftOut: [...changes.left_out, ...leftOut],
      isSuperseded: isAncestor && work.namesLeftOut,
    })),
  ];
  const arriving = await diffTrees(scratch, local.head, target);
  const held = await heldPaths(scratch, local, holders, new Set([...arriving, ...staged].map(({ path }) => path)));
  if (restoresIndex || movesHead(move)) return held;
  // With no index to put in its place, a file that is right already stays staged or unstaged.
  const wanted = new Map(arriving.map(({ path, after }) => [path, after]));
  for (const { path, after } of local.files) {
    if (wanted.has(path) && sameVersion(wanted.get(path) ?? null, after)) held.delete(path);
  }
  return held;
}

/** Other changes belong to the branch that would be left. Files that stayed out of this task's handoffs do not. */
function requireCleanToSwitch({ work, move, dirty }: Restoring, held: ReadonlySet<RawPath>): void {
  if (move.from.branch === move.to.branch) return;
  const stayed = new Set(work.held.flatMap(({ changes }) => changes.left_out.map(({ path }) => path)));
  const own = dirty.filter((path) => !held.has(path) && !stayed.has(displayPath(path)));
  if (own.length === 0) return;
  const place = move.to.branch ? `branch ${oneLine(move.to.branch, 100)}` : "the handoff's commit";
  throw refusal(`Switching to ${place} takes a clean tree, and these differ from HEAD: ${listPaths(own)}.`, SET_ASIDE);
}

function versionsOf(changes: PathChange[], side: "before" | "after"): Versions {
  return changes.map((change) => [change.path, change[side]]);
}

function overwrites(paths: RawPath[]): HandoffError {
  return refusal(
    `The work would overwrite local changes or files: ${listPaths(paths)}.`,
    "Move them away, commit them, or set them aside with `git stash -u`, then run the command again.",
  );
}

/** Commits are better merged than copied in as uncommitted changes. */
function needsMerge({ anchor }: Work) {
  const commit = shortHash(anchor ?? "");
  return refusal(
    `The work is in commit ${commit}, which HEAD does not contain and cannot be fast-forwarded to.`,
    `Run \`git merge ${commit}\`, or \`git switch --detach ${commit}\`.`,
  );
}

/** For refs, their logs and new folders. */
const SPARE_BYTES = 256 * KIB;

/** `git switch` stops halfway when the disk fills up, and cannot be undone then. So it starts only if there is room. */
async function requireRoom(scratch: Scratch, changes: PathChange[]): Promise<void> {
  const disk = await fs.promises.statfs(scratch.cwd).catch(() => null);
  // Some file systems report no size at all.
  if (!disk?.blocks) return;
  const ids = changes.flatMap(({ after }) => after?.id ?? []);
  // A partial clone would fetch the files one by one, just to weigh them.
  const offline = { ...scratch, env: { ...scratch.env, ...OFFLINE } };
  const sizes = await objectSizes(offline, ids).catch(() => new Map<string, number>());
  const index = fs.statSync(join(scratch.gitDir, "index"), { throwIfNoEntry: false })?.size ?? 0;
  const needed = ids.reduce((sum, id) => sum + (sizes.get(id) ?? 0) + disk.bsize, SPARE_BYTES + index);
  if (needed <= disk.bavail * disk.bsize) return;
  throw new HandoffError(
    "write-failed",
    `There is no space left for the work in ${scratch.cwd}. Nothing was changed.`,
    {
      hint: `Free ${Math.ceil(needed / MIB)} MiB of disk space, then run the command again.`,
    },
  );
}
