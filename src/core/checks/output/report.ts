import { COMPILED_FORMATS } from "./compiled.ts";
import type { Counts, ReportFormat } from "./format.ts";
import { JAVASCRIPT_FORMATS } from "./javascript.ts";
import { runnerLines } from "./lines.ts";
import { SCRIPTING_FORMATS } from "./scripting.ts";

/** What the runners in one output said. */
export interface Report {
  /** Without colour, prefixes or indentation. */
  lines: string[];
  counts: Counts;
  /** The formats of which a closing line was seen. */
  closed: Set<ReportFormat>;
  /** The indexes of the lines that name a failing test. */
  failures: number[];
  /** The index of the last closing line, or -1. */
  lastTotal: number;
}

const FORMATS = [...JAVASCRIPT_FORMATS, ...SCRIPTING_FORMATS, ...COMPILED_FORMATS];
let anyReportLine: RegExp | undefined;

export function readReport(output: string): Report {
  const lines = runnerLines(output).map((line) => line.trimStart());
  const report: Report = { lines, counts: noCounts(), closed: new Set(), failures: [], lastTotal: -1 };
  const countsByFormat = new Map<ReportFormat, Counts>();
  // Most lines are logs; one combined pattern passes over them far quicker than sixty.
  anyReportLine ??= new RegExp(FORMATS.flatMap(patternsOf).join("|"));
  for (const [index, line] of lines.entries()) {
    if (!anyReportLine.test(line)) continue;
    if (FORMATS.some(({ failure }) => failure?.test(line))) report.failures.push(index);
    for (const format of FORMATS) {
      const total = countsIn(line, format.totals);
      const found = total ?? countsIn(line, format.progress ?? []);
      if (!found || (isBareOk(line) && !countsByFormat.has(format))) continue;
      countsByFormat.set(format, add(countsByFormat.get(format) ?? noCounts(), found));
      if (total) report.closed.add(format);
      if (total) report.lastTotal = index;
    }
  }
  for (const counts of countsByFormat.values()) add(report.counts, counts, 0);
  return report;
}

/** Anything may print `OK`; it is unittest's verdict only after its count. */
function isBareOk(line: string): boolean {
  return line === "OK";
}

function patternsOf({ totals, progress = [], failure }: ReportFormat): string[] {
  return [...totals, ...progress].map(([pattern]) => pattern.source).concat(failure?.source ?? []);
}

function countsIn(line: string, rules: ReportFormat["totals"]): Partial<Counts> | undefined {
  for (const [pattern, count] of rules) {
    const match = pattern.exec(line);
    if (match) return count(match);
  }
  return undefined;
}

function add(counts: Counts, more: Partial<Counts>, least = Number.NEGATIVE_INFINITY): Counts {
  for (const key of Object.keys(more) as (keyof Counts)[]) counts[key] += Math.max(least, more[key] ?? 0);
  return counts;
}

function noCounts(): Counts {
  return { passed: 0, failed: 0, skipped: 0, unloaded: 0, packagesPassed: 0, packagesFailed: 0, filtered: 0 };
}
