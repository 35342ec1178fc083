import type { Bundle, Changes, TestRun } from "./bundle.ts";

export interface Result {
  /** For a person: what was chosen or skipped, and what may be out of date. */
  notices: string[];
}

export interface SessionList extends Result {
  /** Newest first. */
  sessions: {
    provider: string;
    session_id: string;
    cwd: string | null;
    title: string | null;
    updated_at: string;
    resume_command: string | null;
    /** `stopped`: interrupted, killed or ended by an error. `unknown`: it cannot be read, or not quickly. */
    state: "running" | "finished" | "limit" | "stopped" | "unknown";
    /** When the limit resets, if the agent said so. */
    resets_at: string | null;
  }[];
  /** For each pair of live sessions in one worktree, the files that both have changed. */
  overlaps: { sessions: { provider: string; session_id: string }[]; paths: string[] }[];
  /** The agents' stores that could not be read. */
  problems: { provider: string; path: string; message: string }[];
  truncated: boolean;
}

export interface Exported extends Result {
  /** `unchanged`: an earlier handoff says the same, and is returned. `preview`: a dry run, or no repository. */
  outcome: "stored" | "unchanged" | "written" | "preview";
  bundle: Bundle;
  /** The bundle as it is stored. */
  yaml: string;
}

export interface SearchResults extends Result {
  /** The best first. */
  results: {
    kind: "handoff" | "session";
    id: string;
    title: string;
    at: string;
    /** One line, with the words in «marks». */
    snippet: string;
    provider: string | null;
    /** What to run to read it. */
    command: string;
  }[];
  truncated: boolean;
}

export interface ExportedAll extends Result {
  /** Oldest first. In a dry run, `id` and `task` are null. */
  handoffs: {
    id: string | null;
    task: string | null;
    provider: string;
    session_id: string;
    created_at: string;
    title: string;
    /** Those that the session made, as far as this clone has them. */
    commits: string[];
  }[];
  /** How many sessions were passed over, by the reason. */
  skipped: { exported: number; forgotten: number; running: number; empty: number };
  /** What could not be read. `session_id` is null where not even that could. */
  problems: { provider: string; session_id: string | null; path: string; message: string }[];
  truncated: boolean;
}

export interface HandoffList extends Result {
  /** Newest first. */
  handoffs: {
    id: string;
    task: string;
    state: string;
    created_at: string;
    branch: string | null;
    head: string | null;
    provider: string | null;
    title: string;
    published: boolean;
    /** The commit of the default branch with which all of the task's work was there. */
    merged_in: string | null;
    /** Set for a past session that was only kept, which the state "open" does not select. */
    past?: true;
    /** Absent if it has none. */
    signature?: Status["signature"];
  }[];
  truncated: boolean;
}

export interface Closed extends Result {
  /** `unchanged`: the task was done already. */
  outcome: "closed" | "unchanged";
  /** The handoff that marks the task as done. */
  id: string;
  task: string;
  branch: string | null;
  title: string;
}

/** A pull request, with what its reviewers still ask for. */
export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  head: { repository: string | null; branch: string; commit: string };
  /** The newest handoff of each of its other tasks. */
  other_handoffs: { id: string; title: string }[];
  /** Those that are not resolved: first on the whole change, then by file and line. */
  threads: {
    path: string | null;
    line: number | null;
    /** `old`: a line that the change removes. */
    side: "new" | "old";
    /** The commit that `line` counts in, if that is not the head. */
    commit: string | null;
    comments: { author: string | null; untrusted_text: string }[];
  }[];
  /** True if the forge has more comments than were read. */
  truncated: boolean;
}

export interface Shown extends Result {
  bundle: Bundle;
  /** In the view and the format that were asked for. */
  text: string;
  /** Only with `pr`. */
  pull_request?: PullRequest;
}

export interface Expansion extends Result {
  entries: (
    | { kind: "message"; by: "user" | "agent"; text: string }
    | { kind: "command"; command: string; exit_code: number | null; output: string | null }
    | { kind: "edit"; path: string; change: string }
  )[];
}

export interface Explanation extends Result {
  /** In the order of the lines. */
  ranges: {
    start: number;
    end: number;
    /** Null for uncommitted lines. */
    commit: string | null;
    subject: string | null;
    /** The file's name in that commit. */
    path: string;
    /** One for each request during which the file was edited for that commit, oldest first. */
    handoffs: {
      /** Null for a session of this machine that has no handoff for it. */
      id: string | null;
      title: string;
      /** The user's words. Null if only the task is known. */
      request: string | null;
      /** How it is known to belong to the commit, such as `commit`, `rewrite` or `patch-id`. */
      basis: string;
      /** `possible`: the records leave room for another request. `task`: they do not tell requests apart. */
      match: "only" | "possible" | "task";
      /** What the user said while the agent worked. */
      added: string[];
      closing_message: string | null;
      at: string | null;
      /** The name that another clone gave. Null for what was recorded in this one. */
      author: string | null;
      provider: string | null;
      session_id: string | null;
    }[];
    /** Only `passed` is proven for the commit's tree. Null if no handoff belongs to the commit. */
    check: {
      state: "passed" | "unverified" | "stale" | "failed" | "unknown" | "none";
      command: string | null;
      author: string | null;
    } | null;
    /** Why there is no answer, or no single one. */
    note: string | null;
  }[];
  /** True if some commits were not looked up. */
  truncated: boolean;
}

/** How a workspace stands to a handoff. */
export interface Status {
  id: string;
  /** `fresh`: the working tree is the one that was handed off, whatever HEAD is. */
  state: "fresh" | "stale" | "unavailable";
  /** Why it is `unavailable`. */
  reason: string | null;
  head: {
    relation: "same" | "ahead" | "behind" | "diverged" | "missing";
    ahead: number;
    behind: number;
    here: { commit: string | null; branch: string | null };
    handoff: { commit: string | null; branch: string | null };
  } | null;
  changed_paths: string[];
  possibly_changed_paths: string[];
  /** Why more may differ than `changed_paths` names. */
  paths_incomplete: "head-missing" | "list-cut" | null;
  only_untracked: boolean;
  /** Oldest first. Only a `current` result holds for the tree as it is now. */
  tests: (TestRun & { validity: "current" | "stale" | "unverified" })[];
  /** The failures that stand, in the handoff or recorded here since. Absent if there is none. */
  failures?: Status["tests"] | undefined;
  /** How many more checks are failing, for whose runs the handoff had no room. Absent if there is none. */
  unlisted_failures?: number | undefined;
  /** Checks that were recorded here since the handoff, for the tree as it is now. */
  later_runs: Pick<TestRun, "command" | "cwd" | "outcome" | "summary">[];
  /** Agents that are at work in this worktree. */
  writers: { provider: string; session_id: string; evidence: string }[];
  superseded_by: string[];
  /** By git's `gpg.ssh.allowedSignersFile`. `signer` is set if it is `good`; `reason`, if `unknown-key` or `bad`. */
  signature: { state: "none" | "good" | "unknown-key" | "bad"; signer: string | null; reason?: string | undefined };
}

export interface Checked extends Result {
  bundle: Bundle;
  status: Status;
}

export interface Resumed extends Checked {
  /** The prompt for the next agent. A session that reads it continues the handoff's task. */
  brief: string;
  /** Null unless work was to be restored. */
  applied: {
    state: "applied" | "already-applied" | "nothing-carried";
    /** The branch that is checked out now. */
    branch: string | null;
    /** The files that were written or removed. */
    paths: string[];
    left_out: Changes["left_out"];
    /** Whether the working tree is now the one that was handed off. */
    identical: boolean;
  } | null;
  /** Only with `pr`. */
  pull_request?: PullRequest;
}

export interface Pushed extends Result {
  remote: string;
  /** In a dry run, those that would be. */
  pushed: { id: string; task: string; branch: string | null; title: string }[];
  already_published: Pushed["pushed"];
}

export interface Key extends Result {
  /** The public key. */
  recipient: string;
  /** Where the secret key is; null if `GIT_HANDOFF_IDENTITY` holds it. */
  file: string | null;
  created: boolean;
}

export interface Fetched extends Result {
  remote: string;
  /** How many handoffs the remote has gained and lost since the last fetch. */
  received: number;
  removed: number;
}

export interface Forgotten extends Result {
  forgotten: string[];
  /** Remotes that still hold some of them. */
  still_on: string[];
  /** Handoffs that stay, and repeat some of their text. */
  same_text: string[];
}
