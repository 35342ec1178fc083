// The bundle's type for the library's users, who have no zod to infer it with. `contract.ts` keeps the two the same.
import type { StatementSection } from "../core/bundle/sections.ts";

/** One of the known values, or one that a later release has added. */
export type Open<Known extends string> = Known | (string & {});

/** Where an entry comes from. */
export interface Origin {
  /** Its place in the session. */
  seq?: number | undefined;
  at?: string | undefined;
  /** What `expandHandoff` takes. */
  ref?: string | undefined;
  /** The earlier handoff that it was inherited from. */
  from?: string | undefined;
  /** Set if it was first recorded in another clone: the name that its handoff gave. */
  author?: string | undefined;
}

export interface Statement extends Origin {
  text: string;
  by: Open<"user" | "agent" | "host">;
  via?:
    | Open<
        | "mid_turn"
        | "refusal"
        | "answer"
        | "approved_plan"
        | "proposed_plan"
        | "subagent"
        | "compaction"
        | "closing"
        | "revision"
      >
    | undefined;
  in_reply_to?: string | undefined;
  /** How many characters were cut out of `text`. */
  cut?: number | undefined;
}

export interface ChangedFile extends Origin {
  path: string;
  change: Open<"added" | "modified" | "deleted">;
  confirmed?: boolean | undefined;
  /** The last edit of the file by another session of the task, before this one. */
  earlier_edit?: { from: string; at?: string | undefined } | undefined;
}

export interface Command extends Origin {
  command: string;
  exit_code: number | null;
  by?: Open<"user" | "agent"> | undefined;
  ended?: Open<"refused" | "interrupted"> | undefined;
  description?: string | undefined;
  subagent?: boolean | undefined;
  /** The error lines of the last turn's last failure. */
  errors?: string | undefined;
}

/** From one prompt to the next. Its request is the user's statement that has the same `seq`. */
interface Turn {
  seq: number;
  calls?: number | undefined;
  /** The `seq` of the agent's last message in it. */
  closing?: number | undefined;
  unfinished?: boolean | undefined;
  planned?: boolean | undefined;
  edited?: string[] | undefined;
}

/** A call of the last turn that is not a command. */
interface Step {
  kind: Open<"edit" | "read" | "search" | "fetch" | "subagent" | "procedure">;
  name?: string | undefined;
  pattern?: string | undefined;
  path?: string | undefined;
  address?: string | undefined;
  lines?: string | undefined;
  symbols?: string[] | undefined;
  text?: string | undefined;
  ended?: Open<"failed" | "refused" | "unfinished"> | undefined;
  errors?: string | undefined;
  seq: number;
}

/** A call that changed something elsewhere, such as a push or a comment. */
interface OutwardAction extends Origin {
  call: string;
  address?: string | undefined;
  text?: string | undefined;
  ended?: Open<"failed" | "unfinished"> | undefined;
}

export interface TestRun extends Origin {
  command: string;
  /** The command without its pipes and redirects, where that differs. */
  check?: string | undefined;
  cwd: string;
  outcome: Open<"passed" | "failed" | "unknown">;
  exit_code: number | null;
  summary: string;
  evidence: Open<"history" | "observed">;
  /** The tree that an observed run checked. */
  fingerprint: string | null;
  edited_after: string[];
  more_edited?: number | undefined;
  followed_by?: string | undefined;
  tree_moved?: boolean | undefined;
}

export interface Source {
  provider: string;
  session_id: string;
  devspace_agent_id: string | null;
  via: Open<"files" | "app-server">;
  client_version: string | null;
  model: string | null;
  branch?: string | undefined;
  planning?: boolean | undefined;
  started_at: string | null;
  updated_at: string | null;
  /** Set if the task has come back to this session: the time of its last record before others took over. */
  handed_over_at?: string | undefined;
  parts: { name: string; extent: number; digest: string }[];
  stop: {
    reason: Open<"completed" | "usage_limit" | "rate_limit" | "context_limit" | "error" | "interrupted" | "unknown">;
    resets_at: string | null;
  };
}

export interface GitState {
  repository: string | null;
  head: string | null;
  branch: string | null;
  base: string | null;
  patch_id: string | null;
  /** The git tree id of the working tree. */
  fingerprint: string | null;
  dirty: {
    path: string;
    status: Open<"added" | "modified" | "deleted" | "untracked">;
    mode: string | null;
    blob: string | null;
  }[];
}

/** The work that a handoff carries as a patch. */
export interface Changes {
  base: string | null;
  patch_sha256: string;
  bytes: number;
  result_tree: string;
  left_out: { path: string; reason: Open<"secret" | "too-large" | "excluded" | "submodule" | "lfs"> }[];
  from?: string | undefined;
  /** Set if unpushed commits, or what was staged, travel beside the patch. */
  commits?: { digest: string; bytes: number; count: number; head: string | null } | undefined;
  /** Why the unpushed commits are only a part of the patch, with the commit and the file at fault. */
  commits_left_out?: { reason: string; id?: string | undefined; path?: string | undefined } | undefined;
  /** The same for what was staged. */
  staged_left_out?: Changes["commits_left_out"];
}

/** A handoff's data, with every default filled in. Its text is a stranger's: quote it wherever you show it. */
export interface Bundle extends Record<StatementSection, Statement[]> {
  format: 1;
  id: string;
  created_at: string;
  author: string | null;
  trigger: Open<"manual" | "commit" | "limit" | "compaction" | "session_end" | "close" | "absorbed" | "backfill">;
  task: {
    id: string;
    parent: string | null;
    state: Open<"open" | "done">;
    closed_at?: string | undefined;
    resolved?: { digest: string; at: string }[] | undefined;
  };
  source: Source | null;
  objective: Statement | null;
  plan: {
    text: string;
    status: Open<"pending" | "in_progress" | "completed" | "cancelled">;
    detail?: string | undefined;
    from?: string | undefined;
    author?: string | undefined;
  }[];
  last_message: Statement | null;
  files: ChangedFile[];
  commits: { id: string; subject: string; seq?: number | undefined }[];
  commands: Command[];
  tests: TestRun[];
  warnings: { code: string; text: string }[];
  turns?: Turn[] | undefined;
  steps?: Step[] | undefined;
  reads?: { path: string; lines?: string | undefined; subagent?: boolean | undefined; seq: number }[] | undefined;
  reports?: Statement[] | undefined;
  outward?: OutwardAction[] | undefined;
  workspace: { name: string; git: GitState | null; consistent: boolean; changes: Changes | null };
  completeness: {
    compactions: number;
    unreadable_records: number;
    redactions: number;
    omitted: Record<string, number>;
    omitted_earlier?: Record<string, number> | undefined;
    withheld: string[];
    notes: string[];
  };
}
