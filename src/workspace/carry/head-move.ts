import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortHash } from "../../base/text.ts";
import type { Bundle, Changes } from "../../core/bundle/schema.ts";
import {
  fetchProject,
  findBranch,
  isBranchName,
  type Position,
  resetBranch,
  setUpstream,
  switchTo,
} from "../../git/checkout.ts";
import { hasEveryChange, hasWholeCommit, isAncestor, isOnAnyRef, resolveNames } from "../../git/history.ts";
import { currentBranch, moveRefs } from "../../git/refs.ts";
import { withoutCredentials } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { writeFailure } from "../../git/run.ts";
import { findNamesake, refreshNamesake } from "../remote-branch.ts";
import { refusal } from "./refusal.ts";

/** How HEAD gets to where the work belongs. */
export interface HeadMove {
  from: Position;
  to: Position;
  /** Where the branch of `to` is now; null if it has to be created. */
  tip: string | null;
  /** The ref that keeps `tip`, if the branch leaves that behind. */
  keptAs?: string;
}

interface Destination {
  /** Null to stay on this one, unless `detaches`. */
  branch: string | null;
  detaches: boolean;
  /** The commit that the work builds on. */
  anchor: string | null;
  /** Commits that were handed to the sender, whose history now stands in their place. */
  superseded: readonly string[];
}

/**
 * The work's own branch is created at the anchor, or fast-forwarded to it. It moves in another way only to follow a
 * rewrite of the very commits that it handed over, and those are kept.
 */
export async function planHeadMove(
  repository: Repository,
  from: Position,
  { branch, detaches, anchor, superseded }: Destination,
): Promise<HeadMove> {
  if (branch === null && !detaches) return { from, to: from, tip: from.commit };
  const tip = branch === from.branch ? from.commit : branch && (await tipOfOther(repository, branch));
  const to = (commit: string | null): HeadMove => ({ from, to: { branch, commit }, tip });
  if (anchor === null) return to(tip ?? from.commit);
  if (tip === null || (await isAncestor(repository, tip, anchor))) return to(anchor);
  if (!superseded.includes(tip) || (await isAncestor(repository, anchor, tip))) return to(tip);
  return { ...to(anchor), keptAs: `refs/handoff-kept/${tip}` };
}

/** A detached HEAD is all that holds a commit made on it. */
export async function refuseToOrphan(repository: Repository, { from, to, keptAs }: HeadMove): Promise<void> {
  if (from.branch !== null || from.commit === null || (keptAs && to.branch === null)) return;
  if (to.commit && (await isAncestor(repository, from.commit, to.commit))) return;
  if (await isOnAnyRef(repository, from.commit)) return;
  const commit = shortHash(from.commit);
  throw refusal(
    `Commit ${commit} is on no branch, and switching to ${to.branch} would leave it behind.`,
    `Keep it with \`git branch NAME ${commit}\`, then run the command again.`,
  );
}

export function movesHead({ from, to }: HeadMove): boolean {
  return from.branch !== to.branch || from.commit !== to.commit;
}

export async function moveHead(repository: Repository, move: HeadMove): Promise<void> {
  if (!movesHead(move)) return;
  if (move.keptAs && move.tip) await moveRefs(repository, [{ ref: move.keptAs, to: move.tip }]);
  const complaint = await switchTo(repository, move.to);
  if (await isAt(repository, move.to)) return;
  throw (
    writeFailure(repository, complaint) ??
    refusal(
      `git cannot check out branch ${move.to.branch}: ${oneLine(complaint, 1000)}`,
      "Fix what git reports, then run the command again.",
    )
  );
}

export async function undoHeadMove(repository: Repository, move: HeadMove): Promise<void> {
  const { from, to, tip } = move;
  if (!movesHead(move) || from.commit === null) return;
  await switchTo(repository, from);
  if (to.branch !== null && to.branch !== from.branch && (await isAt(repository, from))) {
    await resetBranch(repository, to.branch, tip);
  }
}

/** Lets a new branch track its namesake, as `git switch` would. */
export async function followUpstream(repository: Repository, { to, tip }: HeadMove, remotes: string[]): Promise<void> {
  if (tip !== null || !to.branch || !to.commit) return;
  const namesake = await findNamesake(repository, to.branch, remotes);
  if (namesake) await setUpstream(repository, to.branch, `refs/remotes/${namesake.name}`);
}

/** Where a branch that this clone lacks starts. The remote's may have gone on from the work, or been rebased with it. */
export async function startOfNewBranch(
  repository: Repository,
  branch: string,
  anchor: string,
  { remotes, sources }: { remotes: readonly string[]; sources: readonly string[] },
): Promise<string> {
  if ((await tipOfOther(repository, branch)) !== null) return anchor;
  for (const source of sources) await refreshNamesake(repository, branch, source);
  const namesake = await findNamesake(repository, branch, remotes);
  return namesake && (await hasEveryChange(repository, namesake.commit, anchor)) ? namesake.commit : anchor;
}

async function isAt(repository: Repository, position: Position): Promise<boolean> {
  const [branch, [commit]] = await Promise.all([currentBranch(repository), resolveNames(repository, ["HEAD"])]);
  return branch === position.branch && commit === position.commit;
}

async function tipOfOther(repository: Repository, branch: string): Promise<string | null> {
  if (!(await isBranchName(repository, branch))) {
    throw new HandoffError("invalid-bundle", `The handoff's branch "${oneLine(branch, 100)}" is no valid name.`, {
      hint: "Ask its author to rename the branch and export again.",
    });
  }
  const found = await findBranch(repository, branch);
  if (!found?.worktree) return found?.commit ?? null;
  throw refusal(`Branch ${branch} is checked out in ${found.worktree}.`, "Run the command there.");
}

/**
 * The commit that a handoff's work builds on, fetched from the first of `remotes` that has it. That is the sender's HEAD
 * where this clone has it, so that commits which both sides have are not applied a second time.
 */
export async function findAnchor(repository: Repository, bundle: Bundle, remotes: string[]): Promise<string | null> {
  const { git, changes } = bundle.workspace;
  const head = git?.head ?? null;
  const needed = changes ? changes.base : head;
  if (needed) await obtain(repository, needed, remotes, changes);
  if (!changes || !head || head === needed) return needed;
  // An inherited patch is older than HEAD, and with a cut list a file that was left out would look reverted.
  const describesHead = !changes.from && !bundle.completeness.omitted.left_out;
  return describesHead && (await hasWholeCommit(repository, head)) ? head : needed;
}

/** Whether this clone has a commit, after fetching it if need be. */
export function canObtain(repository: Repository, commit: string, remotes: string[]): Promise<boolean> {
  return obtain(repository, commit, remotes, null).then(
    () => true,
    (error: unknown) =>
      error instanceof HandoffError && error.code === "not-published" ? false : Promise.reject(error),
  );
}

async function obtain(repository: Repository, commit: string, remotes: string[], changes: Changes | null) {
  if (await hasWholeCommit(repository, commit)) return;
  for (const remote of remotes) {
    const complaint = await fetchProject(repository, remote);
    if (await hasWholeCommit(repository, commit)) return;
    // A shallow or single-branch clone does not fetch it unasked.
    await fetchProject(repository, remote, commit);
    if (await hasWholeCommit(repository, commit)) return;
    const unwritable = writeFailure(repository, complaint ?? "");
    if (unwritable) throw unwritable;
    if (complaint === null || remote !== remotes.at(-1)) continue;
    const reason = oneLine(withoutCredentials(complaint), 300);
    throw new HandoffError("remote-unreachable", `Cannot fetch commit ${shortHash(commit)} from ${remote}: ${reason}`, {
      hint: `Nothing was changed. Run \`git fetch ${remote}\` when you can reach it, then try again.`,
    });
  }
  const places = ["this clone", ...remotes].join(" or on ");
  const role = changes ? "The carried work builds on" : "The handoff carries no patch, and its work is in";
  throw new HandoffError("not-published", `${role} commit ${shortHash(commit)}, which is not in ${places}.`, {
    hint: "Fetch that commit, or ask the sender to push the branch, or to run `git fetch --prune` and `git handoff export --with-changes --push`.",
  });
}
