import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeFile } from "../../../base/files.ts";
import { quoteWords } from "../../../base/text.ts";
import { type Clone, ownPath } from "../../../git/own-files.ts";
import type { Change } from "./changes.ts";
import { EXECUTABLE, isExecutable, readBytes, replaceFile, writing } from "./files.ts";
import { userScript } from "./scope.ts";

/** This copy of the tool, by real paths: a hook that a GUI starts has neither on its PATH. */
export interface Installation {
  node: string;
  program: string;
}

export function thisInstallation(): Installation {
  return { node: process.execPath, program: programPath() };
}

/** The folders in which npx, pnpm dlx, yarn dlx and bunx keep a package for a while. */
const THROWAWAY = /[\\/](?:_npx|dlx|dlx-\d+|bunx-[^\\/]+)[\\/]/;

/** What to say of a copy that will not last; undefined for any other. */
export function throwawayWarning({ program }: Installation, init: string): { text: string; fix: string } | undefined {
  if (!THROWAWAY.test(program)) return undefined;
  return {
    text: `Hooks call ${program}, a temporary copy that goes when its cache is cleaned. Agents cannot run it as \`git handoff\`.`,
    fix: `Install the package globally, then run \`${init}\` again.`,
  };
}

const WHAT = "the script that hooks call";

export function runScriptPath(repository: Clone): string {
  return ownPath(repository, "run");
}

/** A file of the `hooks` folder, which is shipped beside the program's own. */
export function readTemplate({ program }: Installation, name: string): string {
  return readFileSync(join(dirname(program), "..", "hooks", name), "utf8");
}

export function runScriptText(installation: Installation): string {
  return readTemplate(installation, "run").replace(/@(NODE|PROGRAM)@/g, (_, name) =>
    quoteWords([name === "NODE" ? installation.node : installation.program]),
  );
}

export function installRunScript(repository: Clone, installation: Installation): Change | null {
  const path = runScriptPath(repository);
  const before = readBytes(path)?.toString();
  const text = runScriptText(installation);
  if (before === text && isExecutable(path)) return null;
  replaceFile(path, text, EXECUTABLE);
  return { path, action: before === undefined ? "created" : "updated", what: WHAT };
}

export function removeRunScript(repository: Clone): Change | null {
  const path = runScriptPath(repository);
  if (!existsSync(path)) return null;
  writing(path, () => removeFile(path));
  return { path, action: "removed", what: WHAT };
}

/** The copy of the tool that a clone's run script starts; null if there is no script that names one. */
export function runScriptTarget(repository: Clone): Installation | null {
  const text = readBytes(runScriptPath(repository))?.toString() ?? "";
  const [node, program] = [/^node=(.+)$/m, /^program=(.+)$/m].map((pattern) =>
    pattern.exec(text)?.[1]?.replace(/^'|'$/g, "").replaceAll("'\\''", "'"),
  );
  return node && program ? { node, program } : null;
}

export const GIT_EVENTS = ["post-commit", "post-rewrite", "pre-push"] as const;

export type GitEvent = (typeof GIT_EVENTS)[number];

export function eventsFor(publishes: boolean): GitEvent[] {
  return GIT_EVENTS.filter((event) => publishes || event !== "pre-push");
}

export function takesInput(event: GitEvent): boolean {
  return event !== "post-commit";
}

/** A shell command that passes on the words that follow it, and succeeds where there is no run script. */
export function runScriptCall(event: GitEvent): string {
  // Asking git costs a process, and is needed only in a linked worktree.
  const find = `run="\${GIT_DIR:-.git}/handoff/run"; [ -x "$run" ] || run="$(git rev-parse --git-common-dir)/handoff/run"`;
  return `handoff() { ${find}; [ -x "$run" ] && "$run" "$@"; return 0; }; handoff ${event}`;
}

/** The same for the user's git config. A clone that has its own run script has its own hooks too. */
export function userRunScriptCall(event: GitEvent): string {
  const [own, run] = ['"$(git rev-parse --git-common-dir)/handoff/run"', userScript("run")];
  return `handoff() { [ ! -x ${own} ] && [ -x ${run} ] && ${run} "$@"; return 0; }; handoff ${event}`;
}

/** The running command's own file. On PATH there is usually only a link to it. */
export function programPath(): string {
  return realpathSync(process.argv[1] ?? "");
}
