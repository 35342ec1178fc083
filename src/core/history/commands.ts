import { KIB } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import { isAbsolutePath, resolvePath } from "../../base/paths.ts";
import type { CommandResult, EventOf, Position } from "../bundle/events.ts";
import { findMarker, type ResumeMarker } from "../bundle/resume-marker.ts";
import type { Bundle, Command } from "../bundle/schema.ts";
import { analyzeCommand, type CommandFacts, readCommits } from "../checks/analyze.ts";
import { resolveLocation, UNKNOWN_FOLDER } from "../checks/conditions/here.ts";
import { holdsReport } from "../checks/evidence.ts";
import { judgeRun, type Verdict } from "../checks/judge.ts";
import { readSteps } from "../checks/shell/steps.ts";
import { UNLISTED_FAILURES } from "../checks/standing.ts";
import { BoundedList, boundText } from "./bounded-list.ts";
import type { Edits } from "./edits.ts";
import { Swaps } from "./swaps.ts";
import { EDITED_PATHS, type HistoryRun, TestRuns } from "./test-runs.ts";
import { type NamedWorktree, worktreesNamedIn } from "./worktree-commands.ts";

interface Options {
  maxBytes: number;
  testCommands: readonly string[];
  reusesShell: boolean | undefined;
  edits: Edits;
  onResume(marker: ResumeMarker, at: string | undefined): void;
  /** When a command's result is known, or will never be. */
  onEnd(entry: Command, command: string, cwd: string, result: CommandResult | undefined): void;
}

interface Call {
  command: string;
  cwd: string;
  facts: CommandFacts;
  entry: Command;
  position: Position;
  startedAt: string | undefined;
  nextCommandAt: string | undefined;
  answered: boolean;
  /** An earlier command may have left the shell in another folder than `cwd`. */
  mayHaveMoved: boolean;
  run?: HistoryRun;
}

export interface CommandHistory {
  commands: Command[];
  commits: Bundle["commits"];
  runs: HistoryRun[];
  worktrees: NamedWorktree[];
  /** The position of a last command that has no result, as when the agent was killed or is still running it. */
  unfinished: number | undefined;
  omitted: Record<string, number>;
}

const LONGEST_COMMAND = 2 * KIB;
const LONGEST_HELD_RUN = 16 * KIB;
const ENTRY_WEIGHT = 200;
const MOST = { pending: 1000, commits: 1000, worktrees: 200 };
/** An agent runs the same short checks again and again. */
const REPEATED = { length: 200, commands: 2000 };

/** Collects commands, and what follows from them: test runs, commits, and edits made through the shell. */
export class CommandLog {
  private readonly options: Options;
  private readonly commands: BoundedList<Command>;
  private readonly runs: TestRuns;
  private readonly commits = new BoundedList<Bundle["commits"][number]>(MOST.commits);
  private readonly worktrees = new BoundedList<NamedWorktree>(MOST.worktrees);
  private readonly swaps = new Swaps();
  private readonly pending = new Map<string, Call>();
  private readonly analyzeOnce = memoize(
    (command: string) => analyzeCommand(command, this.options.testCommands),
    REPEATED.commands,
  );
  private last: Call | undefined;
  /** Where a shell that is reused was left, if that is not the session's folder; null where that is not known. */
  private leftIn: string | null | undefined;
  private lastUnnamedWrite: { command: string; seq: number } | undefined;

  constructor(options: Options) {
    this.options = options;
    this.commands = new BoundedList((2 * options.maxBytes) / ENTRY_WEIGHT);
    this.runs = new TestRuns(options.maxBytes / ENTRY_WEIGHT, (run) => this.swaps.whyOtherFiles(run));
  }

  add(event: EventOf<"command">, cwd: string, position: Position): void {
    const { command, id, byUser, startedAt, result } = event;
    const text = boundText(command.trim(), LONGEST_COMMAND).text;
    const entry: Command = {
      command: text,
      exit_code: null,
      by: byUser ? "user" : undefined,
      ended: undefined,
      description: event.description ? boundText(event.description.trim(), LONGEST_COMMAND).text : undefined,
      subagent: event.bySubagent || undefined,
      errors: undefined,
      seq: position.seq,
      at: position.at,
      ref: position.ref,
    };
    this.commands.add(entry);
    if (this.last) (this.last.run ?? this.last).nextCommandAt = startedAt ?? position.at;
    const isShort = command.length <= REPEATED.length;
    const facts = isShort ? this.analyzeOnce(command) : analyzeCommand(command, this.options.testCommands);
    const inOwnShell = this.options.reusesShell === true && event.cwd === undefined && !byUser;
    const mayHaveMoved = inOwnShell && this.leftIn !== undefined;
    if (inOwnShell) this.followShell(command, cwd);
    this.last = {
      command,
      cwd,
      facts,
      entry,
      position,
      startedAt,
      nextCommandAt: undefined,
      answered: false,
      mayHaveMoved,
    };

    if (result || id === undefined) {
      this.settle(this.last, result, position);
      return;
    }
    // Some agents reuse ids, and results that never come must not pile up.
    this.release(id);
    const [oldest] = this.pending.keys();
    if (oldest !== undefined && this.pending.size >= MOST.pending) this.release(oldest);
    this.pending.set(id, this.last);
  }

  addResult({ id, result }: EventOf<"result">, position: Position): void {
    this.release(id, result, position);
  }

  finish(): CommandHistory {
    for (const id of this.pending.keys()) this.release(id);
    const { runs, dropped, unlisted } = this.runs.finish();
    const write = this.lastUnnamedWrite;
    const changedAfter = this.options.edits.laterChanges();
    let room = EDITED_PATHS.total;
    for (const { test, startedAt } of runs.toReversed()) {
      const { paths, more } = changedAfter(test.seq, startedAt, Math.max(room, EDITED_PATHS.least));
      room -= paths.length;
      test.edited_after = paths;
      if (more > 0) test.more_edited = more;
      if (write && write.seq > test.seq) test.followed_by ??= write.command;
    }
    return {
      commands: this.commands.toArray(),
      commits: [...new Map(this.commits.toArray().map((commit) => [commit.id, commit])).values()],
      runs,
      worktrees: this.worktrees.toArray(),
      unfinished: this.last?.answered ? undefined : this.last?.position.seq,
      omitted: {
        commands: this.commands.dropped,
        tests: dropped,
        [UNLISTED_FAILURES]: unlisted,
        commits: this.commits.dropped,
      },
    };
  }

  private followShell(command: string, cwd: string): void {
    if (!/\b(?:cd|pushd|popd)\b/.test(command)) return;
    const end = readSteps(`${command}\n:`).at(-1)?.directory ?? null;
    const isLost = end === null || (this.leftIn === null && !isAbsolutePath(end));
    const folder = isLost ? null : resolvePath(this.leftIn ?? cwd, end);
    this.leftIn = folder === cwd ? undefined : folder;
  }

  private release(id: string, result?: CommandResult, position?: Position): void {
    const call = this.pending.get(id);
    this.pending.delete(id);
    if (call) this.settle(call, result, position ?? call.position);
  }

  private settle(call: Call, result: CommandResult | undefined, end: Position): void {
    const { facts, entry, position } = call;
    call.answered = result !== undefined && !result.unfinished;
    entry.exit_code = result?.exitCode ?? null;
    entry.ended = result?.ended;
    this.options.onEnd(entry, call.command, call.cwd, result);
    if (result?.ended === "refused") return;

    this.noteWrites(call, result);
    this.noteSwaps(call, result, true);
    if (facts.test && (!facts.test.needsReport || holdsReport(result))) this.addRun(call, facts.test, result, end);
    this.noteSwaps(call, result, false);
    for (const commit of readCommits(facts, result?.output)) this.commits.add({ ...commit, seq: position.seq });
    if (result) for (const named of worktreesNamedIn(call.command, call.cwd, result)) this.worktrees.add(named);
    const marker = facts.resumes ? findMarker(result?.output ?? "") : undefined;
    if (marker) this.options.onResume(marker, position.at);
  }

  private noteSwaps({ facts, cwd, position }: Call, result: CommandResult | undefined, beforeTest: boolean): void {
    for (const swap of facts.swaps) {
      if (swap.beforeTest === beforeTest) this.swaps.add(swap, cwd, result, this.options.edits.count, position);
    }
  }

  private noteWrites({ facts, entry, cwd, position }: Call, result: CommandResult | undefined): void {
    const succeeded = result?.exitCode === 0;
    // A failing test does not undo what the command wrote before it.
    const done = facts.writes.filter(
      ({ beforeTest }) => succeeded || (beforeTest && facts.test !== null && result !== undefined),
    );
    for (const { path, change, beforeTest } of done) {
      this.options.edits.add(resolvePath(cwd, path), change, true, position, facts.test !== null && !beforeTest);
    }
    const mayHaveWritten = facts.mayWrite !== null || done.length < facts.writes.length;
    if (mayHaveWritten && position.seq > (this.lastUnnamedWrite?.seq ?? 0)) {
      this.lastUnnamedWrite = { command: entry.command, seq: position.seq };
    }
  }

  private addRun(
    call: Call,
    { key, location: named, goesOnUnseen }: NonNullable<CommandFacts["test"]>,
    result: CommandResult | undefined,
    end: Position,
  ): void {
    const { entry, position, startedAt, nextCommandAt } = call;
    const location = resolveLocation(call.cwd, named, result?.output);
    // A `cd` down from the session's folder would have failed in any other.
    if (call.mayHaveMoved && /^\.\.?(?:\/|$)/.test(named.directory)) location.doubt ??= UNKNOWN_FOLDER;
    location.copy = this.swaps.copyAround(location);
    const test: HistoryRun["test"] = {
      command: entry.command,
      check: key === entry.command ? undefined : boundText(key, LONGEST_COMMAND).text,
      cwd: location.directory,
      outcome: "unknown",
      exit_code: entry.exit_code,
      summary: "",
      evidence: "history",
      fingerprint: null,
      edited_after: [],
      followed_by: call.facts.mayWrite === "after-test" ? entry.command : undefined,
      ...position,
    };
    call.run = { test, location, startedAt, endedAt: end.at, nextCommandAt, goesOnUnseen };
    this.swaps.note(call.run, this.options.edits.count);
    this.runs.add(call.run, judgeLater(call.command, result, this.options.testCommands));
  }
}

/** A long session drops most of its runs unread. Long outputs are judged at once, as holding them would cost memory. */
function judgeLater(
  command: string,
  result: CommandResult | undefined,
  testCommands: readonly string[],
): () => Verdict {
  if (command.length + (result?.output?.length ?? 0) <= LONGEST_HELD_RUN) {
    // A copy lets go of the record from which a reader decoded it.
    return judgeRun.bind(null, command, result && { ...result }, testCommands);
  }
  const verdict = judgeRun(command, result, testCommands);
  return () => verdict;
}
