import type { Report } from "./report.ts";

// A summary is redacted later, and half a secret no longer matches its pattern: lines go in whole or not at all.
const MAX_SUMMARY = 600;
const MAX_QUOTED_LINE = 240;
const MAX_NAMES = 5;
const MAX_ERRORS = 4;

/** Headings of failures that are too plain to prove one, but name the test once a failure is known. */
const FAILURE_HEADING = /^(?:\d+\) \S|● (?!Console)|_{3,} \S.* _{3,}$)/;
const NAMES_NOTHING = /^(?:FAIL|FAILURES!|ERRORS!|error: .*|.*Tests run: .*)$/;
const ERROR_LINE =
  /^(?:(?:[\w.]*(?:Error|Exception)|Failure\/Error|error|panic)(?: ?\[\w+\])?: +(?![|>]-?$)\S|E {2,}\S|\S+\.go:\d+(?::\d+)?: \S|thread '.* panicked at |assertion .*failed|(?:[Ee]xpected|[Aa]ctual|Received|got|left|right) ?: +\S|Failed asserting |Assert\.\w+\(\) Failure|Expected values to be |\S+ !== \S+$|[\w.]+(?:Error|Exception) at \S)/;
const GO_LOG = /^\S+_test\.go:\d+: /;

/** Such as `1 failed, 2 passed`; empty where the output holds no counts. */
export function describeCounts({ counts, lines, failures }: Report): string {
  const failed = counts.failed || failures.filter((at) => /^--- FAIL: [^\s/]+ /.test(lines[at] ?? "")).length;
  const parts: [count: number, text: string][] = [
    [failed, "failed"],
    [failed || counts.unloaded ? 0 : counts.packagesFailed, `${suites(counts.packagesFailed)} failed`],
    [counts.unloaded, `${suites(counts.unloaded)} did not build or load`],
    [counts.passed, "passed"],
    [counts.passed ? 0 : counts.packagesPassed, `${counts.packagesPassed === 1 ? "package" : "packages"} passed`],
    [counts.skipped, "skipped"],
  ];
  return parts.flatMap(([count, text]) => (count > 0 ? `${count} ${text}` : [])).join(", ");
}

/** The lines that name the failing tests, then the first that say what went wrong. */
export function failureLines({ lines, failures }: Report): string[] {
  const marked = failures.map((at) => lines[at] ?? "").filter((line) => !NAMES_NOTHING.test(line));
  const headings = lines.filter((line) => FAILURE_HEADING.test(line));
  const names = firstDistinct(marked.length > 1 ? marked : marked.concat(headings), MAX_NAMES);
  const errors = lines.slice(startOfErrors(lines, failures)).filter((line) => ERROR_LINE.test(line));
  return [
    ...names,
    ...firstDistinct(errors.length > 0 ? errors : lines.filter((line) => ERROR_LINE.test(line)), MAX_ERRORS),
  ];
}

/** The headline, and as many of the lines as fit. */
export function summarize(headline: string, lines: readonly string[] = []): string {
  let summary = headline;
  for (const line of new Set(lines)) {
    const fits = line.length <= MAX_QUOTED_LINE && summary.length + line.length < MAX_SUMMARY;
    if (line !== "" && fits) summary += `\n${line}`;
  }
  return summary;
}

/** Errors that passing tests logged come earlier than the first failure, and are left out. */
function startOfErrors(lines: readonly string[], failures: readonly number[]): number {
  const heading = lines.findIndex((line) => FAILURE_HEADING.test(line));
  let start = Math.min(failures[0] ?? lines.length, heading < 0 ? lines.length : heading);
  // A verbose Go run prints a test's errors before its verdict.
  if (!lines[start]?.startsWith("--- FAIL") || GO_LOG.test(lines[start + 1] ?? "")) return start;
  while (start > 0 && !/^(?:=== RUN|--- PASS|ok\s)/.test(lines[start] ?? "")) start--;
  return start;
}

/** Runners repeat a failure's name with another mark, number or duration around it. */
function firstDistinct(lines: readonly string[], most: number): string[] {
  const kept: string[] = [];
  for (const line of lines) {
    if (kept.length === most) break;
    const name = line.replace(/^(?:[×✕●]|\d+\)) | \(?[\d.]{1,12} ?m?s\)?$/g, "");
    if (line.length <= MAX_QUOTED_LINE && !kept.some((other) => other.includes(name))) kept.push(line);
  }
  return kept;
}

function suites(count: number): string {
  return count === 1 ? "suite" : "suites";
}
