/**
 * What a reader reports about a session, in the order in which it happened on the live branch. Events hold known
 * fields only, uncut and unredacted: reasoning, system prompts and injected text have no event to travel in.
 */
export type SessionEvent = Origin & EventBody;

/** Where an event comes from. */
export interface Origin {
  /** ISO time. */
  at?: string | undefined;
  /** `<part index>:<record>`. It stays the same when the session grows. */
  ref?: string | undefined;
}

type EventBody =
  /** Facts about the session; a later value replaces an earlier one. `cwd` is where relative paths start from here on. */
  | { kind: "meta"; clientVersion?: string; model?: string; branch?: string; cwd?: string }
  /** A file or table that was read. A ref's part index counts these events from 0. `path` is never stored. */
  | { kind: "part"; name: string; extent: number; digest: string; path?: string }
  /**
   * The user's own words. One without `via` starts a turn. `inReplyTo` is the question that was answered, or the tool
   * call that was refused.
   */
  | { kind: "prompt"; text: string; via?: PromptChannel; inReplyTo?: string }
  /** A goal that the user set, which the agent then pursues without prompts. */
  | { kind: "goal"; text: string }
  /**
   * What the main agent said to the user. A subagent's messages and the agent's own error texts are not messages.
   * `text` is empty for a reply of which no words can be given.
   */
  | { kind: "message"; text: string }
  /** A question that the agent put through a tool, and that got no answer. */
  | { kind: "question"; text: string }
  /** A shell command. Its result is given here, or later in a `result` event with the same `id`, or never. */
  | {
      kind: "command";
      command: string;
      id?: string;
      cwd?: string;
      /** Where an earlier command left a shell that lives on. It counts unless the call names a `cwd`. */
      shellCwd?: string;
      /** What the agent said that the command is for. */
      description?: string;
      byUser?: boolean;
      bySubagent?: boolean;
      startedAt?: string;
      result?: CommandResult;
    }
  | { kind: "result"; id: string; result: CommandResult }
  /**
   * An edit that was applied, subagents' too. `confirmed` is false where the store keeps no tool results. `lines` are
   * those of the file afterwards, and `symbols` the functions and types that it added.
   */
  | { kind: "edit"; path: string; change: FileChange; confirmed?: boolean; lines?: LineRange; symbols?: string[] }
  /** An edit that was not applied. It has neither `error` nor `refused` if the records end before its result. */
  | { kind: "failed-edit"; path: string; error?: string; refused?: boolean }
  /** A file that a tool read; all of it, unless `lines` says otherwise. The fold finds what shell commands read. */
  | { kind: "read"; path: string; lines?: LineRange; bySubagent?: boolean }
  /** A search for text or for file names, in `path` or else everywhere. */
  | { kind: "search"; pattern: string; path?: string; bySubagent?: boolean }
  /**
   * A call to the web, a tracker, a forge or an MCP server. `outward` marks one that changes something there, and
   * `posted` is the agent's own text in it. `answer` is a stranger's text, and is never stored.
   */
  | {
      kind: "outside-call";
      tool: string;
      address?: string;
      outward?: boolean;
      posted?: string;
      answer?: string;
      failed?: boolean;
      /** The records end before its result, so it may or may not have taken effect. */
      unfinished?: boolean;
    }
  /** What a subagent told the main agent when it ended. `task` is its short description. `text` is empty if it never did. */
  | { kind: "report"; text: string; task?: string }
  /** A skill or slash command that the agent follows. `text` is its template, of which only step headings are kept. */
  | { kind: "procedure"; name: string; path?: string; text?: string }
  /** The agent may now only plan, or may edit again. */
  | { kind: "mode"; planning: boolean }
  /** The agent's whole todo list as it now stands. */
  | { kind: "plan"; steps: PlanStep[] }
  /** A plan in prose that the agent wrote. `isPrompt` marks one that the agent's program turned into a prompt. */
  | { kind: "proposal"; text: string; approved: boolean; isPrompt?: boolean }
  /** A reference that the agent recorded, such as the URL of a pull request. */
  | { kind: "artifact"; text: string }
  | { kind: "compaction" }
  /** What the agent's program put in the place of the history that it compacted. */
  | { kind: "compaction-summary"; text: string }
  /** The end of a model turn. A later prompt, message, edit or agent's command means that the session went on. */
  | { kind: "stop"; reason: StopReason; resetsAt?: string }
  /** A record that is torn, too long, or of a type that the reader has never heard of. */
  | { kind: "unreadable" }
  /** Something that a reader should know is missing, such as the base of a fork. It holds no session text. */
  | { kind: "note"; text: string };

export type EventOf<Kind extends SessionEvent["kind"]> = Extract<SessionEvent, { kind: Kind }>;
export type Emit = (event: SessionEvent) => void;

export interface CommandResult {
  /** Null unless the records show the number, or a plain success. */
  exitCode: number | null;
  /** Used to judge test runs and to find commits; only error lines are stored. Of a long output, keep at least the end. */
  output?: string | undefined;
  /** `refused`: it never started. `interrupted`: it started, and was stopped or timed out. */
  ended?: "refused" | "interrupted" | undefined;
  /** The process's end is not on record, as in the background. `output` is what it had printed so far. */
  unfinished?: true | undefined;
  /** The agent records a failure just as it does a success, so not even a clean report makes the run a pass. */
  mayHaveFailed?: true | undefined;
  /** What `output` lacks. `start`: some lines before the closing ones. `end`: the closing lines too. */
  cut?: "start" | "end" | undefined;
}

/** Counted from 1, both ends included. Without `end`, it goes on for as far as the tool reads. */
export interface LineRange {
  start: number;
  end?: number | undefined;
}

export interface PlanStep {
  text: string;
  /** A longer description, where the agent wrote one. */
  detail?: string | undefined;
  status: "pending" | "in_progress" | "completed" | "cancelled";
}

export type PromptChannel = "mid_turn" | "refusal" | "answer";
export type FileChange = "added" | "modified" | "deleted";
export type StopReason =
  "completed" | "usage_limit" | "rate_limit" | "context_limit" | "error" | "interrupted" | "unknown";

/** Where in a session something happened. */
export interface Position {
  seq: number;
  at: string | undefined;
  ref: string | undefined;
}
