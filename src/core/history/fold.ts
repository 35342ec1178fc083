import { asTime } from "../../base/json.ts";
import { LONGEST_PATH } from "../../base/limits.ts";
import { normalizePath, resolvePath } from "../../base/paths.ts";
import { recordTime } from "../../base/record-time.ts";
import type { EventOf, Position, SessionEvent } from "../bundle/events.ts";
import { findMarker, type ResumeMarker } from "../bundle/resume-marker.ts";
import type { ChangedFile, Source, Statement, Turn } from "../bundle/schema.ts";
import { turnAtWork } from "../bundle/turns.ts";
import type { Draft } from "../seal/draft.ts";
import { type CommandHistory, CommandLog } from "./commands.ts";
import { Dialogue, type Words } from "./dialogue.ts";
import { Edits } from "./edits.ts";
import type { TodoTimes } from "./inherit-work.ts";
import { LastFailure } from "./last-failure.ts";
import { type StepHistory, StepLog } from "./steps.ts";
import { Turns } from "./turns.ts";

/** What a session's events add up to. Paths are absolute, and nothing is redacted yet. */
export interface History
  extends Words,
    StepHistory,
    Pick<CommandHistory, "commands" | "commits" | "runs" | "worktrees"> {
  facts: Pick<
    Source,
    "client_version" | "model" | "branch" | "planning" | "started_at" | "updated_at" | "parts" | "stop"
  >;
  plan: Draft["plan"];
  todos: TodoTimes;
  files: ChangedFile[];
  turns: Turn[];
  artifacts: Statement[];
  /** The first `resume` that the session shows and its latest ones, in order. */
  resumes: Resume[];
  /** What the session was in the middle of when its records end. */
  loose_ends: ("unanswered-request" | "unfinished-command")[];
  completeness: Pick<Draft["completeness"], "compactions" | "unreadable_records" | "omitted" | "notes">;
}

export interface Resume {
  marker: ResumeMarker;
  at: string | undefined;
}

export interface FoldOptions {
  /** Where the session began. */
  cwd: string;
  maxBytes: number;
  testCommands: readonly string[];
  /** A `cd` may outlast its command. */
  reusesShell?: boolean | undefined;
}

const UNKNOWN_STOP: Source["stop"] = { reason: "unknown", resets_at: null };
const MOST = { notes: 20, artifacts: 100, todos: 2000, resumes: 20 };

/** Adds up events in bounded memory. It never asks which agent spoke, and the same events give the same history. */
export class Fold {
  private seq = 0;
  private cwd: string;
  private readonly facts: History["facts"] = {
    client_version: null,
    model: null,
    branch: undefined,
    planning: undefined,
    started_at: null,
    updated_at: null,
    parts: [],
    stop: UNKNOWN_STOP,
  };
  private plan: Draft["plan"] = [];
  private planWrittenAt: string | undefined;
  private readonly listed = new Map<string, string | undefined>();
  private readonly resumes: Resume[] = [];
  private lastRequest = 0;
  private lastWork = 0;
  private lastReply = 0;
  private compactions = 0;
  private unreadable = 0;
  private readonly notes = new Set<string>();
  private readonly artifacts = new Map<string, Statement>();
  private readonly turns = new Turns();
  private readonly steps = new StepLog();
  private readonly failure = new LastFailure();
  private readonly edits = new Edits((path, seq) => this.turns.noteEdit(path, seq));
  private readonly dialogue: Dialogue;
  private readonly commands: CommandLog;

  constructor({ cwd, maxBytes, testCommands, reusesShell }: FoldOptions) {
    this.cwd = normalizePath(cwd);
    this.dialogue = new Dialogue(maxBytes);
    this.commands = new CommandLog({
      maxBytes,
      testCommands,
      reusesShell,
      edits: this.edits,
      onResume: (marker, at) => this.addResume({ marker, at }),
      onEnd: (entry, command, folder, result) => {
        this.steps.addCommand(entry, command, folder, result);
        if (result) this.failure.add(entry, result);
      },
    });
  }

  add(event: SessionEvent): void {
    switch (event.kind) {
      case "meta":
        this.addMeta(event);
        break;
      case "part":
        this.facts.parts.push({ name: event.name, extent: event.extent, digest: event.digest });
        break;
      case "prompt":
        this.addPrompt(event);
        break;
      case "goal":
        if (this.dialogue.setGoal(event.text, this.step(event))) this.beginTurn();
        break;
      case "message":
        this.dialogue.addMessage(event.text, this.reply(event));
        if (event.text.trim()) this.turns.noteMessage(this.seq);
        break;
      case "question":
        this.dialogue.addQuestion(event.text, this.reply(event));
        break;
      case "proposal":
        this.dialogue.addProposal(event, event.approved ? this.step(event) : this.reply(event));
        if (event.isPrompt && event.text.trim()) this.beginTurn();
        break;
      case "command": {
        const folder = event.cwd ?? event.shellCwd ?? this.cwd;
        const cwd = folder === this.cwd ? folder : resolvePath(this.cwd, folder);
        this.commands.add(event, cwd, event.byUser ? this.step(event) : this.call(event, event.bySubagent));
        break;
      }
      case "result":
        this.commands.addResult(event, { seq: this.seq, at: this.timeOf(event), ref: event.ref });
        break;
      case "edit": {
        if (event.path.length > LONGEST_PATH) break;
        const path = this.resolve(event.path);
        this.dialogue.noteEdit();
        this.edits.add(path, event.change, event.confirmed ?? true, this.call(event));
        this.steps.addEdit(event, path, this.seq);
        break;
      }
      case "failed-edit":
        this.steps.addFailedEdit(event, this.resolve(event.path), this.aside(event).seq);
        break;
      case "read": {
        const look = { kind: event.kind, path: this.resolve(event.path), lines: event.lines };
        this.steps.addLook(look, event.bySubagent, this.aside(event, event.bySubagent).seq);
        break;
      }
      case "search": {
        const look = { kind: event.kind, pattern: event.pattern, path: event.path && this.resolve(event.path) };
        this.steps.addLook(look, event.bySubagent, this.aside(event, event.bySubagent).seq);
        break;
      }
      case "outside-call":
        this.steps.addOutsideCall(event, this.aside(event));
        break;
      case "report":
        this.steps.addReport(event, this.aside(event));
        break;
      case "procedure":
        this.steps.addProcedure(event, event.path && this.resolve(event.path), this.step(event).seq);
        break;
      case "compaction-summary":
        this.steps.addSummary(event.text, this.step(event));
        break;
      case "mode":
        this.facts.planning = event.planning || undefined;
        break;
      case "plan":
        this.addPlan(event);
        break;
      case "artifact":
        if (this.artifacts.size < MOST.artifacts && !this.artifacts.has(event.text)) {
          this.artifacts.set(event.text, { text: event.text, by: "agent", ...this.step(event) });
        }
        break;
      case "stop":
        this.timeOf(event);
        this.facts.stop = { reason: event.reason, resets_at: asTime(event.resetsAt) ?? null };
        break;
      case "compaction":
        this.compactions += 1;
        break;
      case "unreadable":
        this.unreadable += 1;
        break;
      case "note":
        if (this.notes.size < MOST.notes) this.notes.add(event.text);
    }
  }

  finish(): History {
    const { words, omitted } = this.dialogue.finish();
    const { unfinished, omitted: omittedWork, ...work } = this.commands.finish();
    const { turns, dropped } = this.turns.finish();
    const start = turnAtWork(turns)?.seq ?? 0;
    this.failure.finish(
      start,
      work.runs.map(({ test }) => test),
    );
    const isAnswered = this.lastRequest <= (this.facts.stop.reason === "completed" ? this.lastWork : this.lastReply);
    const midCommand = unfinished === this.lastWork && this.facts.stop.reason === "unknown";
    return {
      ...words,
      ...work,
      ...this.steps.finish(start),
      turns,
      facts: this.facts,
      plan: this.plan,
      todos: { writtenAt: this.planWrittenAt, listed: this.listed },
      files: this.edits.changedFiles(),
      artifacts: [...this.artifacts.values()],
      resumes: this.resumes,
      loose_ends: [
        ...(isAnswered ? [] : ["unanswered-request" as const]),
        ...(midCommand ? ["unfinished-command" as const] : []),
      ],
      completeness: {
        compactions: this.compactions,
        unreadable_records: this.unreadable,
        omitted: { ...omitted, ...omittedWork, turns: dropped },
        notes: [...this.notes],
      },
    };
  }

  private addMeta({ clientVersion, model, branch, cwd }: EventOf<"meta">): void {
    if (clientVersion) this.facts.client_version = clientVersion;
    if (model) this.facts.model = model;
    if (branch) this.facts.branch = branch;
    if (cwd) this.cwd = resolvePath(this.cwd, cwd);
  }

  private addPrompt(event: EventOf<"prompt">): void {
    const position = this.step(event);
    const marker = findMarker(event.text);
    if (marker) this.addResume({ marker, at: position.at });
    if (this.dialogue.addPrompt(event, position)) this.lastRequest = position.seq;
    if (event.via === undefined) this.beginTurn();
    this.facts.stop = UNKNOWN_STOP;
  }

  private addPlan(event: EventOf<"plan">): void {
    this.plan = event.steps.map(({ text, status, detail }) => ({ text, status, detail }));
    this.planWrittenAt = this.timeOf(event);
    for (const { text } of this.plan) {
      if (this.listed.size < MOST.todos || this.listed.has(text)) this.listed.set(text, this.planWrittenAt);
    }
    this.turns.notePlan();
  }

  private addResume(resume: Resume): void {
    if (this.resumes.push(resume) > MOST.resumes) this.resumes.splice(1, 1);
  }

  private beginTurn(): void {
    // Only the turn at work is told in detail, and no turn before the one that ends here can be that.
    const start = this.turns.workedSince ?? 0;
    this.steps.forgetBefore(start);
    this.failure.forgetBefore(start);
    this.turns.begin(this.seq);
    this.dialogue.endTurn();
  }

  private resolve(path: string): string {
    return resolvePath(this.cwd, path);
  }

  private call(event: SessionEvent, bySubagent?: boolean): Position {
    return this.noteCall(this.work(event), bySubagent);
  }

  /** A call that readers may report late, as when it never got a result. So it does not show that the session went on. */
  private aside(event: SessionEvent, bySubagent?: boolean): Position {
    return this.noteCall(this.step(event), bySubagent);
  }

  private noteCall(position: Position, bySubagent: boolean | undefined): Position {
    if (!bySubagent) this.turns.noteCall(position.seq);
    return position;
  }

  private reply(event: SessionEvent): Position {
    const position = this.work(event);
    this.lastReply = position.seq;
    return position;
  }

  /** Something that the agent did, which also shows that it had not stopped for good. */
  private work(event: SessionEvent): Position {
    const position = this.step(event);
    this.lastWork = position.seq;
    this.facts.stop = UNKNOWN_STOP;
    return position;
  }

  private step(event: SessionEvent): Position {
    this.seq += 1;
    return { seq: this.seq, at: this.timeOf(event), ref: event.ref };
  }

  /** Clocks in real sessions step backwards, so the session's times are the least and the greatest. */
  private timeOf(event: SessionEvent): string | undefined {
    const at = recordTime(event.at);
    if (at && at < (this.facts.started_at ?? "9")) this.facts.started_at = at;
    if (at && at > (this.facts.updated_at ?? "")) this.facts.updated_at = at;
    return at;
  }
}
