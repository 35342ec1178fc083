import type { HostSection, Section } from "../core/bundle/sections.ts";

/** Where a call runs. Every function takes these. */
export interface ContextOptions {
  /** A folder of the repository. Default: the process's own. */
  cwd?: string | undefined;
  /** In place of `process.env`, for git too. Its `HOME` is where sessions and settings are looked for. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
}

export interface FetchOptions extends ContextOptions {
  /** The name of the remote that holds the handoffs. */
  remote?: string | undefined;
}

export interface ReadOptions extends FetchOptions {
  /** False uses only what is in this clone. Otherwise a read fetches when its answer may depend on that. */
  fetch?: boolean | undefined;
}

export interface HandoffOptions extends ReadOptions {
  /** A bundle file, a branch, the start of an id, or a revision. Default: the current branch's newest handoff. */
  handoff?: string | undefined;
}

export interface ExplainOptions extends ReadOptions {
  /** A file of the working tree, relative to `cwd`. */
  file: string;
  /** From 1. Default: the whole file. */
  line?: number | undefined;
  /** The last line of a range. */
  endLine?: number | undefined;
}

export interface ListSessionsOptions extends ContextOptions {
  /** An agent, such as `codex` or `claude`. */
  provider?: string | undefined;
  /** Default: 20. */
  limit?: number | undefined;
}

/** What the caller adds to a handoff. All of it is labelled `by: host`. */
export interface Statements extends Partial<Record<HostSection, readonly string[] | undefined>> {
  objective?: string | undefined;
}

export interface ExportOptions extends FetchOptions {
  provider?: string | undefined;
  /** A session's id, or its start. False reads no session. Default: the caller's own, else this worktree's newest. */
  session?: string | false | undefined;
  /** In place of `session`. */
  devspaceAgentId?: string | undefined;
  statements?: Statements | undefined;
  /** Build the handoff, and store nothing. */
  dryRun?: boolean | undefined;
  /** Write this file instead of storing. */
  output?: string | undefined;
  /** From 4096 to 1048576. Default: 32768. */
  maxBytes?: number | undefined;
  /** Sections of the bundle to leave out, in the task's later handoffs too. */
  omit?: readonly Section[] | undefined;
  /** The handoff that this one continues. */
  parent?: string | undefined;
  newTask?: boolean | undefined;
  /** Mark the task as done. */
  close?: boolean | undefined;
  /** Words of inherited next actions, blockers, questions or constraints that no longer apply. */
  resolve?: readonly string[] | undefined;
  /** Carry unpushed commits and uncommitted changes. */
  withChanges?: boolean | undefined;
}

export interface ExportAllOptions
  extends ReadOptions,
    Pick<ExportOptions, "provider" | "dryRun" | "maxBytes" | "omit"> {
  /** An age such as `30d`: only sessions that were active since, and those that they resumed. */
  since?: string | undefined;
}

/** Every condition that is given has to hold. */
export interface Filter {
  /** Each task's earlier handoffs too. */
  all?: boolean | undefined;
  branch?: string | undefined;
  task?: string | undefined;
  /** Text that the handoff holds, in any letter case. */
  grep?: string | undefined;
  /** A file or folder that its work changed. */
  path?: string | undefined;
  /** How its task stands now. `merged` takes a clone. */
  state?: "open" | "done" | "merged" | undefined;
  /** The greatest age, such as `7d`. */
  since?: string | undefined;
  /** Default: 20. */
  limit?: number | undefined;
}

export interface ListOptions extends ReadOptions, Filter {
  /** Commits, such as `main..HEAD`. */
  range?: string | undefined;
}

export interface SearchOptions extends ReadOptions, Pick<Filter, "path" | "since"> {
  /** Words, all of which have to be found. */
  query: string;
  /** Default: 10. */
  limit?: number | undefined;
}

export interface Rendering {
  /** Default: `continue`, the brief. */
  view?: "continue" | "review" | "transcript" | undefined;
  /** `md` is a view, `yaml` and `json` are the bundle as stored, and `html` is the review as one page. */
  format?: "md" | "yaml" | "json" | "html" | undefined;
  /** The budget of a Markdown view. Default: 16384. */
  maxBytes?: number | undefined;
}

interface PullOptions {
  /** In place of `handoff`: the number or URL of a pull request. Its unresolved review comments are added. */
  pr?: number | string | undefined;
}

export interface ShowOptions extends HandoffOptions, PullOptions, Rendering {}

export interface ExpandOptions extends HandoffOptions {
  /** The `ref` of an entry of the bundle. */
  ref: string;
}

export interface ResumeOptions extends HandoffOptions, PullOptions {
  /** With or without `session`, takes over a session of this agent that need not have been exported. */
  provider?: string | undefined;
  session?: string | undefined;
  /** Restore the work that the handoff carries. */
  apply?: boolean | undefined;
  /** Go on although another agent is still working in this worktree. */
  force?: boolean | undefined;
  /** The user's next instruction, which goes on top of the brief. */
  then?: string | undefined;
}

export interface PushOptions extends FetchOptions {
  /** Default: for each task on this branch, the newest handoff made in this clone. An empty list is refused. */
  ids?: readonly string[] | undefined;
  dryRun?: boolean | undefined;
  /** Agree to `publish.recipients` as it stands. Without it, a key that the user has not confirmed stops the push. */
  confirmRecipients?: boolean | undefined;
}

/** Give exactly one of `ids`, `task`, `session`, `grep` and `olderThan`. */
export interface ForgetOptions extends FetchOptions {
  ids?: readonly string[] | undefined;
  task?: string | undefined;
  session?: string | undefined;
  grep?: string | undefined;
  /** An age, such as `90d`. */
  olderThan?: string | undefined;
  /** Remove them from the remote too. */
  push?: boolean | undefined;
}

export interface RemoteOptions extends ContextOptions {
  /** What `git clone` would take. */
  url: string;
  /** Sent to that host alone, and only if it asks. Default: `GIT_HANDOFF_TOKEN`, else the forge's usual token. */
  token?: string | undefined;
  /** The store's ref there. Default: `refs/handoff/store`, unless the user's settings name another. */
  ref?: string | undefined;
  /** Default: 256 MiB. */
  maxDownloadBytes?: number | undefined;
  /** For the whole call. Default: 60000. */
  timeoutMs?: number | undefined;
}

export interface ListRemoteOptions extends RemoteOptions, Filter {}

export interface ShowRemoteOptions extends RemoteOptions, Rendering {
  /** A branch, or the start of a handoff's or a commit's id. Default: the newest handoff of the only open task. */
  handoff?: string | undefined;
}
