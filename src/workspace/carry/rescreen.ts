import { digestOf } from "../../base/digest.ts";
import { withoutCommits } from "../../core/bundle/handoff.ts";
import type { Changes } from "../../core/bundle/schema.ts";
import { patchedTree } from "../../git/diff.ts";
import { hasCommit } from "../../git/history.ts";
import { displayPath } from "../../git/raw-path.ts";
import type { Repository } from "../../git/repository.ts";
import { type Scratch, withScratch } from "../../git/scratch.ts";
import { diffTrees, emptyTree } from "../../git/trees.ts";
import type { CarriedKind } from "../../store/handoff-files.ts";
import { type CarriedCommits, carryCommits } from "./carry-commits.ts";
import { readCommitsFile } from "./commits-file.ts";
import { rebuildCommits } from "./rebuild-commits.ts";
import { type Rules, screenTrees } from "./screen.ts";

export interface CarriedWork {
  /** It may be empty, as when every file was left out. */
  patch: Buffer;
  commits?: Buffer | undefined;
  changes: Changes;
}

export interface ScreenedWork extends CarriedWork {
  /** The files that each shows. */
  paths: Record<CarriedKind, string[]>;
}

/**
 * Stored work as an export would make it under these rules: the same bytes, unless something has to stay behind.
 * Null if its patch cannot be applied here, because then its files cannot be examined.
 */
export function rescreenWork(repository: Repository, work: CarriedWork, rules: Rules): Promise<ScreenedWork | null> {
  const { commits: _, ...changes } = work.changes;
  const from = changes.base ?? emptyTree(repository);
  return withScratch(repository, async (scratch) => {
    if (changes.base && !(await hasCommit(scratch, changes.base))) return null;
    const applied = await patchedTree(scratch, from, work.patch);
    if ("refusal" in applied) return null;
    // Only the bytes that were screened go on: `git apply` passes over any other text in a patch.
    const shown = await diffTrees(scratch, from, applied.tree);
    const { patch, paths, leftOut } = await screenTrees(scratch, [from, applied.tree], shown, rules);
    const result = patch.equals(work.patch) ? applied : await patchedTree(scratch, from, patch);
    if ("refusal" in result) return null;
    const added = [...leftOut].map(([path, reason]) => ({ path: displayPath(path), reason }));
    const left_out = [...changes.left_out, ...added];
    const commits = await rescreenCommits(scratch, work, new Set(left_out.map(({ path }) => path)), rules);
    return {
      patch,
      commits: commits?.file,
      paths: { patch: paths.map(displayPath), commits: commits?.paths ?? [] },
      changes: {
        ...(commits ? changes : withoutCommits(work.changes, "unsound")),
        patch_sha256: digestOf(patch),
        bytes: patch.length,
        result_tree: result.tree,
        left_out,
        ...commits?.described,
      },
    };
  });
}

/** Null if there are none, or they cannot be examined. */
async function rescreenCommits(
  scratch: Scratch,
  { commits: bytes, changes }: CarriedWork,
  leftOut: ReadonlySet<string>,
  rules: Rules,
): Promise<CarriedCommits | null> {
  if (!changes.commits) return null;
  const { head } = changes.commits;
  const file = bytes && readCommitsFile(scratch, bytes);
  const rebuilt = file && (await rebuildCommits(scratch, file, head));
  if (!rebuilt || "fault" in rebuilt) return null;
  const commits = file.steps.map(({ commit }) => commit);
  return carryCommits(scratch, { head, commits, staged: rebuilt.staged, leftOut }, rules);
}
