import { breaksOff, findObstacle, NO_TESTS, NOT_BUILT, saysNoTestsRan } from "./output/obstacles.ts";
import { type Report, reportsFailure } from "./output/report.ts";
import { describeCounts, failureLines, summarize } from "./output/summary.ts";
import { searchKeeps, type Visibility } from "./visibility.ts";

export interface Verdict {
  outcome: "passed" | "failed" | "unknown";
  summary: string;
}

/** All that is known of one run. */
export interface Evidence {
  report: Report;
  /** Whether the check itself is known to have succeeded. */
  succeeded: boolean;
  /** What shows that it did not: its own exit code, or a task runner's complaint. */
  failure: { text: string; line?: string } | null;
  /** The line failed, perhaps in an earlier command that kept the tests from starting. */
  mayNotHaveStarted: boolean;
  visibility: Visibility;
  /** Why the output cannot show a pass, though it may show a failure. */
  blindSpot?: string | undefined;
  /** One runner was called directly, so that its closing line is the last word. */
  singleRunner: boolean;
  /** How many test commands the output must speak for, because no exit code does. */
  unproven: number;
}

const FAILED_ASSERTION = /^AssertionError\b|^code: 'ERR_ASSERTION'|^operator: '\w+',?$/;
/** node:test reports a file that could not be loaded as one failing test, named like the file. */
const FAILED_FILE = /^(?:not ok \d+ -|✖) (?:\S+\.[cm]?[jt]s\b|failing tests:)/;

export function weigh(evidence: Evidence): Verdict {
  return (
    failureToLoad(evidence) ??
    failureInOutput(evidence) ??
    failureOfCommand(evidence) ??
    absenceOfTests(evidence) ??
    success(evidence)
  );
}

export function unknown(reason: string, lines?: readonly string[]): Verdict {
  return { outcome: "unknown", summary: summarize(reason, lines) };
}

function failureToLoad({ report }: Evidence): Verdict | undefined {
  const { counts, failures, lines } = report;
  if (testsRan(report) || failures.some((at) => lines[at]?.startsWith("--- FAIL"))) return undefined;
  if (counts.unloaded > 0 && counts.failed === 0) return unknown(NOT_BUILT, failureLines(report));
  const onlyFilesFailed = failures.length > 0 && failures.every((at) => FAILED_FILE.test(lines[at] ?? ""));
  const obstacle = onlyFilesFailed ? findObstacle(lines) : undefined;
  return obstacle?.reason === NOT_BUILT ? unknown(NOT_BUILT, [obstacle.line]) : undefined;
}

function showsFailure(evidence: Evidence): boolean {
  const { report, succeeded, failure, singleRunner, visibility } = evidence;
  const last = report.totals.at(-1);
  // A runner that closed well and exited 0 had no failure: any other totals were logged by its tests.
  if (reportsFailure(report.counts)) return !(succeeded && singleRunner && last?.failing === false && testsRan(report));
  if (succeeded) return false;
  const lastFailure = report.failures.at(-1);
  if (lastFailure === undefined) {
    // Mocha and node:test print the details last, so `tail` may have kept nothing else.
    return !last && visibility.startCut && report.lines.some((line) => FAILED_ASSERTION.test(line));
  }
  // A passing total overrules the lines before it: they were logs, or attempts that a retry made good.
  return !(last && last.index > lastFailure && !failure && visibility.searches.length === 0 && showsEnd(evidence));
}

function failureInOutput(evidence: Evidence): Verdict | undefined {
  if (!showsFailure(evidence)) return undefined;
  const { report } = evidence;
  const described = describeCounts(report);
  const headline = /failed|did not/.test(described) ? described : "tests failed";
  return { outcome: "failed", summary: summarize(qualified(headline, evidence), failureLines(report)) };
}

function failureOfCommand({ report, failure, mayNotHaveStarted }: Evidence): Verdict | undefined {
  if (testsRan(report)) {
    if (!failure) return undefined;
    const headline = `${failure.text} after ${describeCounts({ ...report, failures: [] })}`;
    return { outcome: "failed", summary: summarize(headline, [failure.line ?? "", ...lastLines(report)]) };
  }
  if (!failure && !mayNotHaveStarted) return undefined;
  const obstacle = findObstacle(report.lines);
  if (obstacle) return unknown(obstacle.reason, [obstacle.line]);
  if (report.closed.size > 0) return unknown(NO_TESTS);
  if (!failure || mayNotHaveStarted)
    return unknown("the command failed, with no sign that the tests began", lastLines(report));
  const errors = failureLines(report);
  return { outcome: "failed", summary: summarize(failure.text, errors.length > 0 ? errors : lastLines(report)) };
}

function absenceOfTests({ report, visibility, succeeded }: Evidence): Verdict | undefined {
  const { counts, closed, lines } = report;
  const isWhole = !visibility.startCut && !visibility.endCut && visibility.searches.length === 0;
  const allSkipped = counts.skipped > 0 && counts.passed === 0;
  // Go says `ok` of a package whose tests were all skipped, and of the current folder's even when none matched.
  const isHollowOk = counts.passed === 0 && counts.packagesPassed === 1 && closedWithoutTests(lines);
  if (allSkipped && (isWhole || counts.packagesPassed === 0)) return unknown(`${NO_TESTS}: ${counts.skipped} skipped`);
  if (isHollowOk) return unknown(NO_TESTS);
  if (testsRan(report)) return undefined;
  const obstacle = succeeded ? undefined : findObstacle(lines);
  if (obstacle && obstacle.reason !== NO_TESTS) return unknown(obstacle.reason, [obstacle.line]);
  if (counts.filtered > 0 || saysNoTestsRan(lines))
    return unknown(isWhole ? NO_TESTS : `${NO_TESTS} in the output shown`);
  const countsTests = [...closed].some((format) => !format.countless && (isWhole || !format.perPackage));
  return countsTests ? unknown(NO_TESTS) : undefined;
}

function success(evidence: Evidence): Verdict {
  const { report, succeeded, visibility } = evidence;
  const counts = reportsFailure(report.counts) ? "" : describeCounts({ ...report, failures: [] });
  if (succeeded || (report.totals.length >= evidence.unproven && showsEnd(evidence))) {
    const doubt = succeeded ? undefined : (evidence.blindSpot ?? unfinished(report));
    if (doubt) return unknown(counts ? `${doubt}; ${counts} in the part shown` : doubt);
    const summary = counts ? qualified(counts, evidence) : succeeded ? "exit code 0" : "ended without a failure";
    return { outcome: "passed", summary };
  }
  if (report.lines.every((line) => line === "")) return unknown("no output, and no exit code of the tests' own");
  const isPartial = visibility.endCut || visibility.searches.length > 0;
  if (isPartial) return unknown(`the output was cut or filtered${counts ? `; ${counts} in the part shown` : ""}`);
  return unknown("no result in the output, and no exit code of the tests' own");
}

function unfinished({ lines, totals }: Report): string | undefined {
  return breaksOff(lines.slice((totals.at(-1)?.index ?? 0) + 1)) ? "the run did not reach its end" : undefined;
}

/** Whether a failure would have been seen, had there been one. */
function showsEnd({ report, visibility, singleRunner }: Evidence): boolean {
  const beforeTotals = report.lines.slice(0, report.totals[0]?.index);
  return [...report.closed].every(({ failureSamples, perPackage, failuresLast, blockStart }) => {
    if (visibility.startCut && blockStart && !beforeTotals.some((line) => blockStart.test(line))) return false;
    if (visibility.endCut && (perPackage || failuresLast || !singleRunner)) return false;
    return failureSamples.some((line) => visibility.searches.every((args) => searchKeeps(args, line)));
  });
}

/** Counts that are summed over packages may be short when lines are missing. */
function qualified(headline: string, { report, visibility }: Evidence): string {
  const isSum = report.closed.size === 0 || [...report.closed].some((format) => format.perPackage);
  const isShort = isSum && /^\d/.test(headline) && (visibility.startCut || visibility.endCut);
  return isShort ? `${headline} in the output shown` : headline;
}

function closedWithoutTests(lines: readonly string[]): boolean {
  const ok = lines.findIndex((line) => /^ok\s/.test(line) && !line.endsWith("]"));
  return lines[ok - 2] === "testing: warning: no tests to run";
}

function testsRan({ counts }: Report): boolean {
  return counts.passed + counts.packagesPassed > 0;
}

function lastLines({ lines }: Report): string[] {
  return lines.filter((line) => line !== "").slice(-3);
}
