import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolveNames } from "./history.ts";
import type { Repository } from "./repository.ts";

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
