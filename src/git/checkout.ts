import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolveNames } from "./history.ts";
import { joinRecords, type RawPath, splitRecords } from "./raw-path.ts";
import type { Repository } from "./repository.ts";
import { askGit, type GitResult, git, gitFailure, gitText, tryGit, writeFailure } from "./run.ts";
import { type Scratch, withEmptyIndex } from "./scratch.ts";
import { indexInfo, readTree, type Versions } from "./trees.ts";

const NEEDS_TERMINAL =
  /could not read (?:Username|Password)|Authentication failed|Permission denied|Host key|\/dev\/tty/;

/** Where HEAD is. A null branch is detached, and a null commit is unborn. */
export interface Position {
  branch: string | null;
  commit: string | null;
}

export async function isBranchName(repository: Repository, name: string): Promise<boolean> {
  if (name.includes("\0") || name.startsWith("-")) return false;
  // git expands names such as `@{-1}`, so it must give this one back unchanged.
  return name !== "@" && (await askGit(repository, ["check-ref-format", "--branch", name])) === name;
}

/** The tip of a local branch and the worktree that has it checked out, or null if there is no such branch. */
export async function findBranch(
  repository: Repository,
  name: string,
): Promise<{ commit: string; worktree: string | null } | null> {
  const ref = `refs/heads/${name}`;
  const listing = await gitText(repository, [
    "for-each-ref",
    "--format=%(refname)%00%(objectname)%00%(worktreepath)",
    ref,
  ]);
  const [found, commit, worktree] = listing.split("\0");
  return found === ref && commit ? { commit, worktree: worktree || null } : null;
}

/** Checks out a commit and puts the branch there. It overwrites no local change and no ignored file. Gives git's words. */
export async function switchTo(repository: Repository, { branch, commit }: Position): Promise<string> {
  const flags = ["-q", "--no-overwrite-ignore", "--no-recurse-submodules"];
  const target = branch === null ? ["--detach"] : ["--no-track", "-C", branch];
  return (
    await runToCompletion(repository, ["switch", ...flags, ...target, ...(commit ? [commit] : [])])
  ).stderr.trim();
}

export async function resetBranch(repository: Repository, name: string, commit: string | null): Promise<void> {
  const ref = `refs/heads/${name}`;
  await runToCompletion(repository, ["update-ref", ...(commit ? [ref, commit] : ["-d", ref])]);
}

export async function setUpstream(repository: Repository, branch: string, upstream: string): Promise<void> {
  await runToCompletion(repository, ["branch", `--set-upstream-to=${upstream}`, branch]);
}

/** Makes git see files that an ignore rule would hide, without staging their content. */
export async function markForAdding(repository: Repository, paths: RawPath[]): Promise<void> {
  const args = ["add", "--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await runToCompletion(repository, args, joinRecords(paths.map((path) => `:(literal)${path}`)));
}

/** Changes the user's index, and no file. The objects must be in the repository. */
export async function stage(repository: Repository, versions: Versions): Promise<void> {
  if (versions.length === 0) return;
  const args = ["update-index", "-z", "--index-info"];
  const result = await runToCompletion(repository, args, indexInfo(repository, versions));
  if (result.status !== 0) throw writeFailure(repository, result.stderr) ?? gitFailure(args, result);
}

/** The paths for which git does not look at the worktree, as outside a sparse checkout. */
export async function skippedPaths(repository: Repository): Promise<Set<RawPath>> {
  const records = splitRecords(await git(repository, ["ls-files", "-z", "-t"]));
  return new Set(records.flatMap((record) => (record.startsWith("S ") ? [record.slice(2)] : [])));
}

/** Writes some of a tree's files under another folder, converted as for the worktree. */
export async function checkOutInto(scratch: Scratch, tree: string, paths: RawPath[], folder: string): Promise<void> {
  const index = withEmptyIndex(scratch);
  await readTree(index, tree);
  await git(index, ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], { input: joinRecords(paths) });
}

/** Fetches the project's branches, or one commit. Resolves to git's complaint, if any. */
export async function fetchProject(repository: Repository, remote: string, commit?: string): Promise<string | null> {
  const flags = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
  const args = ["fetch", ...flags, "--", remote, ...(commit ? [commit] : [])];
  // Killed, a fetch leaves locks on the user's own refs. But only in this process group can it ask for a password.
  const unasked = await runToCompletion(repository, args);
  const { status, stderr } = NEEDS_TERMINAL.test(unasked.stderr) ? await tryGit(repository, args) : unasked;
  return status === 0 ? null : stderr.trim();
}

/**
 * A kill of this command must leave neither a lock nor half a checkout. The caller looks at the repository to see what
 * happened, since a hook's failure sets the exit code too.
 */
function runToCompletion(repository: Repository, args: string[], input?: Buffer): Promise<GitResult> {
  return tryGit(repository, args, { input, outlivesUs: true });
}

/** In this order, because a rebase leaves the marks of the merges and picks that it is made of. */
const MARKING_FILES = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
] as const;

/** The git command that stopped halfway in this worktree and waits for `--continue` or `--abort`, if any. */
export async function unfinishedCommand(repository: Repository): Promise<string | null> {
  const marked = MARKING_FILES.find(([file]) => existsSync(join(repository.gitDir, file)));
  if (marked) return marked[1];
  // With reftable, these two are no files.
  const [picked, reverted] = await resolveNames(repository, ["CHERRY_PICK_HEAD", "REVERT_HEAD"]);
  return picked ? "cherry-pick" : reverted ? "revert" : null;
}
