import type { Bundle } from "../../core/bundle.ts";
import type { Handoff } from "../../core/handoff.ts";
import { HOST_SECTIONS } from "../../core/summary/statements.ts";
import type { Entry } from "../../store/entry.ts";
import { findEntries, walkEntries } from "../../store/find.ts";
import { newestOf, selectByKey } from "../../store/newest.ts";
import { readOrSkip } from "../../store/read.ts";
import type { Store } from "../../store/store.ts";
import type { FiredCommit } from "./fired-commit.ts";

const MOST_SEARCHED = 100;

/** When the last handoff of a worktree was made; null if none is among the newest. */
export async function lastHandoffTime(store: Store, worktreeName: string): Promise<string | null> {
  let searched = 0;
  for await (const entry of walkEntries(store, { all: true })) {
    if (entry.local && (await readOrSkip(store, entry))?.bundle.workspace.name === worktreeName)
      return entry.created_at;
    if (++searched === MOST_SEARCHED) break;
  }
  return null;
}

/** The open handoff that readers would no longer be shown once this commit has one of its own. */
export async function displacedBy(
  store: Store,
  commit: FiredCommit,
): Promise<{ entry: Entry; handoff: Handoff } | null> {
  const newest = commit.branch === null ? null : await newestOf(store, selectByKey(store, { branch: commit.branch }));
  const entry = newest?.entry ?? (commit.parent ? (await findEntries(store, { commit: commit.parent })).at(-1) : null);
  const handoff = entry?.state === "open" ? await readOrSkip(store, entry) : null;
  if (!entry || !handoff) return null;
  // On a new branch, the handoff of the commit before belongs to this work only if it saw that work uncommitted.
  const sawWork = handoff.bundle.workspace.git?.dirty.some(({ path }) => commit.paths.includes(path));
  return newest || sawWork || (commit.branch === null && entry.branch === null) ? { entry, handoff } : null;
}

/** Made on purpose, or still carrying what such a handoff supplied. */
export function isDeliberate(bundle: Bundle): boolean {
  const statements = [bundle.objective, ...HOST_SECTIONS.flatMap((section) => bundle[section])];
  return (
    bundle.trigger === "manual" ||
    bundle.workspace.changes !== null ||
    statements.some((statement) => statement?.by === "host")
  );
}
