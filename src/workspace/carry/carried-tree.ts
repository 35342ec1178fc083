import { digestOf } from "../../base/digest.ts";
import { HandoffError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Changes } from "../../core/bundle/schema.ts";
import { patchedTree } from "../../git/diff.ts";
import { displayPath } from "../../git/raw-path.ts";
import type { Scratch } from "../../git/scratch.ts";
import { diffTrees, emptyTree, touchesSubmodule, treeWithVersions } from "../../git/trees.ts";

export function requireMatchingPatch(changes: Changes, patch: Buffer | null): Buffer {
  if (patch === null) throw invalidPatch("is missing");
  if (digestOf(patch) !== changes.patch_sha256) throw invalidPatch("is not the one that its bundle describes");
  return patch;
}

/** Rebuilds the sender's tree in the scratch area, and checks it against the bundle. The base must be in this clone. */
export async function carriedTree(scratch: Scratch, changes: Changes, patch: Buffer): Promise<string> {
  const base = changes.base ?? emptyTree(scratch);
  const result = await patchedTree(scratch, base, patch);
  if ("refusal" in result) throw invalidPatch(`was refused by git (${oneLine(result.refusal, 300)})`);
  if (result.tree !== changes.result_tree) throw invalidPatch("does not give the tree that its bundle describes");
  if ((await diffTrees(scratch, base, result.tree)).some(touchesSubmodule)) throw invalidPatch("changes a submodule");
  return result.tree;
}

/**
 * A carried tree with what `head` has of the files that were left out. If not all of those are named, any file that the
 * patch does not change may be one.
 */
export async function carriedOnto(
  scratch: Scratch,
  head: string,
  tree: string,
  { base, left_out }: Changes,
  areAllNamed = true,
): Promise<string> {
  if (areAllNamed && left_out.length === 0) return tree;
  const patched = areAllNamed ? [] : await diffTrees(scratch, base ?? emptyTree(scratch), tree);
  const listed = new Set(areAllNamed ? left_out.map(({ path }) => path) : patched.map(({ path }) => displayPath(path)));
  const undone = (await diffTrees(scratch, head, tree)).filter(
    ({ path }) => listed.has(displayPath(path)) === areAllNamed,
  );
  return treeWithVersions(
    scratch,
    tree,
    undone.map(({ path, before }) => [path, before]),
  );
}

function invalidPatch(fault: string): HandoffError {
  return new HandoffError("invalid-bundle", `The handoff's patch ${fault}. Nothing was changed.`, {
    hint: "A bundle file needs its FILE.patch beside it, byte for byte. Otherwise, ask for a new `git handoff export --with-changes`.",
  });
}
