import { HandoffError } from "../../base/errors.ts";
import { relativeTo } from "../../base/paths.ts";
import { type Handoff, uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle, Changes } from "../../core/bundle/schema.ts";
import { markForAdding, unfinishedCommand } from "../../git/checkout.ts";
import { displayPath, type RawPath } from "../../git/raw-path.ts";
import type { Repository } from "../../git/repository.ts";
import { withScratch } from "../../git/scratch.ts";
import { readStatus } from "../../git/status.ts";
import { stagedTree } from "../../git/trees.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { CARRIED_KINDS } from "../../store/handoff-files.ts";
import { receiveCommits } from "../../workspace/carry/arriving-commits.ts";
import { requireMatchingPatch } from "../../workspace/carry/carried-tree.ts";
import {
  canObtain,
  findAnchor,
  followUpstream,
  movesHead,
  planHeadMove,
  refuseToOrphan,
  startOfNewBranch,
} from "../../workspace/carry/head-move.ts";
import { type OtherWork, rebuildHeld } from "../../workspace/carry/held-work.ts";
import { removeAbandonedStaging } from "../../workspace/carry/place-files.ts";
import { refusal } from "../../workspace/carry/refusal.ts";
import { restoreWork } from "../../workspace/carry/restore.ts";
import { type HashedWorktree, hashWorktree, hashWorktreeIn, requireWorktree } from "../../workspace/fingerprint.ts";
import { codeRemotes } from "../../workspace/remote-branch.ts";
import { type Arrival, describeApplied, describeCommits, describeMisread } from "./applied-notices.ts";

interface ApplyOptions {
  /** Go to the handoff's branch first, which takes a clean tree. Otherwise the work lands on the current one. */
  switchBranch: boolean;
  remote?: string | undefined;
  /** False: never fetch a missing commit. */
  fetch?: boolean | undefined;
  /** The absolute path of the bundle's file. That file and those beside it do not make the tree unclean. */
  file?: string | null | undefined;
  /** The handoff's file of commits. */
  commits?: Buffer | null | undefined;
  /** What the task's other handoffs carry. Local changes that are in there are no conflict. */
  otherWork?: (() => Promise<OtherWork[]>) | undefined;
}

export interface Applied {
  /** `nothing-carried`: nothing changed, and the handoff has no patch for the work that is missing here. */
  state: "applied" | "already-applied" | "nothing-carried";
  /** The branch that is checked out now. */
  branch: string | null;
  /** Whether another branch was checked out before. */
  switched: boolean;
  /** The files that were written, removed or staged. */
  paths: string[];
  left_out: Changes["left_out"];
  /** Whether the working tree now has the handoff's fingerprint. */
  identical: boolean;
  /** What was done and what is missing, for the user. */
  notices: string[];
}

/** Restores a handoff's commits, index and files: all of it, or else it throws and nothing has changed. */
export async function applyWork(
  project: Project,
  { bundle }: Pick<Handoff, "bundle">,
  patch: Buffer | null,
  options: ApplyOptions,
): Promise<Applied> {
  const repository = requireRepository(project);
  const root = requireWorktree(repository);
  const { git, changes } = bundle.workspace;
  const carried = changes && { changes, patch: requireMatchingPatch(changes, patch) };
  const remotes = await codeRemotes(repository, options.remote ?? project.settings.remote);
  removeAbandonedStaging(root);

  const arrival = await withScratch(repository, async (scratch): Promise<Arrival> => {
    const status = await readStatus(scratch);
    const index = await stagedTree(scratch);
    const hashed = await hashWorktreeIn(scratch, status);
    const here = { branch: hashed.branch, commit: hashed.head };
    const staying = { move: { from: here, to: here, tip: here.commit }, changed: [], replaced: [], uncommitted: [] };
    if (!(git?.head || carried)) return staying;
    const branch = git && (options.switchBranch || git.branch === here.branch) ? git.branch : null;
    const switching = branch !== null && branch !== here.branch;
    const dirty = status.entries.map(({ path }) => path).filter((path) => !isBundleFile(root, path, options.file));
    // Uncommitted work that did not travel supersedes nothing.
    const others = carried || uncommittedCount(bundle) === 0 ? ((await options.otherWork?.()) ?? []) : [];

    const restore = async (): Promise<Arrival> => {
      await refuseIfUnfinished(repository);
      const sources = options.fetch === false ? [] : remotes;
      const known = await findAnchor(repository, bundle, sources);
      const obtain = (commit: string) => canObtain(repository, commit, sources);
      const commits = changes && (await receiveCommits(scratch, changes, options.commits, obtain));
      const own = commits && known !== git?.head ? commits.head : known;
      const isPushedWork = !carried && uncommittedCount(bundle) === 0;
      const anchor =
        switching && own && isPushedWork ? await startOfNewBranch(repository, branch, own, { remotes, sources }) : own;
      const held = await rebuildHeld(scratch, others);
      const isAtSendersHead = anchor === (git?.head ?? null);
      const move = await planHeadMove(scratch, here, {
        branch,
        detaches: git?.branch === null && Boolean(commits?.count) && (options.switchBranch || here.branch === null),
        anchor,
        superseded: held.flatMap(
          (work) => (isAtSendersHead && work.isAncestor && work.holdsCommits && work.head) || [],
        ),
      });
      await refuseToOrphan(scratch, move);
      const knowsIndex = changes?.commits ? commits?.head === anchor : isAtSendersHead && !changes?.commits_left_out;
      const restoresIndex = knowsIndex && move.to.commit === anchor && index !== null && !changes?.staged_left_out;
      const work = { anchor, carried, namesLeftOut: !bundle.completeness.omitted.left_out, commits, held };
      return { move, ...(await restoreWork(repository, scratch, { work, move, hashed, index, dirty, restoresIndex })) };
    };

    const hasFiles =
      hashed.fingerprint === git?.fingerprint && (dirty.length > 0 || (!switching && git.dirty.length > 0));
    if (!hasFiles) return restore();
    if (!(changes?.commits || others.length > 0) || (switching && here.commit === git.head)) return staying;
    // Every file is right already, so it is no failure if the commits or the index cannot follow.
    return restore().catch((error: unknown) => {
      if (error instanceof HandoffError && ["conflict", "not-published"].includes(error.code)) return staying;
      throw error;
    });
  });

  const { move } = arrival;
  await followUpstream(repository, move, remotes);
  const hashed = await markAdded(repository, arrival, bundle);
  const identical = hashed.fingerprint === git?.fingerprint;
  const changed = arrival.changed.length > 0 || movesHead(move);
  const isComplete = identical || carried !== null || (git?.head && uncommittedCount(bundle) === 0);
  const applied = {
    state: changed ? "applied" : isComplete ? "already-applied" : "nothing-carried",
    branch: move.to.branch,
    switched: move.from.branch !== move.to.branch,
    paths: arrival.changed.map(displayPath),
    left_out: changes?.left_out ?? [],
    identical,
  } as const;
  const ofCommits = changes ? await describeCommits(repository, changes, move, Boolean(options.commits)) : [];
  const misread = identical ? [] : describeMisread(arrival, hashed);
  return {
    ...applied,
    notices: [...describeApplied(applied, arrival, bundle), ...misread, ...ofCommits],
  };
}

/** The work would end up in that command's commit, or be wiped by its `--abort`. */
async function refuseIfUnfinished(repository: Repository): Promise<void> {
  const command = await unfinishedCommand(repository);
  if (command === null) return;
  throw refusal(
    `A \`git ${command}\` is in progress here.`,
    `End it with \`git ${command} --continue\` or \`git ${command} --abort\`, then run the command again.`,
  );
}

function isBundleFile(root: string, path: RawPath, file: string | null | undefined): boolean {
  const bundlePath = file && relativeTo(root, file);
  return (
    Boolean(bundlePath) &&
    [bundlePath, ...CARRIED_KINDS.map((kind) => `${bundlePath}.${kind}`)].includes(displayPath(path))
  );
}

/**
 * As with `git add -N`, marks the new files that the sender had marked, and those that this clone ignores: they would be
 * missing from `git status`, and from the next commit.
 */
async function markAdded(
  repository: Repository,
  { uncommitted }: Arrival,
  { workspace }: Bundle,
): Promise<HashedWorktree> {
  const added = uncommitted.filter(({ before }) => !before).map(({ path }) => path);
  const hashed = await hashWorktree(repository);
  const visible = new Set(hashed.changes.map(({ path }) => path));
  const tracked = new Set(workspace.git?.dirty.flatMap(({ path, status }) => (status === "added" ? [path] : [])));
  const unmarked = added.filter(
    (path) => !visible.has(path) || (hashed.untracked.has(path) && tracked.has(displayPath(path))),
  );
  if (unmarked.length === 0) return hashed;
  await markForAdding(repository, unmarked);
  return hashWorktree(repository);
}
