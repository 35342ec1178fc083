import * as z from "zod/mini";
import { FORMAT, ID, OBJECT_ID } from "./handoff.ts";
import { fieldsFor, SECTION_NAMES, sectionsHolding } from "./sections.ts";

/** Readers accept values that a later release adds, so the known ones guide writers and do not validate. */
function openEnum<const Known extends string>(...known: Known[]) {
  const schema = z.string().check(z.meta({ examples: known }));
  return schema as z.ZodMiniType<Known | (string & {}), string>;
}

const listOf = <Item extends z.ZodMiniType>(item: Item) => z._default(z.array(item), () => []);
const orNull = <Value extends z.ZodMiniType>(value: Value) => z._default(z.nullable(value), null);

const Text = z.string();
const Count = z.int().check(z.nonnegative());

const Id = z.string().check(z.regex(ID));
const ObjectId = z.string().check(z.regex(OBJECT_ID));
// A time becomes a path in the store, so its shape is strict too.
const Time = z.iso.datetime({ offset: true });

const origin = {
  seq: z.optional(Count),
  at: z.optional(Time),
  ref: z.optional(Text),
  from: z.optional(Id),
  /** Set if the entry was first recorded in another clone: the name that its handoff gave. */
  author: z.optional(Text),
};

const Statement = z.object({
  text: Text,
  by: openEnum("user", "agent", "host"),
  via: z.optional(
    openEnum(
      "mid_turn",
      "refusal",
      "answer",
      "approved_plan",
      "proposed_plan",
      "subagent",
      "compaction",
      "closing",
      "revision",
    ),
  ),
  in_reply_to: z.optional(Text),
  /** How many characters were cut out of `text`. */
  cut: z.optional(Count),
  ...origin,
});

const ChangedFile = z.object({
  path: Text,
  change: openEnum("added", "modified", "deleted"),
  confirmed: z.optional(z.boolean()),
  /** The last edit of the file by another session of the task, before this one. */
  earlier_edit: z.optional(z.object({ from: Id, at: z.optional(Time) })),
  ...origin,
});

const Command = z.object({
  command: Text,
  exit_code: orNull(z.int()),
  by: z.optional(openEnum("user", "agent")),
  ended: z.optional(openEnum("refused", "interrupted")),
  /** What the agent said that the command is for. */
  description: z.optional(Text),
  subagent: z.optional(z.boolean()),
  /** The error lines of the last turn's last failure, less those in its test run's `summary`. */
  errors: z.optional(Text),
  ...origin,
});

/** From one prompt to the next. Its request is the user's statement that has the same `seq`. */
const Turn = z.object({
  seq: Count,
  /** How many tool calls the agent made. */
  calls: z.optional(Count),
  /** The `seq` of the agent's last message in it. */
  closing: z.optional(Count),
  /** True if the agent said nothing, or made calls after that message. */
  unfinished: z.optional(z.boolean()),
  /** True if the todo list was written in it. */
  planned: z.optional(z.boolean()),
  /** The latest last. */
  edited: z.optional(z.array(Text)),
});

/** A call of the last turn that is not a command. A search that a command made has that command's `seq`. */
const Step = z.object({
  kind: openEnum("edit", "read", "search", "fetch", "subagent", "procedure"),
  /** The tool that fetched, the task of a subagent that never reported, or the skill or slash command. */
  name: z.optional(Text),
  pattern: z.optional(Text),
  /** Missing if it lies outside the repository. */
  path: z.optional(Text),
  address: z.optional(Text),
  /** Such as `8-15,40,90-`. */
  lines: z.optional(Text),
  /** The functions and types that an edit added. */
  symbols: z.optional(z.array(Text)),
  /** A procedure's step headings. */
  text: z.optional(Text),
  ended: z.optional(openEnum("failed", "refused", "unfinished")),
  errors: z.optional(Text),
  seq: Count,
});

/** A file that the agent has seen: all of it, unless `lines` says otherwise. `seq` is that of the last read. */
const Read = z.object({ path: Text, lines: z.optional(Text), subagent: z.optional(z.boolean()), seq: Count });

/** A call that changes something outside this machine, and so must not be made twice. */
const OutwardAction = z.object({
  call: Text,
  address: z.optional(Text),
  /** What the agent posted. */
  text: z.optional(Text),
  ended: z.optional(openEnum("failed", "unfinished")),
  ...origin,
});

const TestRun = z.object({
  command: Text,
  /** The command without its pipes and redirects, where that differs. Runs that share it are runs of one check. */
  check: z.optional(Text),
  cwd: z._default(Text, "."),
  outcome: openEnum("passed", "failed", "unknown"),
  exit_code: orNull(z.int()),
  summary: z._default(Text, ""),
  evidence: openEnum("history", "observed"),
  fingerprint: orNull(ObjectId),
  edited_after: listOf(Text),
  /** How many paths were cut from `edited_after`. */
  more_edited: z.optional(Count),
  /** A later command that may have changed files which it does not name, such as a formatter. */
  followed_by: z.optional(Text),
  /** True for an observed run during which the tree changed: it validates no tree. */
  tree_moved: z.optional(z.boolean()),
  ...origin,
});

const Source = z.object({
  provider: Text,
  session_id: Text,
  devspace_agent_id: orNull(Text),
  via: z._default(openEnum("files", "app-server"), "files"),
  client_version: orNull(Text),
  model: orNull(Text),
  /** The last branch that the session itself recorded. */
  branch: z.optional(Text),
  /** True if the agent was left in plan mode, in which it may not edit. */
  planning: z.optional(z.boolean()),
  started_at: orNull(Time),
  updated_at: orNull(Time),
  /** Set if the task has come back to this session: the time of its last record before others took over. */
  handed_over_at: z.optional(Time),
  parts: listOf(z.object({ name: Text, extent: Count, digest: Text })),
  stop: z.object({
    reason: openEnum("completed", "usage_limit", "rate_limit", "context_limit", "error", "interrupted", "unknown"),
    resets_at: orNull(Time),
  }),
});

const DirtyPath = z.object({
  path: Text,
  status: openEnum("added", "modified", "deleted", "untracked"),
  mode: orNull(z.string().check(z.regex(/^[0-7]{6}$/))),
  blob: orNull(ObjectId),
});

const GitState = z.object({
  repository: orNull(Text),
  head: orNull(ObjectId),
  branch: orNull(Text),
  base: orNull(ObjectId),
  patch_id: orNull(ObjectId),
  fingerprint: orNull(ObjectId),
  dirty: listOf(DirtyPath),
});

const Sha256 = z.string().check(z.regex(/^[0-9a-f]{64}$/));

const FILE_REASONS = ["secret", "too-large", "excluded", "submodule", "lfs"] as const;

/** With the commit and the file that were at fault, if one was. */
const Obstacle = z.object({
  reason: openEnum(...FILE_REASONS, "message", "author", "omit", "too-many", "unmerged", "rewritten", "unsound"),
  id: z.optional(ObjectId),
  path: z.optional(Text),
});

const Changes = z.object({
  /** Null when the patch starts from the empty tree. */
  base: orNull(ObjectId),
  patch_sha256: Sha256,
  bytes: Count,
  result_tree: ObjectId,
  left_out: listOf(z.object({ path: Text, reason: openEnum(...FILE_REASONS) })),
  /** The earlier handoff that carried this patch, if the tree has changed since. */
  from: z.optional(Id),
  /** The file that holds the `count` unpushed commits up to `head`, and what was staged on top of them. */
  commits: z.optional(z.object({ digest: Sha256, bytes: Count, count: Count, head: orNull(ObjectId) })),
  /** Why the unpushed commits, and with them the index, are only a part of the patch. */
  commits_left_out: z.optional(Obstacle),
  staged_left_out: z.optional(Obstacle),
});

const Completeness = z.object({
  compactions: z._default(Count, 0),
  unreadable_records: z._default(Count, 0),
  redactions: z._default(Count, 0),
  /** Entries that are not in the bundle, by section. */
  omitted: z._default(z.record(Text, Count), () => ({})),
  /** How many of those were from earlier in the task, and so cannot be read from this session again. */
  omitted_earlier: z.optional(z.record(Text, Count)),
  /** The sections named by `--omit`, which later handoffs of the task leave out too. */
  withheld: listOf(Text),
  notes: listOf(Text),
});

const Task = z.object({
  id: Id,
  parent: orNull(Id),
  state: openEnum("open", "done"),
  /** Set where the handoff is not dated by the closing: it stands beside its parent, or was made later. */
  closed_at: z.optional(Time),
  /** What a session said until `at`, and `--resolve` then retired. */
  resolved: z.optional(z.array(z.object({ digest: Id, at: Time }))),
});

const sections = {
  ...fieldsFor(sectionsHolding("statement"), () => orNull(Statement)),
  ...fieldsFor(sectionsHolding("statements"), () => listOf(Statement)),
  plan: listOf(
    z.object({
      text: Text,
      status: openEnum("pending", "in_progress", "completed", "cancelled"),
      detail: z.optional(Text),
      from: origin.from,
      author: origin.author,
    }),
  ),
  files: listOf(ChangedFile),
  commits: listOf(
    z.object({ id: z.string().check(z.regex(/^[0-9a-f]{4,64}$/)), subject: Text, seq: z.optional(Count) }),
  ),
  commands: listOf(Command),
  tests: listOf(TestRun),
  warnings: listOf(z.object({ code: Text, text: Text })),
};

export const Bundle = z.object({
  format: z.literal(FORMAT),
  id: Id,
  created_at: Time,
  author: orNull(Text),
  trigger: z._default(
    openEnum("manual", "commit", "limit", "compaction", "session_end", "close", "absorbed", "backfill"),
    "manual",
  ),
  task: Task,
  source: orNull(Source),
  // In the table's order.
  ...(fieldsFor(SECTION_NAMES, (name) => sections[name]) as typeof sections),
  turns: z.optional(z.array(Turn)),
  steps: z.optional(z.array(Step)),
  reads: z.optional(z.array(Read)),
  /** What subagents reported in the last turn, the last compaction's summary, and how earlier sessions ended. */
  reports: z.optional(z.array(Statement)),
  outward: z.optional(z.array(OutwardAction)),
  workspace: z.object({
    name: Text,
    git: orNull(GitState),
    consistent: z._default(z.boolean(), true),
    changes: orNull(Changes),
  }),
  completeness: z.prefault(Completeness, {}),
});

export type Bundle = z.output<typeof Bundle>;
export type Statement = z.output<typeof Statement>;
export type ChangedFile = z.output<typeof ChangedFile>;
export type Command = z.output<typeof Command>;
export type Turn = z.output<typeof Turn>;
export type Step = z.output<typeof Step>;
export type Read = z.output<typeof Read>;
export type OutwardAction = z.output<typeof OutwardAction>;
export type TestRun = z.output<typeof TestRun>;
export type Source = z.output<typeof Source>;
export type DirtyPath = z.output<typeof DirtyPath>;
export type GitState = z.output<typeof GitState>;
export type Changes = z.output<typeof Changes>;
