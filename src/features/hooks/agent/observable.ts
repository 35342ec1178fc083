import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { HookCall } from "../../../agents/agent.ts";
import { removeFile } from "../../../base/files.ts";
import { asArray, asObject, asString, parseJson } from "../../../base/json.ts";
import { programName } from "../../../core/checks/shell/arguments.ts";
import { readSteps, type Step, wrappersOf } from "../../../core/checks/shell/steps.ts";
import { findTests } from "../../../core/checks/test-commands.ts";
import { worktreePath } from "../../../git/own-files.ts";

/** False for a shell command that surely runs no test. */
export function concernsUs({ moment, cwd }: HookCall, defaultCwd: string): boolean {
  return moment.kind !== "command" || mayBeObservable(moment.command, cwd ?? defaultCwd);
}

/** The quick look that spares most commands the settings. True also where only the settings can tell. */
export function mayBeObservable(command: string, cwd: string): boolean {
  const testCommands = cachedTestCommands(cwd);
  return testCommands === null || isObservable(command, testCommands);
}

/** Whether a command line runs tests, and nothing else records them. */
export function isObservable(command: string, testCommands: readonly string[]): boolean {
  const tests = findTests(readSteps(command), testCommands);
  return tests.length > 0 && !tests.some(({ step }) => goesThroughRun(step));
}

function goesThroughRun(step: Step): boolean {
  return wrappersOf(step).some((word) => /^(?:git-)?handoff$/.test(programName(word)));
}

// The hook runs for every shell command, and loading the settings would double its cost. So `tests.commands` is
// kept beside a stamp of each file that it may have come from, and is found here without starting git.

const cachePath = (gitDir: string): string => worktreePath({ gitDir }, "test-commands.json");

/** Null if there is no cache, or a settings file has changed since it was written. */
function cachedTestCommands(cwd: string): string[] | null {
  try {
    const gitDir = gitDirAbove(cwd);
    if (gitDir === null) return [];
    const { commands, stamps } = asObject(parseJson(fs.readFileSync(cachePath(gitDir), "utf8")));
    const files = Object.entries(asObject(stamps));
    const isCurrent = files.length > 0 && files.every(([path, stamp]) => stampOf(path) === stamp);
    return isCurrent ? asArray(commands).flatMap((command) => asString(command) ?? []) : null;
  } catch {
    return null;
  }
}

export function cacheTestCommands(gitDir: string, commands: readonly string[], sources: readonly string[]): void {
  const stamps = Object.fromEntries(sources.map((path) => [path, stampOf(path)]));
  fs.mkdirSync(dirname(cachePath(gitDir)), { recursive: true });
  fs.writeFileSync(cachePath(gitDir), JSON.stringify({ commands, stamps }));
}

/** Each worktree has a cache of its own. */
export function forgetTestCommands(commonDir: string): void {
  const linked = join(commonDir, "worktrees");
  const gitDirs = (fs.existsSync(linked) ? fs.readdirSync(linked) : []).map((name) => join(linked, name));
  for (const path of [commonDir, ...gitDirs].map(cachePath)) {
    removeFile(path);
  }
}

function gitDirAbove(folder: string): string | null {
  const path = join(folder, ".git");
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) return folder === dirname(folder) ? null : gitDirAbove(dirname(folder));
  return stats.isFile() ? resolve(folder, fs.readFileSync(path, "utf8").slice("gitdir:".length).trim()) : path;
}

function stampOf(path: string): string {
  const stats = fs.existsSync(path) ? fs.statSync(path) : undefined;
  return stats ? `${stats.size} ${stats.ctimeMs}` : "";
}
