import { memoize } from "../../base/memoize.ts";
import { isWithin, normalizePath, resolvePath } from "../../base/paths.ts";
import type { TestRun } from "../bundle/schema.ts";
import { folderOf } from "./conditions/here.ts";
import { withoutDirectories } from "./launchers.ts";
import { programName } from "./shell/arguments.ts";
import { readSteps } from "./shell/steps.ts";
import { afterPackageManager } from "./tasks.ts";
import { stepKey } from "./test-key.ts";

type Named = Pick<TestRun, "cwd" | "check" | "command">;

/** One check, taken apart into what it is and what narrows it. */
interface Selection {
  /** Its folder and every word that is not known to narrow it. */
  suite: string;
  filters: string[];
  /** Empty for all that it runs by default. */
  paths: string[];
  /** Options that add checks to a run and take none away. */
  extras: string[];
}

/** Options that pick tests by name, in any runner and behind any task. */
const NAME_FILTER =
  /^(?:-run|-skip|--grep|--fgrep|--test-?[nN]ame-?[pP]attern|--test-skip-pattern|--testPathPatterns?|--deselect)$/;
/** Elsewhere these choose a package, a task or a mode. */
const OWN_FILTERS: [program: RegExp, option: RegExp][] = [
  [/^(?:pytest|unittest)$/, /^-k$/],
  [/^(?:jest|vitest|bun)$/, /^-t$/],
  [/^(?:mocha|playwright)$/, /^-[gf]$/],
  [/^rspec$/, /^(?:-e|--example)$/],
  [/^ava$/, /^(?:-m|--match)$/],
  [/^(?:dart|flutter|rails)$/, /^(?:-n|--name|--plain-name)$/],
  [/^(?:phpunit|pest|composer|deno|dotnet|swift)$/, /^--filter$/],
  [/^gradlew?$/, /^--tests$/],
  [/^mvnw?$/, /^-Dtest$/],
  [/^ctest$/, /^-R$/],
  [/^cargo$/, /^--test$/],
];
/** Options without a value that pick some of the tests. */
const NARROWING = /^(?:--lib|--lf|--last-failed|--failed|--only-failures|--onlyFailures)$/;
/** The word that a launcher accepts before a task, and does as well without. Bun has a `test` of its own. */
const OPTIONAL_VERB = /^((?:pnpm|yarn|mise|composer|turbo)) (?:run|run-script|r) /;
/** The next word names what to run, and is no path. */
const TASK_VERB = /^(?:deno task|node --run|cargo nextest)$/;
const MAKE_MANNER = /^(?:-[sk]|-j\d*|--jobs=\d+|--keep-going|--no-print-directory)$/;
const PASSED_ON_FILTER = /^-[tgk]$/;
/** They change when a run stops or where it keeps files, but not what must hold. */
const NEUTRAL =
  /^(?:--|-x|--bail|--exitfirst|-failfast|--no-fail-fast|--run|--exact|(?:GO(?:MOD)?CACHE|GOTMPDIR|TMPDIR|CARGO_TARGET_DIR|UV_CACHE_DIR)=.*)$/;
const NEUTRAL_WITH_VALUE = /^(?:-timeout|--maxfail|-coverprofile)$/;
const EXTRA = /^(?:-race|-cover|--coverage|--cov)$/;
const TAKES_PATHS =
  /^(?:go|node|tsx|jest|vitest|mocha|ava|playwright|bun|deno|pytest|rspec|rails|mix|phpunit|pest|prove|bats|dart|flutter|npm|pnpm|yarn)$/;
const TEST_FILE = /(?:[._-](?:test|spec)s?\.\w+|(?:^|\/)test_[^/]*\.py|Test\.php)(?::|$)/;
const TEST_FOLDER = /^(?:\.\.?|tests?|specs?|src)$|\//;
/** A word that was cut or masked may have been anything. */
const INCOMPLETE = /\[…\]|\[REDACTED|…$/i;
const REMEMBERED = { folders: 20, checks: 1000 };

/** Whether `pass` surely ran all that `failure` did: it is the same check, or the suite of which that is a part. */
export function includes(pass: Named, failure: Named): boolean {
  return includedIn([pass], failure);
}

/** As `includes`, where each check of a line with several may have passed in a run of its own. */
export function includedIn(passes: readonly Named[], failure: Named): boolean {
  if (passes.some((pass) => pass.cwd === failure.cwd && keyOf(pass) === keyOf(failure))) return true;
  const [wholes, parts] = [passes.flatMap(selectionsOf), selectionsOf(failure)];
  return parts.length > 0 && parts.every((part) => wholes.some((whole) => covers(whole, part)));
}

function keyOf({ check, command }: Named): string {
  return check ?? command;
}

function covers(whole: Selection, part: Selection): boolean {
  const coversPath = (path: string): boolean => whole.paths.some((outer) => holds(outer, path));
  return (
    whole.suite === part.suite &&
    (whole.filters.length === 0 || whole.filters.join("\n") === part.filters.join("\n")) &&
    (whole.paths.length === 0 || (part.paths.length > 0 && part.paths.every(coversPath))) &&
    part.extras.every((extra) => whole.extras.includes(extra))
  );
}

/** A Go package is written `go:dir`, and holds those below it only as `go:dir/...`. */
function holds(outer: string, inner: string): boolean {
  if (outer === inner) return true;
  if (outer.startsWith("go:") && !outer.endsWith("/...")) return false;
  return isWithin(outer.replace(/\/\.\.\.$/, ""), inner.replace(/::.*|:\d+$/s, ""));
}

/** By folder and name, since runs are copied at each stage, and many are of one check. */
const parsedIn = memoize(
  (cwd: string) => memoize((key: string) => parseSelections(cwd, key), REMEMBERED.checks),
  REMEMBERED.folders,
);
const parsed = new WeakMap<Named, Selection[]>();

function selectionsOf(run: Named): Selection[] {
  const selections = parsed.get(run) ?? parsedIn(run.cwd)(keyOf(run));
  parsed.set(run, selections);
  return selections;
}

function parseSelections(cwd: string, key: string): Selection[] {
  const steps = readSteps(key).filter(({ program }) => program !== "cd");
  // Only checks that are joined by `&&` have all passed when the line has.
  if (INCOMPLETE.test(key) || !steps.every(({ exit }) => exit.showsSuccess)) return [];
  return steps.flatMap((step) => {
    const folder = folderOf(step);
    const [plain] = readSteps(stepKey(step).replace(OPTIONAL_VERB, "$1 "));
    if (folder === null || !plain) return [];
    const setting = plain.words.slice(0, plain.words.length - plain.argv.length).filter((word) => !NEUTRAL.test(word));
    return [select(withoutDirectories(plain.argv).argv, [resolvePath(cwd, folder), ...setting])];
  });
}

function select(argv: readonly string[], setting: readonly string[]): Selection {
  // gotestsum hands its arguments to `go test`.
  const launcher = programName(argv[0] ?? "").replace(/^gotestsum$/, "go");
  const script = afterPackageManager(argv);
  // A launcher's own options, such as pnpm's --filter, and the name of its task are the suite.
  const start =
    script.length > 0 ? argv.length - script.length + 1 : TASK_VERB.test(argv.slice(0, 2).join(" ")) ? 3 : 1;
  const suite = [...setting, ...argv.slice(0, start)];
  const [filters, paths, extras]: [string[], string[], string[]] = [[], [], []];
  const own = OWN_FILTERS.find(([program]) => program.test(launcher))?.[1];
  let passedOn = script.length > 0 && launcher !== "npm";
  for (let at = start; at < argv.length; at++) {
    const word = argv[at] ?? "";
    const [, name = word, joined] = /^(-[\w-]+)=(.*)$/s.exec(word) ?? [];
    const before = argv[at - 1] ?? "";
    const isOperand = !word.startsWith("-") && (suite.at(-1) !== before || !/^-(?!-test$)[^=]+$/.test(before));
    passedOn ||= word === "--";
    if (NAME_FILTER.test(name) || own?.test(name) || (passedOn && PASSED_ON_FILTER.test(name))) {
      filters.push(`${name}=${joined ?? argv[++at]}`);
    } else if (NEUTRAL_WITH_VALUE.test(name)) at += joined === undefined ? 1 : 0;
    else if (EXTRA.test(word)) extras.push(word);
    else if (NARROWING.test(word)) filters.push(word);
    else if (isOperand && isTestPath(launcher, word, at)) paths.push(word);
    else if (isOperand && isPattern(launcher, word, at)) filters.push(word);
    else if (!isNeutral(launcher, word)) suite.push(word);
  }
  const root = launcher === "go" ? "go:" : "in:";
  // Without a path, Go tests only the package that it is in.
  const named = paths.length === 0 && launcher === "go" ? ["."] : paths;
  return { suite: suite.join("\n"), filters, extras, paths: named.map((path) => normalizePath(`${root}/${path}`)) };
}

function isNeutral(program: string, word: string): boolean {
  return (
    NEUTRAL.test(word) ||
    (program === "vitest" && word === "run") ||
    (program.endsWith("make") && MAKE_MANNER.test(word))
  );
}

/** These runners take any other operand for a part of a test's name or path. */
function isPattern(program: string, word: string, at: number): boolean {
  if (program === "cargo") return at > 1;
  return /^(?:jest|vitest)$/.test(program) && /^(?!(?:run|watch|related)$)\w[\w.-]*$/.test(word);
}

function isTestPath(program: string, word: string, at: number): boolean {
  if (/^(?:\/|\.\.\/)|[$`]/.test(word)) return false;
  if (program === "go") return word.startsWith(".");
  // The first word may be a verb, as in `mix test`, or the script that an interpreter runs.
  const isVerb = at === 1 && !/^(?:pytest|jest|vitest|mocha|ava|rspec|phpunit|pest|prove|bats)$/.test(program);
  return !isVerb && (TEST_FILE.test(word) || (TAKES_PATHS.test(program) && TEST_FOLDER.test(word)));
}
