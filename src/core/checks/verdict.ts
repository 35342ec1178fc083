import { findObstacle, NO_TESTS, NOT_BUILT, saysNoTestsRan } from "./output/obstacles.ts";
import type { Report } from "./output/report.ts";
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
  /** One runner was called directly, so that its closing line is the last word. */
  singleRunner: boolean;
}

export function weigh(evidence: Evidence): Verdict {
  return failureInOutput(evidence) ?? failureOfCommand(evidence) ?? absenceOfTests(evidence) ?? success(evidence);
}

export function unknown(reason: string, lines?: readonly string[]): Verdict {
  return { outcome: "unknown", summary: summarize(reason, lines) };
}

function failureInOutput(evidence: Evidence): Verdict | undefined {
  const { report, succeeded } = evidence;
  const { counts, failures, lastTotal } = report;
  if (counts.unloaded > 0 && counts.failed + counts.passed + counts.packagesPassed === 0) {
    const testFailed = failures.some((at) => report.lines[at]?.startsWith("--- FAIL"));
    if (!testFailed) return unknown(NOT_BUILT, failureLines(report));
  }
  // A passing total overrules the lines before it: they were logs, or attempts that a retry made good.
  const lastFailure = failures.at(-1) ?? -1;
  const overruled = succeeded || (lastTotal > lastFailure && !evidence.failure && showsEnd(evidence));
  if (counts.failed + counts.packagesFailed + counts.unloaded === 0 && (lastFailure < 0 || overruled)) return undefined;
  const described = describeCounts(report);
  const headline = /failed|did not/.test(described) ? described : "tests failed";
  return { outcome: "failed", summary: summarize(qualified(headline, evidence), failureLines(report)) };
}

function failureOfCommand({ report, failure, mayNotHaveStarted }: Evidence): Verdict | undefined {
  if (testsRan(report)) {
    if (!failure) return undefined;
    const headline = `${failure.text} after ${describeCounts(report)}`;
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

function absenceOfTests({ report, visibility }: Evidence): Verdict | undefined {
  const { counts, closed, lines } = report;
  const isWhole = !visibility.startCut && !visibility.endCut && visibility.searches.length === 0;
  const allSkipped = counts.skipped > 0 && counts.passed === 0;
  // Go says `ok` of a package whose tests were all skipped, and of the current folder's even when none matched.
  const isHollowOk = counts.passed === 0 && counts.packagesPassed === 1 && closedWithoutTests(lines);
  if (allSkipped && (isWhole || counts.packagesPassed === 0)) return unknown(`${NO_TESTS}: ${counts.skipped} skipped`);
  if (isHollowOk) return unknown(NO_TESTS);
  if (testsRan(report)) return undefined;
  if (counts.filtered > 0 || saysNoTestsRan(lines))
    return unknown(isWhole ? NO_TESTS : `${NO_TESTS} in the output shown`);
  const countsTests = [...closed].some((format) => !format.countless && (isWhole || !format.perPackage));
  return countsTests ? unknown(NO_TESTS) : undefined;
}

function success(evidence: Evidence): Verdict {
  const { report, succeeded, visibility } = evidence;
  const counts = describeCounts(report);
  if (succeeded || (report.closed.size > 0 && showsEnd(evidence))) {
    const summary = counts ? qualified(counts, evidence) : succeeded ? "exit code 0" : "ended without a failure";
    return { outcome: "passed", summary };
  }
  const obstacle = testsRan(report) ? undefined : findObstacle(report.lines);
  if (obstacle) return unknown(obstacle.reason, [obstacle.line]);
  if (report.lines.every((line) => line === "")) return unknown("no output, and no exit code of the tests' own");
  const isPartial = visibility.endCut || visibility.searches.length > 0;
  if (isPartial) return unknown(`the output was cut or filtered${counts ? `; ${counts} in the part shown` : ""}`);
  return unknown("no result in the output, and no exit code of the tests' own");
}

/** Whether a failure would have been seen, had there been one. */
function showsEnd({ report, visibility, singleRunner }: Evidence): boolean {
  return [...report.closed].every(({ failureSamples, perPackage, failuresLast }) => {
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
