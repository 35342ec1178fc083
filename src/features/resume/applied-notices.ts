import { oneLine, plural, shortHash, shortId } from "../../base/text.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle, Changes } from "../../core/bundle/schema.ts";
import { isAncestor } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/trees.ts";
import { describeFlattening } from "../../views/left-out.ts";
import type { HeadMove } from "../../workspace/carry/head-move.ts";
import { listPaths } from "../../workspace/carry/refusal.ts";
import type { Restored } from "../../workspace/carry/restore.ts";
import type { HashedWorktree } from "../../workspace/fingerprint.ts";
import type { Applied } from "./apply.ts";

export type Arrival = Restored & { move: HeadMove };

export function describeApplied(
  applied: Omit<Applied, "notices">,
  { move, replaced }: Arrival,
  bundle: Bundle,
): string[] {
  const { from, to, keptAs } = move;
  const { changes } = bundle.workspace;
  const lines: string[] = [];
  if (applied.switched) lines.push(`Switched to ${to.branch ? `branch ${to.branch}` : "a detached HEAD"}.`);
  else if (to.commit && to.commit !== from.commit) {
    lines.push(`${keptAs ? "Moved" : "Fast-forwarded"} ${to.branch ?? "HEAD"} to ${shortHash(to.commit)}.`);
  }
  if (keptAs)
    lines.push(`The commits that were handed over from here have been rewritten. The old ones are kept as ${keptAs}.`);
  if (replaced.length > 0)
    lines.push(`Replaced local changes that a handoff of this task holds: ${listPaths(replaced)}.`);
  if (applied.state === "already-applied") lines.push("The handoff's work is here already.");
  if (applied.paths.length > 0) {
    lines.push(
      `Restored ${plural(applied.paths.length, "file")}${applied.identical ? ": the tree is identical to the handoff's" : ""}.`,
    );
  }
  // The fingerprint does not see edits in a submodule, so the trees can be identical without them.
  for (const { path, reason } of applied.left_out) {
    lines.push(`The sender left out ${oneLine(path, 200)} (${oneLine(reason, 20)}).`);
  }
  if (applied.identical) return lines;
  if (!changes && (applied.state === "nothing-carried" || uncommittedCount(bundle) > 0)) {
    lines.push(
      "The handoff does not carry its uncommitted work. The sender can add it with `git handoff export --with-changes`.",
    );
  }
  if (changes?.from)
    lines.push(`The work is as of the earlier handoff ${shortId(changes.from)}; later edits did not travel.`);
  return lines;
}

/** Why files that have just been restored count as changed. */
export function describeMisread({ uncommitted }: Arrival, { changes }: HashedWorktree): string[] {
  const found = new Map(changes.map(({ path, after }) => [path, after]));
  const misread = uncommitted.filter(({ path, after }) => after && !sameVersion(found.get(path) ?? null, after));
  if (misread.length === 0) return [];
  return [
    `The handoff will count as stale, because git reads these differently here: ${listPaths(misread.map(({ path }) => path))}. Look for a filter, a line-end attribute or an assume-unchanged mark in this clone, or for names that differ only in case.`,
  ];
}

/** Whether the sender's unpushed commits are here as commits, and if not, why. */
export async function describeCommits(
  repository: Repository,
  changes: Changes,
  { to, tip }: HeadMove,
  hasFile: boolean,
): Promise<string[]> {
  const { head, count = 0 } = changes.commits ?? {};
  const lines = describeFlattening(changes);
  if (changes.commits && !hasFile)
    return [...lines, "The handoff's file of commits is missing, so only its patch was used."];
  if (!head || count === 0) return lines;
  const commits = plural(count, "unpushed commit");
  if (to.commit && (await isAncestor(repository, head, to.commit))) {
    return tip === to.commit ? lines : [...lines, `The branch has the sender's ${commits}.`];
  }
  return [
    ...lines,
    `The sender's ${commits} came as uncommitted changes. Commits arrive as such only on the handoff's own branch, if that has none of its own, and their parents can be fetched.`,
  ];
}
