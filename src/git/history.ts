import { statSync } from "node:fs";
import { join } from "node:path";
import { TEXT_DIFF_BYTES } from "../base/limits.ts";
import type { Repository } from "./repository.ts";
import { askGit, type GitContext, gitText, OFFLINE, tryGit } from "./run.ts";

const PATCH_ID_TIMEOUT_MS = 5000;

/** The object id of each name, or null, from one process. */
export async function resolveNames(context: GitContext, names: readonly string[]): Promise<(string | null)[]> {
  const input = names.map((name) => `${name}\n`).join("");
  const { stdout } = await tryGit(context, ["cat-file", "--batch-check=%(objectname)"], { input, env: OFFLINE });
  const lines = stdout.toString().split("\n");
  return names.map((_, index) => lines[index]?.match(/^[0-9a-f]+$/)?.[0] ?? null);
}

export async function hasCommit(context: GitContext, id: string): Promise<boolean> {
  const [found] = await resolveNames(context, [`${id}^{commit}`]);
  return found === id;
}

/** A fetch that was cut short can leave a commit without its files or its parents. */
export async function hasWholeCommit(context: GitContext, id: string): Promise<boolean> {
  const args = ["rev-list", "--quiet", "--objects", "--missing=allow-promisor", id, "--not", "--all", "--"];
  return (await hasCommit(context, id)) && (await askGit(context, args, { env: OFFLINE })) !== null;
}

export function mergeBase(context: GitContext, commit: string, ...others: string[]): Promise<string | null> {
  return askGit(context, ["merge-base", commit, ...others]);
}

export async function isAncestor(context: GitContext, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await askGit(context, ["merge-base", "--is-ancestor", ancestor, commit])) !== null;
}

/** How many commits `commit` has that `other` lacks, and the reverse. Null is a branch without commits. */
export async function countApart(
  context: GitContext,
  commit: string | null,
  other: string | null,
): Promise<{ ahead: number; behind: number }> {
  if (commit === null || other === null) {
    const count = async (tip: string | null) =>
      tip ? Number(await gitText(context, ["rev-list", "--count", tip, "--"])) : 0;
    return { ahead: await count(commit), behind: await count(other) };
  }
  const counts = await gitText(context, ["rev-list", "--left-right", "--count", `${commit}...${other}`, "--"]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind };
}

/** Whether `tip` has each commit that leads to `commit`, or a rebased copy of it. */
export async function hasEveryChange(context: GitContext, tip: string, commit: string): Promise<boolean> {
  const args = ["rev-list", "--cherry-pick", "--left-only", "--max-count=1", `${commit}...${tip}`, "--"];
  return (await gitText(context, args)) === "";
}

/** The same for a range of commits and for its squash. Null if nothing changed, or the diff is not to be had quickly. */
export async function patchIdOf(context: GitContext, from: string, to: string): Promise<string | null> {
  const flags = ["-p", "-M", "--full-index", "--no-ext-diff", "--no-textconv"];
  const args = ["-c", `core.bigFileThreshold=${TEXT_DIFF_BYTES}`, "diff-tree", ...flags, from, to, "--"];
  const diff = await tryGit(context, args, { env: OFFLINE, timeout: PATCH_ID_TIMEOUT_MS });
  if (diff.status !== 0 || diff.stdout.length === 0) return null;
  return (await gitText(context, ["patch-id", "--stable"], { input: diff.stdout })).split(" ")[0] || null;
}

/** For rev-list: the branches that a remote had when it was last fetched; any remote for null. */
export function branchesOn(remote: string | null): string {
  return remote === null ? "--remotes" : `--remotes=${remote}/*`;
}

/** The newest commit in the history of `head` that a remote had when it was last fetched; any remote for null. */
export async function newestPushed(context: GitContext, head: string, remote: string | null): Promise<string | null> {
  const unpushed = await gitText(context, ["rev-list", "--boundary", head, "--not", branchesOn(remote), "--"]);
  if (unpushed === "") return head;
  const boundary = unpushed.split("\n").flatMap((line) => (line.startsWith("-") ? [line.slice(1)] : []));
  return boundary.length > 1 ? mergeBase(context, head, ...boundary) : (boundary[0] ?? null);
}

export interface Revision {
  commit: string;
  tree: string;
}

/** The commit that a user's words name, if any. */
export function resolveCommit(repository: Repository, name: string): Promise<string | null> {
  return askGit(repository, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`], {
    env: OFFLINE,
  });
}

/** The commits of a range, or a commit and its ancestors, newest first. Null if git does not know the range. */
export async function listRevisions(repository: Repository, range: string, max: number): Promise<Revision[] | null> {
  const flags = ["--no-commit-header", "--format=%H %T", "--date-order", `--max-count=${max}`];
  const text = await askGit(repository, ["rev-list", ...flags, "--end-of-options", range, "--"], { env: OFFLINE });
  if (text === null) return null;
  return (text ? text.split("\n") : []).map((line) => {
    const [commit = "", tree = ""] = line.split(" ");
    return { commit, tree };
  });
}

export interface BranchCommit extends Revision {
  subject: string;
  /** In milliseconds. */
  authoredAt: number;
  /** The blob that it leaves at each path that it changes. None for a merge. */
  blobs: Map<string, string>;
}

/** The newest commits that `tip` has and `base` lacks, oldest first. None if git does not have them. */
export async function listBranchCommits(
  context: GitContext,
  base: string,
  tip: string,
  max: number,
): Promise<BranchCommit[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H %T %at %s"];
  const args = ["rev-list", ...format, "--date-order", "--reverse", `--max-count=${max}`, `${base}..${tip}`, "--"];
  const lines = (await askGit(context, args, { env: OFFLINE }))?.split("\n").filter(Boolean) ?? [];
  const commits = new Map<string, BranchCommit>();
  for (const [commit = "", tree = "", seconds, ...words] of lines.map((line) => line.split(" "))) {
    commits.set(commit, {
      commit,
      tree,
      subject: words.join(" "),
      authoredAt: Number(seconds) * 1000,
      blobs: new Map(),
    });
  }
  if (commits.size === 0) return [];

  const flags = ["--stdin", "-r", "--root", "--raw", "--no-abbrev", "--no-renames", "-z"];
  const input = `${[...commits.keys()].join("\n")}\n`;
  const { stdout } = await tryGit(context, ["diff-tree", ...flags], { env: OFFLINE, input });
  // A commit's id, then a header and a path for each of its changes.
  const records = stdout.toString().split("\0").values();
  let current: BranchCommit | undefined;
  for (const record of records) {
    if (!record.startsWith(":")) current = commits.get(record);
    else current?.blobs.set(records.next().value ?? "", record.split(" ")[3] ?? "");
  }
  return [...commits.values()];
}

/** Those of `others` that this clone has, and that share the author and date of `commit`, as its cherry-picks do. */
export async function withSameAuthorship(repository: Repository, commit: string, others: string[]): Promise<string[]> {
  const args = ["rev-list", "--no-walk", "--ignore-missing", "--no-commit-header", "--format=%H %at %ae", "--stdin"];
  const text = await askGit(repository, args, { env: OFFLINE, input: `${[commit, ...others].join("\n")}\n` });
  const stamps = new Map(
    (text ?? "").split("\n").map((line) => [line.slice(0, commit.length), line.slice(commit.length)]),
  );
  return others.filter((other) => other !== commit && stamps.has(other) && stamps.get(other) === stamps.get(commit));
}

/** Whether a branch of the remote held the commit when this clone last looked. */
export async function isOnRemote(repository: Repository, remote: string, commit: string): Promise<boolean> {
  const args = ["for-each-ref", "--count=1", `--contains=${commit}`, `refs/remotes/${remote}/`];
  return Boolean(await askGit(repository, args, { env: OFFLINE }));
}

export async function isOnAnyRef(repository: Repository, commit: string): Promise<boolean> {
  return Boolean(await askGit(repository, ["for-each-ref", "--count=1", `--contains=${commit}`], { env: OFFLINE }));
}

export interface CommitFacts {
  /** The first one; null for a root commit. */
  parent: string | null;
  /** What it changes. For a merge, only what differs from every parent. */
  paths: string[];
}

const REFLOG_DEPTH = 200;

export async function readCommitFacts(repository: Repository, commit: string): Promise<CommitFacts> {
  const flags = ["-r", "-c", "--root", "--no-commit-id", "--name-only", "--no-renames", "-z"];
  const [parent, paths] = await Promise.all([
    askGit(repository, ["rev-parse", "--verify", "--quiet", `${commit}^`]),
    gitText(repository, ["diff-tree", ...flags, commit, "--"]),
  ]);
  return { parent, paths: paths.split("\0").filter(Boolean) };
}

/** The paths that differ between `commit` and where this worktree's HEAD was at a time. None without a reflog. */
export async function pathsCommittedSince(repository: Repository, time: string, commit: string): Promise<string[]> {
  // The reflog counts whole seconds, and a move within that second may have come later.
  const before = `HEAD@{${Math.floor(Date.parse(time) / 1000) - 1} +0000}`;
  const args = ["diff-tree", "-r", "--name-only", "--no-renames", "-z", before, commit, "--"];
  const { status, stdout } = await tryGit(repository, args, { env: OFFLINE });
  return status === 0 ? stdout.toString().split("\0").filter(Boolean) : [];
}

/** When a commit was made, in milliseconds. */
export async function madeAt(repository: Repository, commit: string): Promise<number> {
  const args = ["rev-list", "--no-walk", "--no-commit-header", "--format=%ct", commit, "--"];
  const second = Number(await gitText(repository, args)) * 1000;
  // A commit records whole seconds, and an agent does much within one. Its file, while it is loose, knows better.
  const file = join(repository.commonDir, "objects", commit.slice(0, 2), commit.slice(2));
  const written = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? second;
  return written > second && written < second + 2000 ? written : second;
}

/** The commit that `git commit --amend` replaced with this one, if this worktree's reflog shows that. */
export async function amendedCommit(repository: Repository, commit: string): Promise<string | null> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", `--max-count=${REFLOG_DEPTH}`, "--format=%H %gs"];
  const moves = ((await askGit(repository, [...args, "HEAD", "--"])) ?? "").split("\n");
  const amend = moves.findIndex((move) => move.startsWith(`${commit} commit (amend)`));
  return amend === -1 ? null : (moves[amend + 1]?.slice(0, commit.length) ?? null);
}
