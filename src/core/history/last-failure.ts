import { MIB } from "../../base/limits.ts";
import type { CommandResult } from "../bundle/events.ts";
import { withoutBriefs } from "../bundle/resume-marker.ts";
import type { Command, TestRun } from "../bundle/schema.ts";
import { onlyLooks } from "../checks/analyze.ts";
import { plainLines } from "../checks/output/report.ts";
import { BoundedList } from "./bounded-list.ts";
import { looksOf, outsideCallsOf } from "./shell-calls.ts";

interface Ran {
  entry: Command;
  result: CommandResult;
}

// The lines are redacted later, and half a secret no longer matches its pattern: they go in whole or not at all.
const MOST = { characters: 1200, line: 400 };
const END_LINES = { opening: 3, closing: 6 };

/** Lines that show a failure whatever the exit code says. */
const SURE =
  /^(?:\s*--- FAIL|FAIL(?:ED)?\b|panic: |fatal: |[Ee]rror(?:\[\w+\])?: |ERROR[: ]|CONFLICT \(|Traceback \(most|npm (?:ERR!|error) |\w+(?:Error|Exception): |make.*: \*\*\* |\S+(?::\d+:\d+|\(\d+,\d+\)):? (?:- )?(?:fatal )?error\b|\S+\.go:\d+:\d+: |\S+: (?:line \d+: )?(?:\S+: )?command not found|Found [1-9]\d* errors?|✖ [1-9])/m;
/** Lines that tell why a command failed, once it is known that it did. */
const LIKELY =
  /\b(?:errors?|fail(?:ed|ure|s)?|fatal|cannot|can't|could not|unable to|not found|no such|denied|invalid|undefined|unexpected|expected|rejected)\b|^\s*\S+\.\w+:\d+(?::\d+)?: |^E {2,}|\w(?:Error|Exception)\b/i;
/** Lines that tell how a part ended, and not why. A task runner may put its label before them. */
const VERDICT = /^(?:\[\S+\] )?(?:FAIL(?:\s|$)|ERROR task failed|make.*: \*\*\* )/;
const PASSED = /^(?:\[\S+\] )?(?:ok|\?) +\t/;
/** The client's own words, and no part of an answer. */
const UNREACHABLE = /^(?:error connecting to \S+|curl: \(\d+\) .{1,200})$/m;
const LOCATED = /^\S+(?::\d+:\d+|\(\d+,\d+\))/;
/** A later program in the line, or a redirect's end, may have given the exit code. */
const MAY_HIDE_EXIT = /[|;\n]/;

/** Finds the last command of a turn that failed. Outputs are read only at the end, as most turns are not the last. */
export class LastFailure {
  private failed: Ran | undefined;
  private doubtful = new BoundedList<Ran>(MIB);

  add(entry: Command, result: CommandResult): void {
    if (result.ended === "refused") return;
    if (result.exitCode) {
      // To `grep`, `diff` and `test`, 1 with nothing more to say is an answer.
      const complains = /^\w+: /m.test(result.output ?? "") || UNREACHABLE.test(result.output ?? "");
      const isAnswer = result.exitCode === 1 && !complains && onlyLooks(entry.command);
      if (isAnswer || !result.output?.trim()) return;
      this.doubtful = new BoundedList(MIB);
      this.failed = { entry, result };
    } else if ((result.exitCode === null || MAY_HIDE_EXIT.test(entry.command)) && !onlyLooks(entry.command)) {
      this.doubtful.add({ entry, result }, 200 + (result.output?.length ?? 0));
    }
  }

  forgetBefore(start: number): void {
    this.doubtful.dropWhile(({ entry }) => (entry.seq ?? 0) < start);
  }

  /** Gives the last since `start` its `errors`, less the lines that its test run holds already. */
  finish(start: number, runs: readonly TestRun[]): void {
    const runOf = ({ entry }: Ran): TestRun | undefined => runs.findLast(({ seq }) => seq === entry.seq);
    const showsFailure = (ran: Ran): boolean => {
      const outcome = runOf(ran)?.outcome ?? "unknown";
      if (outcome !== "unknown") return outcome === "failed";
      return SURE.test(plainLines(ran.result.output ?? "").join("\n")) && !printsOthersText(ran.entry);
    };
    const isRecent = ({ entry }: Ran): boolean => (entry.seq ?? 0) >= start;
    const last = this.doubtful.toArray().filter(isRecent).findLast(showsFailure) ?? this.failed;
    if (!last || !isRecent(last)) return;
    // What a forge or a page answered is never stored.
    if (outsideCallsOf(last.entry.command).some(({ outward }) => !outward)) {
      last.entry.errors = UNREACHABLE.exec(last.result.output ?? "")?.[0];
      return;
    }
    const told = runOf(last)?.summary ?? "";
    const lines = errorLines(withoutBriefs(last.result.output ?? ""), !printsOthersText(last.entry));
    // A summary that names the failing tests and their errors lacks at most what a linter beside them found.
    const isExplained = told.split("\n").filter((line) => !VERDICT.test(line)).length >= 3;
    const isNew = (line: string): boolean => !told.includes(line.trim()) && (!isExplained || LOCATED.test(line));
    last.entry.errors = lines.filter(isNew).join("\n") || undefined;
  }
}

function printsOthersText({ command }: Command): boolean {
  return looksOf(command, "/").length > 0 || outsideCallsOf(command).some(({ outward }) => !outward);
}

/** The lines that name an error, each with the one after it. If none does, both ends of a program's own output. */
function errorLines(output: string, isOwn: boolean): string[] {
  const lines = plainLines(output).filter(
    (line) =>
      line.trim() !== "" &&
      line.length <= MOST.line &&
      !PASSED.test(line) &&
      !/^(?:Error: )?Exit code:? \d+$/.test(line),
  );
  const matching = (pattern: RegExp): number[] => lines.flatMap((line, at) => (pattern.test(line) ? at : []));
  const sure = matching(SURE);
  const likely = matching(isOwn ? LIKELY : /^[a-z][\w-]*: .*(?:No such|denied|Is a directory|rror)/);
  const named = [...sure, ...likely];
  const all = lines.map((_, at) => at);
  const saysWhy = named.some((at) => !VERDICT.test(lines[at] ?? ""));
  const ends = saysWhy ? [] : [...all.slice(-END_LINES.closing), ...all.slice(0, END_LINES.opening)];
  const wanted = isOwn ? [...named.flatMap((at) => [at, at + 1]), ...ends] : named;

  const kept = new Map<string, number>();
  let room = MOST.characters;
  for (const at of wanted) {
    const line = lines[at];
    if (line === undefined || kept.has(line) || line.length > room) continue;
    kept.set(line, at);
    room -= line.length + 1;
  }
  return [...kept].sort(([, a], [, b]) => a - b).map(([line]) => line);
}
