import type { Bundle } from "../../core/bundle/schema.ts";
import type { LoggedCommit } from "../../git/blame.ts";
import type { Entry } from "../../store/entry.ts";

/** How a handoff is known to belong to a commit, the surest first. */
export const BASES = [
  "commit",
  "rewrite",
  "tree",
  "patch-id",
  "content",
  "made-commit",
  "author-date",
  "merged",
  "same-work",
  "time",
  "session",
] as const;
export type Basis = (typeof BASES)[number];

/** What one commit did to the file. Uncommitted lines are a commit that is made now, and has no id. */
export interface Change {
  commit: LoggedCommit;
  names: readonly string[];
  blob: string | null;
}

export const UNCOMMITTED = "";

/** A handoff that belongs to a change. Whether its session edited the file for it is another question. */
export interface Link {
  /** Null for a session that was read just now. */
  entry: Entry | null;
  bundle: Bundle;
  basis: Basis;
  /** The commit stands for all the work of the handoff's branch. */
  isSquashed?: boolean;
  /** That is known only because its message lists the branch's commits. */
  isByMessage?: boolean;
}

export const MATCHES = ["only", "possible", "task"] as const;
export const CHECK_STATES = ["passed", "unverified", "stale", "failed", "unknown", "none"] as const;

/** A request during which the file was edited, or a task of which no more is known. */
export interface Cause {
  /** Null for a session of this machine that has no such handoff. */
  id: string | null;
  title: string;
  request: string | null;
  basis: Basis;
  /** `possible`: the records leave room for another request. `task`: they do not tell requests apart. */
  match: (typeof MATCHES)[number];
  /** What the user said while the agent worked on it. */
  added: string[];
  closing_message: string | null;
  at: string | null;
  /** The name that another clone gave. Null for what was recorded in this one. */
  author: string | null;
  provider: string | null;
  session_id: string | null;
}

export interface Check {
  state: (typeof CHECK_STATES)[number];
  command: string | null;
  /** Set if it ran in another clone. */
  author: string | null;
}

export interface Range {
  start: number;
  end: number;
  /** Null for uncommitted lines. */
  commit: string | null;
  subject: string | null;
  /** The file's name in that commit. */
  path: string;
  /** Oldest first. */
  handoffs: Cause[];
  /** Null if no handoff belongs to the commit. */
  check: Check | null;
  /** Why there is no answer, or no single one. */
  note: string | null;
}

export interface Explanation {
  ranges: Range[];
  /** True if some commits were not looked up. */
  truncated: boolean;
  notices: string[];
}
