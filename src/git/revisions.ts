import type { Repository } from "./repository.ts";
import { askGit, OFFLINE } from "./run.ts";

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
