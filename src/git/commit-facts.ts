import { statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository.ts";
import { askGit, gitText } from "./run.ts";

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
