import { hasArgument, splitGitArguments } from "./shell/arguments.ts";
import type { Step } from "./shell/steps.ts";
import type { TestStep } from "./test-commands.ts";
import type { Visibility } from "./visibility.ts";

/** Why no result of this line is one for the work as it stands, whatever the line printed. */
export function whyBesideThePoint(tests: readonly TestStep[], steps: readonly Step[]): string | undefined {
  if (tests.some(({ step }) => isDetached(step))) return "it ran in the background";
  const stashing = steps.map(stashVerbOf);
  const isOnStash = ({ index }: TestStep) =>
    /^(?:push|save)$/.test(stashing.slice(0, index).findLast(Boolean) ?? "") &&
    hasArgument(stashing.slice(index), /^(?:pop|apply)$/);
  return tests.some(isOnStash) ? "it ran while the changes were stashed" : undefined;
}

/** Why a passing report at the end of the output may not speak for the whole of this test command. */
export function blindSpotOf(step: Step, { startCut, unseen }: Visibility): string | undefined {
  if (unseen) return "the tests' own output was not shown";
  if (startCut && endsWithoutRecap(step)) return "only the last of several runs is shown";
  // Go prints nothing when it is killed, so its output ends like that of a run that finished.
  const isTimed = hasArgument(wrappersOf(step), /^g?timeout$/);
  const walksPackages = step.program === "go" && hasArgument(step.args, /\.\.\.$/);
  return isTimed && walksPackages ? "timeout may have ended the run between two packages" : undefined;
}

/** These go on after a failure, and do not mention it again at the end. */
function endsWithoutRecap({ program, args, exit, pipedTo, redirects }: Step): boolean {
  if (exit.repeats && !pipedTo?.exit.repeats) return true;
  if (program === "npm") {
    const named = args.filter((arg) => /^(?:-w|--workspace(?:=.*)?)$/.test(arg));
    return named.length > 1 || hasArgument(args, /^(?:--workspaces|--?ws)$/);
  }
  const dropsErrors = redirects.some(({ operator }) => /^2>>?$/.test(operator));
  return program === "cargo" && args.includes("--no-fail-fast") && dropsErrors;
}

function isDetached(step: Step): boolean {
  return step.container !== null && hasArgument(wrappersOf(step), /^(?:-[it]{0,2}d[it]{0,2}|--detach)$/);
}

function wrappersOf({ words, argv }: Step): string[] {
  return words.slice(0, words.length - argv.length);
}

/** Empty for any other command. With `--keep-index` the staged work stays, and is what gets tested. */
function stashVerbOf({ program, args }: Step): string {
  if (program !== "git") return "";
  const { verb, rest } = splitGitArguments(args);
  if (verb !== "stash" || hasArgument(rest, /^(?:list|show|-k|--keep-index)$/)) return "";
  return rest[0] === undefined || rest[0].startsWith("-") ? "push" : rest[0];
}
