import type { TestRun } from "../bundle/schema.ts";
import type { RunLocation } from "../checks/conditions/here.ts";
import type { Verdict } from "../checks/judge.ts";
import { standingOfRuns } from "../checks/standing.ts";
import { checkOf, latestRuns } from "../checks/validity.ts";
import { disown } from "../checks/verdict.ts";

/** A test run from the session. Its `cwd` and `edited_after` are still absolute. */
export interface HistoryRun {
  test: TestRun & { seq: number };
  location: RunLocation;
  /** When it began and ended, as far as the records tell. */
  startedAt: string | undefined;
  endedAt: string | undefined;
  /** When the next command began: a file that is newer was not written by the run itself. */
  nextCommandAt: string | undefined;
  /** A file that is newer than its start may be the work of another program in its line. */
  goesOnUnseen?: boolean;
  /** The session had put its work aside, as in a stash. */
  isSwapped?: boolean;
}

export type ObservedRun = TestRun & { at: string; started_at: string };

/** Every run lists the files that changed after it. Past this total, some list only the first few and count the rest. */
export const EDITED_PATHS = { total: 30_000, least: 40 };
const MOST = { checks: 300, failures: 1000, latest: 2000 };
/** How far the agent's clock and ours may differ about one run. */
const SLACK = 5000;

/** The latest runs and, however long ago, the failures that stand and the latest run and pass of each check. */
export class TestRuns {
  private count = 0;
  private unlisted = 0;
  private runs: HistoryRun[] = [];
  private thinAt: number;
  private readonly capacity: number;
  private readonly judges = new Map<HistoryRun, () => Verdict>();
  private readonly whyOtherFiles: (run: HistoryRun) => string | undefined;

  /** `whyOtherFiles` answers by what the session has shown so far. */
  constructor(capacity: number, whyOtherFiles: (run: HistoryRun) => string | undefined) {
    this.whyOtherFiles = whyOtherFiles;
    this.capacity = Math.min(Math.max(Math.floor(capacity), 1), MOST.latest);
    this.thinAt = 2 * this.capacity;
  }

  /** `judge` is not called for a run that is dropped after a later pass of its check. */
  add(run: HistoryRun, judge: () => Verdict): void {
    this.judges.set(run, judge);
    this.count += 1;
    this.runs.push(run);
    if (this.runs.length >= this.thinAt) this.thin();
  }

  /** `unlisted` counts the failing checks among the dropped runs. */
  finish(): { runs: HistoryRun[]; dropped: number; unlisted: number } {
    this.thin();
    for (const run of this.runs) {
      this.judge(run);
      const reason = this.whyOtherFiles(run);
      run.isSwapped = reason !== undefined;
      if (reason) Object.assign(run.test, disown(run.test, reason));
    }
    return { runs: this.runs, dropped: this.count - this.runs.length, unlisted: this.unlisted };
  }

  private thin(): void {
    // A run in the background can end after one that began later.
    const runs = this.runs.sort((a, b) => a.test.seq - b.test.seq);
    const telling = this.sinceLastPass(runs).map((run) => ({ validity: "unverified" as const, run, ...run.test }));
    const { failures, latest } = standingOfRuns(telling);
    const lasting = [
      ...failures.slice(-MOST.failures),
      ...latest.filter(({ outcome }) => outcome !== "failed").slice(-MOST.checks),
      ...latestRuns(telling.filter(({ outcome }) => outcome === "passed")).slice(-MOST.checks),
    ];
    const kept = new Set([...lasting.map(({ run }) => run), ...runs.slice(-this.capacity)]);
    this.unlisted += failures.filter(({ run }) => !kept.has(run)).length;
    for (const run of runs) if (!kept.has(run)) this.judges.delete(run);
    this.runs = runs.filter((run) => kept.has(run));
    this.thinAt = 2 * Math.max(this.runs.length, this.capacity);
  }

  /** Each check's runs from its last pass on, judged. The earlier ones cannot change what stands. */
  private sinceLastPass(runs: readonly HistoryRun[]): HistoryRun[] {
    const passed = new Set<string>();
    const isTelling = (run: HistoryRun): boolean => {
      const check = checkOf(run.test);
      if (passed.has(check) || this.whyOtherFiles(run)) return false;
      this.judge(run);
      if (run.test.outcome === "passed") passed.add(check);
      return true;
    };
    return runs.toReversed().filter(isTelling).reverse();
  }

  private judge(run: HistoryRun): void {
    Object.assign(run.test, this.judges.get(run)?.());
    this.judges.delete(run);
  }
}

/** Every run once, in order of time. A run that was observed and is also in the session counts as observed. */
export function joinRuns(history: readonly HistoryRun[], observed: readonly ObservedRun[]): TestRun[] {
  const tests: TestRun[] = history.map(({ test }) => test);
  const unmatched = new Set(history);
  const apart: TestRun[] = [];
  for (const { started_at, ...run } of observed.toReversed()) {
    const twin = twinOf(run, started_at, [...unmatched]);
    if (twin) {
      unmatched.delete(twin);
      // Only its fingerprint can show that a run on a stash or another commit was one of this tree after all.
      if (twin.isSwapped && run.edited_after.length > 0) continue;
      tests[history.indexOf(twin)] = { ...run, seq: twin.test.seq, ref: twin.test.ref };
    } else {
      apart.unshift(run);
    }
  }
  // Where the order is unknown, only a pass of this very tree may clear what the session shows.
  const sideOf = ({ outcome, edited_after }: TestRun) =>
    outcome === "passed" && edited_after.length > 0 ? "before" : "after";
  return insertByTime(tests, apart, sideOf);
}

/**
 * Adds runs among others, whose own order stays: a session's order is more reliable than its clock. `sideOf` says where
 * a run goes beside those that have no time.
 */
export function insertByTime(
  tests: readonly TestRun[],
  others: readonly TestRun[],
  sideOf: (run: TestRun) => "before" | "after",
): TestRun[] {
  const merged = [...tests];
  let earliest = 0;
  for (const run of others) {
    const follows = ({ at }: TestRun): boolean => (at && run.at ? at <= run.at : sideOf(run) === "after");
    const index = Math.max(earliest, merged.findLastIndex(follows) + 1);
    merged.splice(index, 0, run);
    earliest = index + 1;
  }
  return merged;
}

function twinOf(run: TestRun, startedAt: string, candidates: readonly HistoryRun[]): HistoryRun | undefined {
  const [start, end] = [Date.parse(startedAt), Date.parse(run.at ?? startedAt)];
  const gap = ({ test, startedAt: began = test.at, endedAt = test.at }: HistoryRun): number =>
    began && endedAt ? Math.max(0, Date.parse(began) - end, start - Date.parse(endedAt)) : Number.POSITIVE_INFINITY;
  const agrees = ({ test }: HistoryRun): boolean =>
    test.outcome === run.outcome ||
    test.outcome === "unknown" ||
    (run.outcome === "unknown" && test.outcome !== "failed");
  const alike = candidates
    .filter((candidate) => checkOf(candidate.test) === checkOf(run) && agrees(candidate))
    .reverse();
  const [nearest] = alike.toSorted((a, b) => gap(a) - gap(b) || 0);
  if (nearest && gap(nearest) <= SLACK) return nearest;
  // Some stores keep no times, but a command that went through `run` was observed whenever it ran.
  return alike.find(({ test }) => /\bhandoff run\b/.test(test.command));
}
