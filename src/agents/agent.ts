import type { Context, Environment } from "../base/context.ts";
import type { Observation } from "../base/diagnosis.ts";
import type { ErrorCode } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { CommandResult, Emit } from "../core/bundle/events.ts";
import type { Source } from "../core/bundle/schema.ts";

/** What is known of an agent without opening its store. Every command loads these, so they import next to nothing. */
export interface Agent {
  /** The name in flags and bundles. */
  readonly name: string;
  /** The name for people. */
  readonly label: string;
  /** Folders or files that may hold its sessions, or those of `roots`. The reader is loaded only if one exists. */
  stores(context: Context, roots?: SessionQuery["roots"]): string[];
  /** Its history lies in the project, where a clone can bring someone else's. A tracked one is read only when named. */
  readonly storesInWorktree?: boolean;
  /** Folders that show that it is installed, even before its first session. Left out: its stores. */
  homeFolders?(context: Context): string[];
  /** Its own way to write a session to a file that `openFile` takes. */
  readonly exportedBy?: string;
  /** What the agent tells the commands that it runs. */
  readonly caller?: {
    /** A variable that it sets, also in versions that do not tell the session. */
    sign?: string;
    sessionId?(env: Environment): string | undefined;
  };
  /** Program and arguments that reopen a session in the agent itself; undefined where there is no such command. */
  resumeCommand(session: Session): string[] | undefined;
  /** Program and arguments that start a new interactive session on a prompt, with no permission widened. */
  startCommand(prompt: string, briefFile: string): string[];
  /** Where it reads a file without asking. Left out: below the folder in which it starts, also if git ignores it. */
  readonly briefFolder?: "any" | ((context: Context) => Promise<string>);
  /** That program hands the prompt to a window and ends, before the agent has read anything. */
  readonly startsDetached?: boolean;
  /** Some versions run every command in one shell, and do not record where an earlier `cd` has left it. */
  readonly reusesShell?: boolean;
  /** Where it looks for skills, from the top of a worktree. */
  readonly skillsFolder: string;
  /** Its settings file with the user's hooks, and its folder of the user's skills. `init --global` fills those given. */
  userFiles?(context: Context): { hooks?: string; skills?: string };
  /** `init` and `doctor` name its hooks ahead of the other agents'. */
  readonly setUpFirst?: boolean;
  reader(): Promise<Reader>;
  /** Left out where no hooks can be installed for it. */
  hooks?(): Promise<AgentHooks>;
}

/** What it takes to read sessions. A generic transcript has no more than this: nothing starts it, or hooks into it. */
export type Provider = Omit<Agent, "startCommand" | "skillsFolder">;

/** Locates sessions and turns their records into events. It changes no byte of a store, and decides nothing. */
export interface Reader {
  /** Top-level sessions, in any order, from a bounded look at each. Subagents' sessions are not listed. */
  list(context: Context, query: SessionQuery): Promise<SessionScan>;
  /** The session in a file that the user named, or undefined if the file is not this agent's. `id` chooses in a database. */
  openFile(context: Context, path: string, id?: string): Promise<Session | undefined>;
  /** Emits the whole session. Throws `unsupported-format` if it holds no known record. */
  read(context: Context, session: Session, emit: Emit): Promise<void>;
  /** How the session stands, from the end of its file alone; undefined if that does not tell. */
  lastStop?(session: Session): Promise<Stop | undefined>;
  /** Proof that the agent has this session loaded right now, in a few words. A file left by a kill is none. */
  liveEvidence?(context: Context, session: Session): Promise<string | undefined>;
}

/** Why a session's last turn ended. In mid-turn, the reason is `unknown`. */
export interface Stop {
  reason: Source["stop"]["reason"];
  resetsAt?: string | undefined;
}

/** Lets a reader skip work. The caller filters and authorizes again, so returning more does no harm. */
export interface SessionQuery {
  /** Only sessions whose directory is one of these, or below one. Left out: those of any directory. */
  roots?: readonly string[];
  /** Beside those in `roots`, the sessions of the directories that this accepts. */
  alsoIn?: ((directory: string) => boolean) | undefined;
  /** Only sessions whose id starts with this. */
  id?: string;
  /** Only sessions back to the `count`-th newest of those that matter. */
  newest?: { count: number; matters(session: Session): boolean } | undefined;
}

export interface SessionScan {
  sessions: Session[];
  /** What could not be read, so that "found nothing" stays apart from "could not finish looking". */
  problems: ScanProblem[];
  /** True if the limit on scanned files cut the list. */
  truncated: boolean;
}

export interface ScanProblem {
  path: string;
  code: Extract<ErrorCode, "unsupported-format" | "unreadable-store" | "not-authorized" | "too-large">;
  message: string;
}

/** A session, without its records. */
export interface SessionName {
  /** The agent's name. */
  provider: string;
  id: string;
}

export interface Session extends SessionName {
  /** The directory that the session's own records name; null if they name none. */
  cwd: string | null;
  /** The directory of its latest records, where that differs. */
  lastCwd?: string;
  /** The commit on which it began, where the agent records that. */
  startCommit?: string;
  /** Its directory is gone, and is proven to have been this repository's. No reader sets this. */
  isFormer?: true;
  /** `openFile` sets it for a subagent's file: the session that started it, or null if the records do not tell. */
  subagentOf?: string | null | undefined;
  /** The file or database that holds it. */
  path: string;
  /** The agent's title for it, else its first prompt: uncut and unredacted. Null if the user has said nothing yet. */
  title: string | null;
  /** ISO time of the last record, else of the file's last change. */
  updatedAt: string;
}

/** How an agent calls its hooks, and what it expects back. */
export interface HookDialect {
  /** Whether the payload is this agent's, for one that also runs the hooks that were installed for another. */
  sent?(payload: JsonObject, installedFor: string): boolean;
  /** Null where there is nothing to do. `event` comes from the hook's command line. */
  parse(event: string, payload: JsonObject): HookCall | null;
  /** What a hook prints to put text before the agent's model, or with null to say nothing. */
  reply(text: string | null, event?: string): string;
  /** No event follows a compaction, so the next one that can answer has to look for it in the session. */
  compactsSilently?: boolean;
  /** Its payloads do not tell a session that is reopened from a new one. */
  resumesSilently?: boolean;
  /** The payload does not say how a command ended, so the session has to be read. */
  resultIsInSession?: boolean;
}

/** `standardHooks` in the kit fills in what most agents have in common. */
export interface AgentHooks extends HookDialect {
  settings: HookSetup;
  /** What only the user may do after `init`, such as trusting the hooks. Each follows the agent's label and a colon. */
  steps?(commonDir: string): string[];
  /** What keeps hooks that are installed correctly from running. */
  diagnose?(context: Context, installed: InstalledHooks): Promise<Observation[]>;
}

export interface HookSetup {
  file: string;
  /** Left out: JSON. A script is the hook of one event, and TOML has a `[[hooks]]` table for each. */
  format?: "script" | "toml";
  /** The agent reads hooks from the user's file alone, so only `init --global` installs them. */
  userOnly?: boolean;
  /** The top-level key that holds the events. */
  key: string;
  events: readonly string[];
  /** Those of `events` that the first release did not install. The others work without them. */
  laterEvents?: readonly string[];
  /** Those of `events` that come with every tool call, and the pattern that limits them to the shell. */
  shell?: { events: readonly string[]; matcher: string } | undefined;
  /** Whether an event lists groups of handlers, or the handlers themselves. */
  grouped: boolean;
  handler(command: string, seconds: number): object;
  /** The file needs `"version": 1`. */
  versioned?: boolean;
  allowsComments?: boolean;
  /** The agent means the file for one person's settings, so it is never to be committed. */
  personal?: boolean;
  /** Where an earlier release put the hooks. `init --remove` takes them out there too. */
  formerFile?: string;
  /** The team's file beside a `personal` one, for `init --shared`. */
  sharedFile?: string;
  /** In a linked worktree, the agent reads the file of the main one. */
  inMainWorktree?: boolean;
  /** Shell commands that each hook starts with. */
  commandPrefix?: string;
  /** The same for the user's hooks and a plugin's, if the agent does not run those in the project. */
  userCommandPrefix?: string;
}

export interface InstalledHooks {
  /** The settings file. */
  path: string;
  /** For each event, the index of our entry, and of our handler in it. */
  positions: { event: string; entry: number; handler: number }[];
}

/** What a hook's call means, whichever agent made it. The transcript's path is left out: a path is no permission. */
export interface HookCall {
  session: SessionName;
  cwd: string | undefined;
  moment: Moment;
}

/** `return`: the session was reopened, or is about to get a prompt. */
export type Moment =
  { kind: "start" } | { kind: "return" } | { kind: "compacted" } | { kind: "save"; occasion: Occasion } | CommandMoment;

export interface CommandMoment {
  kind: "command";
  /** Empty where the agent gives none. */
  callId: string;
  command: string;
  /** Where it runs, from the payload's folder, if the call names a place. */
  folder?: string | undefined;
  /** Null before the command runs. */
  result: CommandResult | null;
}

/** `turn_end` may be a limit: only the session's own records can tell. */
export const OCCASIONS = ["limit", "turn_end", "compaction", "session_end"] as const;
export type Occasion = (typeof OCCASIONS)[number];
