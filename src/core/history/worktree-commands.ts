import { isAbsolutePath, resolvePath } from "../../base/paths.ts";
import type { CommandResult } from "../bundle/events.ts";
import { operandsOf, splitGitArguments } from "../checks/shell/arguments.ts";
import { readSteps } from "../checks/shell/steps.ts";

/** A folder that git accepted as a worktree of the repository around `from`. */
export interface NamedWorktree {
  root: string;
  from: string;
}

/** How many of an action's operands are worktrees. */
const PATHS = new Map([
  ["add", 1],
  ["remove", 1],
  ["move", 2],
]);
/** A line of `git worktree list`, in its plain form or with `--porcelain`. */
const LISTED = /^(?:worktree (.+)|(.{0,1000}?\S) +[0-9a-f]{7,64} (?:\[|\(detached).*)$/gm;

/** The worktrees that a command line has added, moved, removed or listed. */
export function worktreesNamedIn(command: string, cwd: string, result: CommandResult): NamedWorktree[] {
  if (!command.includes("worktree")) return [];
  const output = result.output ?? "";
  // The exit code may be that of a later step, and some agents record none.
  const mayHaveWorked = result.exitCode === null || output.includes("Preparing worktree");
  if (result.exitCode !== 0 && (!mayHaveWorked || /^fatal: /m.test(output))) return [];
  return readSteps(command).flatMap(({ program, args, directory: start, expanded }) => {
    const { verb, rest, directory } = splitGitArguments(args);
    const [action = "", ...operands] = operandsOf(rest, /^(?:-[bB]|--reason)$/);
    if (program !== "git" || verb !== "worktree" || start === null || expanded.has(directory)) return [];
    const from = resolvePath(resolvePath(cwd, start), directory);
    const paths = action === "list" ? listedIn(output) : operands.slice(0, PATHS.get(action) ?? 0);
    return paths.filter((path) => !expanded.has(path)).map((path) => ({ root: resolvePath(from, path), from }));
  });
}

function listedIn(output: string): string[] {
  return [...output.matchAll(LISTED)].map(([, porcelain, plain]) => porcelain ?? plain ?? "").filter(isAbsolutePath);
}
