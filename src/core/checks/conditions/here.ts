import { isDevicePath, resolvePath } from "../../../base/paths.ts";
import { withoutDirectories } from "../launchers.ts";
import { MAX_PATH_LENGTH } from "../shell/arguments.ts";
import { follow, TOP } from "../shell/folders.ts";
import type { Step } from "../shell/steps.ts";
import { isOwnScript, type TestStep } from "../test-commands.ts";

/** Where the checks of a line ran. The paths are absolute, or relative to where the line started. */
export interface RunLocation {
  /** The folder of the first check. */
  directory: string;
  /** The folders of the others, and each word that may be a path to what they checked. */
  paths: string[];
  /** Why these do not settle it. */
  doubt?: string | undefined;
  /** The root of a worktree or clone that the session made, and in which one of these lies. */
  copy?: string | undefined;
}

/** Tells whether a path lies in the worktree that is being judged, and how a handoff names it. */
export type Worktree = (path: string) => { isInside: boolean; path: string };

/** Agents make worktrees in such folders, and remove them when they are done. */
export const NESTED_WORKTREE = /(?:^|\/)\.(?:\w+\/)?worktrees\/[^/]+/;
export const ELSEWHERE = "it ran outside this worktree";
export const UNKNOWN_FOLDER = "the folder that it ran in is not known";
const CD_FAILED = /\b(?:cd|pushd):.{0,300}(?:[Nn]o such file|[Nn]ot a directory|can't cd|Permission denied)/;

const MOST_PATHS = 200;
/** Options whose value selects tests by name, or is a place for what the run writes or a tool that it uses. */
const NO_INPUT =
  /^-(?:[efgkmot]$|.*(?:run|skip|grep|name|filter|match|out|report|cov|log|cache|te?mp|junit|xml|html|profile|result|target-dir|exec|python|shell|ignore|exclude))/i;
/** These take no value, so that the next word is an operand. */
const SWITCH =
  /^(?:-[vqxs]+|--(?:run|runInBand|run-in-band|runTestsByPath|runxfail|logHeapUsage|cache-clear|cov-(?:append|branch)|collect-?[cC]overage)|--?(?:test|race|short|cover|coverage|verbose|quiet|silent|no-[\w-]+)|--)$/;
/** To these launchers, such an option names the file of tasks or the folder of a package. */
const INPUT_OF = new Map([
  ["task", /^-t$/],
  ["pnpm", /^(?:-F|--filter=?)$/],
]);
/** It lists files of the folder that it runs in. */
const LISTING = /^\$\((?:go list|git (?:ls-files|diff)|find|ls)(?![^|]*(?:\.\.\/| [/~$]))/;

/** Condition 4: the checks' folders, and each path that they were pointed at, lie in this worktree. */
export function whyElsewhere({ directory, paths, doubt, copy }: RunLocation, worktree: Worktree): string | undefined {
  if (doubt) return doubt;
  if (!worktree(directory).isInside || (copy && worktree(copy).path !== ".")) return ELSEWHERE;
  return paths.every((path) => worktree(path).isInside) ? undefined : "it checked files outside this worktree";
}

export function locationOf(checks: readonly TestStep[]): RunLocation {
  const folders = checks.map(({ step }) => folderOf(step));
  const named = checks.flatMap((check, at) => pathsIn(check).map((path) => follow(folders[at] ?? null, path)));
  // The top of a repository is ours only if the line started in ours.
  const start = folders.some((folder) => folder?.startsWith(TOP)) ? ["."] : [];
  const all = [...new Set([...folders, ...named, ...start])];
  const paths = all.filter((path) => path !== null).slice(1);
  const doubt = checks.some(({ step }) => step.remote)
    ? "it ran in a container or on a machine that may hold other files"
    : folders.includes(null)
      ? UNKNOWN_FOLDER
      : all.includes(null) || paths.length > MOST_PATHS
        ? "the paths that it checked are not known"
        : undefined;
  return { directory: folders[0] ?? ".", paths: doubt ? [] : paths, doubt };
}

/** The location of one run of the line, with absolute paths. After a `cd` that failed, a shell stays where it was. */
export function resolveLocation(cwd: string, { directory, paths, doubt }: RunLocation, output = ""): RunLocation {
  const stayed = directory !== "." && CD_FAILED.test(output.slice(0, 2000));
  return {
    directory: resolvePath(cwd, directory),
    paths: paths.map((path) => resolvePath(cwd, path)),
    doubt: doubt ?? (stayed ? UNKNOWN_FOLDER : undefined),
  };
}

/** The folder in which a step does its work, after `cd`, `env -C`, `--prefix` and the like. */
export function folderOf(step: Step): string | null {
  return [...step.moves, ...withoutDirectories(step.argv).directories].reduce(follow, step.directory);
}

function pathsIn(check: TestStep): string[] {
  const [program = "", ...args] = withoutDirectories(check.step.argv).argv;
  const isInput = (option: string): boolean =>
    (option === "-f" && check.kind !== "runner") || INPUT_OF.get(check.step.program)?.test(option) === true;
  const values = args.flatMap((arg, at) => {
    const [, option = args[at - 1] ?? "", value = arg] = /^(-[\w.-]+=|-f(?=[./~]))(.*)$/s.exec(arg) ?? [];
    const isValue = value !== arg || (/^-[^=]*$/.test(option) && !SWITCH.test(option));
    if (value.startsWith("-") || (isValue && NO_INPUT.test(option) && !isInput(option))) return [];
    // `-j $CORES` and `$(go list ./...)` lead nowhere else.
    if (/[$`]/.test(value) && ((isValue && !value.includes("/")) || LISTING.test(value))) return [];
    return /^\w+=|\n|node_modules\/|^\/\//.test(value) || isDevicePath(value) || value.length > MAX_PATH_LENGTH
      ? []
      : [value];
  });
  return isOwnScript(check) ? [program, ...values] : values;
}
