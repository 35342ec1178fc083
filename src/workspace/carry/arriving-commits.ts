import { digestOf } from "../../base/digest.ts";
import { HandoffError } from "../../base/errors.ts";
import type { Changes } from "../../core/bundle/schema.ts";
import type { Scratch } from "../../git/scratch.ts";
import { prerequisitesOf, readCommitsFile } from "./commits-file.ts";
import { rebuildCommits } from "./rebuild-commits.ts";

/** The sender's commits and index, checked and rebuilt in the scratch area. */
export interface ArrivedCommits {
  head: string | null;
  count: number;
  /** The tree of the sender's index. */
  staged: string;
  prerequisites: string[];
}

/** `obtain` fetches a commit that they build on. Null if the handoff has none, or they cannot be had here. */
export async function receiveCommits(
  scratch: Scratch,
  { commits: described }: Changes,
  bytes: Buffer | null | undefined,
  obtain: (commit: string) => Promise<boolean>,
): Promise<ArrivedCommits | null> {
  if (!described || !bytes) return null;
  if (digestOf(bytes) !== described.digest) throw invalidCommits("is not the one that its bundle describes");
  const file = readCommitsFile(scratch, bytes);
  if (!file) throw invalidCommits("is malformed");
  const prerequisites = prerequisitesOf(file);
  for (const commit of prerequisites) if (!(await obtain(commit))) return null;
  const rebuilt = await rebuildCommits(scratch, file, described.head);
  if ("fault" in rebuilt) throw invalidCommits(rebuilt.fault);
  return { head: described.head, count: file.steps.length, staged: rebuilt.staged, prerequisites };
}

function invalidCommits(fault: string): HandoffError {
  return new HandoffError("invalid-bundle", `The handoff's file of commits ${fault}. Nothing was changed.`, {
    hint: "Ask for a new `git handoff export --with-changes`. A bundle file without its FILE.commits gives the patch alone.",
  });
}
