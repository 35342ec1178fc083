import type { Bundle } from "../../core/bundle/schema.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import type { Contribution } from "../../core/checks/standing.ts";
import type { HandoffLocation } from "../command-hint.ts";

/** All that a review shows: the handoffs of a branch, and what git and the store add to them. */
export interface Review {
  /** The handoff that was chosen, and that a reader would take over. */
  bundle: Bundle;
  /** That one and the newest handoff of each other session behind the work, oldest first. */
  sessions: Session[];
  /** How many more sessions there are, past a limit on reading or unreadable. */
  unread: number;
  /** True if this clone could not fetch all that may belong to the work, so that `unread` may be too low. */
  isPartial?: boolean;
  /** How many checks are failing by the handoffs as they are stored. Set once any of their text has been masked. */
  failing?: number;
  /** From the base to the target, oldest first. */
  commits: Commit[];
  location?: HandoffLocation;
  target: ReviewTarget;
  /** Null if the commits are not at hand. */
  diff: Diff | null;
  /** The task's handoffs that are known here, oldest first. */
  chain: ChainLink[];
  /** The command that continues the work; null if a reader cannot get at the handoff. */
  takeOver: string | null;
  /** The commands that must have passed on the target's tree. */
  required: RequiredCheck[];
  /** Of the sessions' handoffs. Without the reasons, which name files of this machine. */
  signatures?: ({ id: string; fingerprint?: string | null } & Omit<Signature, "reason">)[];
  requireSigned?: boolean | undefined;
}

export interface Session extends Contribution {
  title: string;
}

export interface Commit {
  id: string;
  subject: string;
  /** In milliseconds, and a whole second. A rebase keeps it. */
  authoredAt: number;
  /** None for a merge. */
  paths: string[];
}

/** What is under review. */
export interface ReviewTarget {
  commit: string | null;
  tree: string | null;
  /** How many uncommitted files lie on top of `commit`. */
  uncommitted: number;
}

export interface Diff {
  /** Null before the first commit. */
  base: string | null;
  files: DiffFile[];
}

export interface DiffFile {
  path: string;
  from: string | null;
  /** Null for a binary file, and for uncommitted work that stayed on another machine. */
  lines: { added: number; removed: number } | null;
  uncommitted: boolean;
}

export interface ChainLink {
  id: string;
  created_at: string;
  provider: string | null;
  head: string | null;
  state: string;
}

export interface RequiredCheck {
  command: string;
  state: "met" | "not-run" | "failed" | "unknown" | "stale" | "unverified";
}
