import { type RawPath, splitRecords } from "./raw-path.ts";
import { gitFailure, gitText, tryGit } from "./run.ts";
import type { Scratch } from "./scratch.ts";

const NOBODY = {
  GIT_AUTHOR_NAME: "git handoff",
  GIT_AUTHOR_EMAIL: "handoff@localhost",
  GIT_COMMITTER_NAME: "git handoff",
  GIT_COMMITTER_EMAIL: "handoff@localhost",
};

/** Merges a tree that was made from `parent` into a commit. No file and no index is touched. */
export async function mergeInto(
  scratch: Scratch,
  commit: string,
  { tree, parent }: { tree: string; parent: string | null },
): Promise<{ tree: string; conflicts: RawPath[] | null }> {
  if (commit === parent) return { tree, conflicts: null };
  const parents = parent ? ["-p", parent] : [];
  const theirs = await gitText(scratch, ["commit-tree", "--no-gpg-sign", "-m", "work", ...parents, tree], {
    env: NOBODY,
  });
  const flags = ["--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z"];
  const args = ["merge-tree", ...flags, commit, theirs];
  const result = await tryGit(scratch, args);
  const [merged, ...paths] = splitRecords(result.stdout);
  if (!merged) throw gitFailure(args, result);
  // A file that is in a folder's way is reported under a name that git makes up for it.
  const conflicts = paths.map((path) => path.replace(/~[0-9a-f]{40,64}$/, ""));
  return { tree: merged, conflicts: result.status === 0 ? null : conflicts };
}
