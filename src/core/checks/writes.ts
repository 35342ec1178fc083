import { type Target, targetsOf, UNNAMED } from "./file-commands.ts";
import { hasArgument, MAX_PATH_LENGTH, operandsOf, programName, TEXT_TOOLS } from "./shell/arguments.ts";
import { locate, type Step } from "./shell/steps.ts";
import type { Redirect } from "./shell/tokenize.ts";
import { afterInterpreter, afterPackageManager, tasksOf } from "./tasks.ts";
import type { TestStep } from "./test-commands.ts";

const NO_FILE = /^(?:\/dev\/(?!shm\/)|\/proc\/|(?:nul|\$null|-|)$)/i;
const TEMPORARY = /^\$\{?(?:TMPDIR|TMP|TEMP)\b|^\$\(mktemp/;

/** What these change follows from their words. */
const KNOWN_PROGRAM = /^(?:|git|gh|cd|popd|exit|true|false|:|wait|sleep|sed|tee|rm|mv|cp)$/;

const ONLY_CHECKS = /^(?:--check(?:-only)?|--diff|--dry-run|--verify-no-changes|--list-different|--help|--version)$/;
const FIXING_OPTION = /^(?:--fix(?:-only)?|--write|--apply(?:-unsafe)?|--auto-?correct(?:-all)?|--in-place)$/;
const ALWAYS_REWRITES =
  /^(?:black|isort|rustfmt|pyupgrade|php-cs-fixer|phpcbf|pint|stylua|swiftformat|patch|apply_patch|applypatch|rsync|unzip|dos2unix)$/;
const REWRITES_WITH_OPTION: [program: RegExp, option: RegExp][] = [
  [/^(?:gofmt|gofumpt|goimports|golines|shfmt|prettier)$/, /^-[ls]?w$/],
  [/^(?:clang-format|yapf|autopep8|yq)$/, /^-i$/],
  [/^g?awk$/, /^inplace$/],
  [/^rubocop$/, /^-[aA]$/],
  [/^find$/, /^-delete$/],
  [/^(?:mvn|gradle)w?$/, /spotless:?apply|ktlintFormat/i],
];
const REWRITING_VERBS =
  /^(?:go (?:fmt|fix|generate|get|mod (?:tidy|edit|vendor|init))|cargo (?:fmt|fix|add|remove|update)|(?:ruff|dotnet|mix|dart) format|(?:deno|terraform|zig|dprint|golangci-lint) fmt|(?:npm|pnpm|yarn|bun) (?:add|remove|rm|uninstall|update|upgrade|(?:i|install) \S+)|(?:uv|poetry|bundle) (?:add|remove|lock|update)|composer (?:require|remove|update)|pre-commit run|(?:prisma|buf|sqlc|drizzle-kit) (?:generate|format)|gh pr checkout)(?: |$)/;
const REWRITING_TASK = /(?:^|[-_:])(?:fmt|format|fix|generate|gen|codegen|tidy)(?:$|[-_:])/;
const WRITING_CODE =
  /\.write_(?:text|bytes)\(|\b(?:write|append)File(?:Sync)?\(|\bopen\([^()\n]{1,200},\s?(?:mode=)?["'][wa]|\bFile\.write\b|\bfile_put_contents\(|\bshutil\.(?:move|copy)|\bos\.(?:remove|rename|replace)\(/;

/** The files that a step changes, with paths as seen from where the line started. */
function writesOf(step: Step): Target[] {
  if (step.redirects.length === 0 && TEXT_TOOLS.has(step.program)) return [];
  const named = targetsOf(step.program, step.args);
  // A path in a container may or may not be one of ours.
  const own = step.container === null ? named : named.map((): Target => UNNAMED);
  const redirected = step.redirects.filter(writesToFile).map(({ target }): Target => {
    return target.literal || NO_FILE.test(target.text) || TEMPORARY.test(target.text)
      ? { path: target.text, change: "modified" }
      : UNNAMED;
  });
  const targets = own.concat(redirected, rewritesFiles(step) ? [UNNAMED] : []);
  return targets.flatMap((target): Target[] => {
    if (target === UNNAMED || target.path.length > MAX_PATH_LENGTH) return [UNNAMED];
    if (NO_FILE.test(target.path) || TEMPORARY.test(target.path)) return [];
    const isCertain = !step.exit.conditional && !target.path.includes("$") && !target.path.startsWith("~");
    const path = isCertain ? locate(step, target.path) : null;
    return [path === null ? UNNAMED : { path, change: target.change }];
  });
}

/** What each step of a line changes. The log of a run is no edit, and must not make that run stale. */
export function editsBeside(tests: readonly TestStep[], steps: readonly Step[]): Target[][] {
  const logging = withTheirFilters(tests);
  const logs = new Set([...logging].flatMap(writesOf).map((target) => target !== UNNAMED && target.path));
  const isEdit = (target: Target): boolean => target === UNNAMED || !logs.has(target.path);
  return steps.map((step) => (logging.has(step) ? [] : writesOf(step).filter(isEdit)));
}

/** Whether a line goes on, after its first test, with a program that may write files of which nothing tells. */
export function goesOnUnseen(tests: readonly TestStep[], steps: readonly Step[]): boolean {
  const logging = withTheirFilters(tests);
  const isKnown = (step: Step): boolean =>
    logging.has(step) || TEXT_TOOLS.has(step.program) || KNOWN_PROGRAM.test(step.program);
  return !steps.slice(tests[0]?.index).every(isKnown);
}

function withTheirFilters(tests: readonly TestStep[]): Set<Step> {
  const found = new Set<Step>();
  for (const test of tests) {
    for (let step: Step | null = test.step; step && !found.has(step); step = step.pipedTo) found.add(step);
  }
  return found;
}

export function writesToFile({ operator, target }: Redirect): boolean {
  return operator.includes(">") && !(operator.endsWith("&") && /^[\d-]$/.test(target.text));
}

/** Whether a command is a formatter, fixer, generator or the like, which changes files of its own choosing. */
export function rewritesFiles(step: Step): boolean {
  if (TEXT_TOOLS.has(step.program)) return false;
  const commands = [step.argv, afterInterpreter(step.argv), afterPackageManager(step.argv)];
  return (commands.some(isRewriter) || runsWritingCode(step)) && !hasArgument(step.args, ONLY_CHECKS);
}

function isRewriter(argv: readonly string[]): boolean {
  const program = programName(argv[0] ?? "");
  if (program === "" || TEXT_TOOLS.has(program)) return false;
  const args = argv.slice(1);
  return (
    ALWAYS_REWRITES.test(program) ||
    hasArgument(args, FIXING_OPTION) ||
    (program === "tar" && /^(?:-?[a-z]{0,3}x[a-z]{0,3}|--extract)$/.test(args[0] ?? "")) ||
    REWRITES_WITH_OPTION.some(([name, option]) => name.test(program) && hasArgument(args, option)) ||
    REWRITING_VERBS.test([program, ...operandsOf(args).slice(0, 2)].join(" ")) ||
    tasksOf(argv).some((task) => REWRITING_TASK.test(task) && !task.includes("check"))
  );
}

function runsWritingCode({ program, args, redirects }: Step): boolean {
  if (!/^(?:python|node|ruby|php|bun|deno)$/.test(program)) return false;
  return hasArgument(args, WRITING_CODE) || redirects.some(({ input }) => WRITING_CODE.test(input ?? ""));
}
