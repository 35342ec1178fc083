import type { Check, Evidence } from "../evidence.ts";
import { ignoresErrors } from "../launchers.ts";
import { hasArgument } from "../shell/arguments.ts";
import type { Step } from "../shell/steps.ts";
import { searchKeeps } from "../visibility.ts";

const NO_EXIT_CODE = "no exit code of the check's own";

/** Condition 2: each check has an exit code of its own, or a closing report in which a failure would have shown. */
export function whyNotItsOwn(evidence: Evidence): string | undefined {
  const { checks, report, visibility, env } = evidence;
  if (checks.some(({ step }) => ignoresErrors(step, env))) return "its launcher was told to ignore errors";
  if (evidence.succeeded) return undefined;
  if (evidence.result.mayHaveFailed) return "the agent records no exit codes";
  if (!hasEveryReport(evidence) || !showsEnd(evidence)) {
    if (report.lines.every((line) => line === "")) return `no output, and ${NO_EXIT_CODE}`;
    const isPartial = visibility.endCut || visibility.searches.length > 0;
    return isPartial ? "the output was cut or filtered" : `no result in the output, and ${NO_EXIT_CODE}`;
  }
  const open = checks.filter(({ succeeded }) => !succeeded);
  if (open.some(({ seen }) => seen.unseen)) return "the tests' own output was not shown";
  if (mayBeOld(open, evidence.steps)) return "the report may be that of an earlier run";
  const hidesOthers = open.some(({ step, seen }) => seen.startCut && endsWithoutRecap(step));
  return hidesOthers ? "only the last of several runs is shown" : undefined;
}

/** Whether a failure would have been seen, had there been one. */
export function showsEnd({ report, visibility, singleRunner }: Evidence): boolean {
  const beforeTotals = report.lines.slice(0, report.totals[0]?.index);
  return [...report.closed].every(({ failureSamples, perPackage, failuresLast, blockStart }) => {
    if (visibility.startCut && blockStart && !beforeTotals.some((line) => blockStart.test(line))) return false;
    if (visibility.endCut && (perPackage || failuresLast || !singleRunner)) return false;
    return failureSamples.some((line) => visibility.searches.every((args) => searchKeeps(args, line)));
  });
}

/** A script may fail without a word, so the report of the check beside it must not be taken for its own. */
function hasEveryReport({ checks, report: { totals, closed } }: Evidence): boolean {
  const open = checks.filter(({ succeeded }) => !succeeded);
  if (open.every(({ kind }) => kind === "runner")) return totals.length >= open.length;
  return ([...closed].some(({ perPackage }) => perPackage) ? closed.size : totals.length) >= checks.length;
}

/** A log that the run may not have written anew, or another file that is printed beside a script's output. */
function mayBeOld(open: readonly Check[], steps: readonly Step[]): boolean {
  if (open.some(({ seen }) => seen.oldLog)) return true;
  const written = new Set(steps.flatMap(filesWritten));
  const printsOther = ({ program, args }: Step): boolean =>
    /^(?:cat|tail|head)$/.test(program) && args.some((arg) => !/^[-+\d]/.test(arg) && !written.has(arg));
  return open.some(({ kind }) => kind !== "runner") && steps.some(printsOther);
}

function filesWritten({ program, args, redirects }: Step): string[] {
  return program === "tee" ? args : redirects.map(({ target }) => target.text);
}

/** These go on after a failure, and do not mention it again at the end. */
function endsWithoutRecap({ program, args, exit, pipedTo, redirects }: Step): boolean {
  if (exit.repeats && !pipedTo?.exit.repeats) return true;
  if (program === "npm") {
    const named = args.filter((arg) => /^(?:-w|--workspace(?:=.*)?)$/.test(arg));
    return named.length > 1 || hasArgument(args, /^(?:--workspaces|--?ws)$/);
  }
  const goesOn = hasArgument(args, program.endsWith("make") ? /^(?:-[a-z]*k|--keep-going)/ : /^--no-fail-fast$/);
  return goesOn && redirects.some(({ operator }) => /^2>>?$/.test(operator));
}
