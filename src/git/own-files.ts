import { join } from "node:path";
import type { Repository } from "./repository.ts";

/** All that the tool keeps in the `handoff` folder of the git folder that the worktrees share. */
export type OwnFile =
  // The scripts that git's hooks and the agents' hooks call, and what `init --remove` restores.
  | "run"
  | "agent"
  | "originals"
  | "added-settings.json"
  // Text from sessions, which `forget` has to search too.
  | "runs"
  | "briefs"
  // Where the briefs lie that an agent could not read in here.
  | "lent-briefs"
  // What one hook's process tells a later one.
  | "started-runs"
  | "calls"
  | "offers"
  | "seen"
  | "exporting"
  | "saving"
  | "publishing"
  | "hooks.log"
  // The latest rebases and amends, and which of them each fetch has seen.
  | "rewrites"
  // For each task, the other repositories whose settings limit its publishing.
  | "other-checkouts"
  // The sessions whose handoffs `forget --older-than` removed.
  | "expired-sessions"
  // A cache: which sessions of folders that are gone were this repository's.
  | "former-sessions.json"
  // The store's writers take turns, and each remote has a time of its last fetch.
  | "store.lock"
  | "remotes"
  // What was read of large stores that are not fetched whole. It holds text too.
  | "partial";

/** The same for what each worktree has to itself. */
type WorktreeFile = "queue" | "queue.lock" | "test-commands.json";

export type Clone = Pick<Repository, "commonDir">;

const FOLDER = "handoff";

export function ownPath({ commonDir }: Clone, name: OwnFile): string {
  return join(commonDir, FOLDER, name);
}

export function worktreePath({ gitDir }: Pick<Repository, "gitDir">, name: WorktreeFile): string {
  return join(gitDir, FOLDER, name);
}
