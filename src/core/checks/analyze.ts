import type { FileChange } from "../bundle/events.ts";
import { locationOf, type RunLocation } from "./conditions/here.ts";
import { UNNAMED } from "./file-commands.ts";
import { plainLines } from "./output/report.ts";
import { hasArgument, splitGitArguments } from "./shell/arguments.ts";
import { readSteps, type Step } from "./shell/steps.ts";
import { type Swap, swapOf } from "./swap-commands.ts";
import { configuredSteps, findDeclared, findTests, type TestStep } from "./test-commands.ts";
import { testKey } from "./test-key.ts";
import { editsBeside, goesOnUnseen, rewritesFiles } from "./writes.ts";

export interface CommandFacts {
  /** Runs with the same `key` in the same folder are runs of one check. */
  test: { key: string; location: RunLocation; needsReport: boolean; goesOnUnseen: boolean } | null;
  swaps: (Swap & { beforeTest: boolean })[];
  /** The files that it names, each with its last change if it succeeds; absolute or relative to the cwd. */
  writes: { path: string; change: FileChange; beforeTest: boolean }[];
  /** It may change files that it does not name; `yes` where it runs no test. */
  mayWrite: "before-test" | "after-test" | "yes" | null;
  commits: boolean;
  /** It runs `git handoff resume`. */
  resumes: boolean;
}

const NOTHING: CommandFacts = { test: null, swaps: [], writes: [], mayWrite: null, commits: false, resumes: false };

// Most of an agent's commands read files or ask git. One pattern tells those, far sooner than a parse would.

const READERS = [
  "cat|cd|echo|grep|head|ls|nl|pwd|rg|tail|wc",
  "git (?:add|blame|branch|diff|fetch|grep|log|ls-files|push|rev-parse|show|status)",
  "gh (?:api|(?:pr|issue|run) (?:view|list|diff|checks))",
].join("|");
/** Nothing in it can start a command or write a file. */
const ARGUMENT = String.raw`(?:[\w@%+:,./*=~^-]+|(?:--?[\w-]+=)?(?:'[^']*'|"(?:[^"\x60$\\]|\\.)*")|2>&1|2>/dev/null)`;
const LINE_RANGE = String.raw`sed -n '?\d+,\d+p'?(?: [\w./][\w./-]*)?`;
const STEP = `(?:(?:${READERS})(?: ${ARGUMENT})*|${LINE_RANGE})`;
const ONLY_LOOKS = new RegExp(String.raw`^(?:${STEP}(?:$|(?: \| | && | \|\| |; )))+$`);
/** With one of these options, any program is taken for a fixer. */
const MAY_FIX = /--(?:fix|write|apply|auto|in-place|continue)/;
const LONGEST = 1000;

/** git's report, as in `[main (root-commit) 1a2b3c4] Subject`. The words in it are translated, so any will do. */
const COMMIT_LINE = /^\[[^\s[\]]+(?: [^\s[\]]+){0,4} ([0-9a-f]{7,64})\] (.*)$/;

/** What a shell command does, as far as its text shows. */
export function analyzeCommand(command: string, testCommands: readonly string[]): CommandFacts {
  // A project may name any program as its check.
  const isPlain = onlyLooks(command) && !configuredSteps(testCommands).some(({ program }) => command.includes(program));
  return isPlain ? NOTHING : analyzeSteps(readSteps(command), testCommands);
}

/** As `analyzeCommand`, for a line that the user named as a check. */
export function analyzeDeclared(command: string, testCommands: readonly string[]): CommandFacts {
  return analyzeSteps(readSteps(command), testCommands, findDeclared);
}

export function analyzeSteps(steps: Step[], testCommands: readonly string[], find = findTests): CommandFacts {
  const tests = find(steps, testCommands);
  const first = tests[0];
  const { writes, mayWrite } = findWrites(steps, tests);
  return {
    test: first
      ? {
          key: testKey(tests),
          location: locationOf(tests),
          needsReport: first.needsReport === true,
          goesOnUnseen: goesOnUnseen(tests, steps),
        }
      : null,
    swaps: steps.flatMap((step, index) => {
      const swap = swapOf(step);
      return swap ? { ...swap, beforeTest: index < (first?.index ?? 0) } : [];
    }),
    writes,
    mayWrite,
    commits: steps.some(makesCommit),
    resumes: steps.some(resumesHandoff),
  };
}

function findWrites(steps: Step[], tests: TestStep[]): Pick<CommandFacts, "writes" | "mayWrite"> {
  const writes = new Map<string, CommandFacts["writes"][number]>();
  // `make fmt test` formats, then tests.
  let mayWrite: CommandFacts["mayWrite"] = tests.some(({ step }) => rewritesFiles(step)) ? "before-test" : null;
  for (const [index, targets] of editsBeside(tests, steps).entries()) {
    const beforeTest = index < (tests[0]?.index ?? 0);
    for (const target of targets) {
      if (target === UNNAMED) mayWrite = tests.length === 0 ? "yes" : beforeTest ? "before-test" : "after-test";
      else writes.set(target.path, { ...target, beforeTest });
    }
  }
  return { writes: [...writes.values()], mayWrite };
}

function makesCommit({ program, args }: Step): boolean {
  if (program !== "git") return false;
  const { verb, rest } = splitGitArguments(args);
  const commitsNothing = hasArgument(rest, /^--(?:dry-run|no-commit|abort|help)$/);
  return !commitsNothing && (/^(?:commit|cherry-pick|revert)$/.test(verb) || rest[0] === "--continue");
}

function resumesHandoff({ program, args }: Step): boolean {
  if (program === "git-handoff") return args[0] === "resume";
  const { verb, rest } = splitGitArguments(args);
  return program === "git" && verb === "handoff" && rest[0] === "resume";
}

/** True only for a command that runs no test, makes no commit and changes no file. False proves nothing. */
export function onlyLooks(command: string): boolean {
  return command.length <= LONGEST && ONLY_LOOKS.test(command) && !MAY_FIX.test(command);
}

/** The commits that a command made, oldest first, with their ids as short as git printed them. */
export function readCommits({ commits }: CommandFacts, output: string | undefined): { id: string; subject: string }[] {
  if (!output || !commits) return [];
  return plainLines(output).flatMap((line) => {
    const [, id, subject = ""] = COMMIT_LINE.exec(line) ?? [];
    return id ? [{ id, subject }] : [];
  });
}
