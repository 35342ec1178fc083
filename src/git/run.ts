import type { Environment } from "../base/context.ts";
import { HandoffError, reasonOf, systemCodeOf } from "../base/errors.ts";
import { type ChildProcess, type SpawnOptions, spawnProgram } from "../base/programs.ts";
import type { Repository } from "./repository.ts";

/** Where git runs. */
export interface GitContext {
  readonly cwd: string;
  readonly env: Environment;
}

export const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** Never a `git.cmd`, whose arguments would pass through cmd.exe. */
const GIT = process.platform === "win32" ? "git.exe" : "git";

/** Every git process starts here. */
export function spawnGit(
  { cwd, env }: GitContext,
  args: readonly string[],
  options: Pick<SpawnOptions, "stdio" | "timeout"> & { ownGroup?: boolean } = {},
): ChildProcess {
  return spawnProgram(GIT, args, {
    ...options,
    cwd,
    // Messages are matched in places, so they must not be translated.
    env: { ...env, LANGUAGE: "en", LC_MESSAGES: "C" },
    detached: Boolean(options.ownGroup) && HAS_PROCESS_GROUPS,
    windowsHide: true,
  });
}

interface GitOptions {
  input?: string | Uint8Array;
  env?: Environment;
  /** Milliseconds after which git is stopped. */
  timeout?: number;
  /** git finishes even if this command is killed. It then has no terminal, and its standard output is dropped. */
  outlivesUs?: boolean;
}

export interface GitResult {
  /** Null if a signal or the time limit ended it. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
}

/** For a question about this clone, which must not make a partial clone go to the network. */
export const OFFLINE = { GIT_NO_LAZY_FETCH: "1" };

/** Runs git and reports how it ended. It throws only if git cannot be started. */
export function tryGit(context: GitContext, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawnGit({ cwd: context.cwd, env: { ...context.env, ...options.env } }, args, {
      stdio: [options.input === undefined ? "ignore" : "pipe", options.outlivesUs ? "ignore" : "pipe", "pipe"],
      timeout: options.timeout,
      ownGroup: options.outlivesUs,
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    // git may exit before it has read its input; its status then tells why.
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("error", (cause) => reject(cannotStart(cause)));
    child.on("close", (status) =>
      resolve({ status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
  });
}

export async function git(context: GitContext, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const result = await tryGit(context, args, options);
  if (result.status === 0) return result.stdout;
  throw gitFailure(args, result);
}

/** The output as text, without its last newline. */
export async function gitText(context: GitContext, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await git(context, args, options)).toString().replace(/\n$/, "");
}

/** As `gitText`, for a question to which a failure is the answer "none". */
export async function askGit(
  context: GitContext,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | null> {
  const { status, stdout } = await tryGit(context, args, options);
  return status === 0 ? stdout.toString().replace(/\n$/, "") : null;
}

export function gitFailure(args: readonly string[], { stderr }: GitResult): HandoffError {
  const command = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
  return new HandoffError("git-failed", `git ${command} failed: ${stderr.trim() || "it gave no reason"}`, {
    hint: "Fix what git reports, then run the command again.",
  });
}

function cannotStart(cause: Error): HandoffError {
  return new HandoffError("git-failed", `Cannot start git (${reasonOf(cause)}).`, {
    hint: "Install git 2.38 or newer, and put it on PATH.",
    cause,
  });
}

export function isGitMissing(error: unknown): boolean {
  return error instanceof HandoffError && systemCodeOf(error.cause) === "ENOENT";
}

const UNREACHABLE = /Could not read from remote|unable to access|unable to connect/;
const READ_ONLY = /Read-only file system|Permission denied$|Operation not permitted|insufficient permission/m;
// Where git could create a ref's lock but not fill it, it names no cause.
const DISK_FULL = /No space left on device|quota exceeded|Out of diskspace|File too large|couldn't write '.*\.lock'/i;

/** The error for git's report that it could not write to the repository; null for any other report. */
export function writeFailure({ commonDir }: Repository, stderr: string): HandoffError | null {
  // "Permission denied" may be the remote's answer too.
  if (UNREACHABLE.test(stderr)) return null;
  if (DISK_FULL.test(stderr)) {
    return new HandoffError("write-failed", `There is no space left to write to ${commonDir}. Nothing was changed.`, {
      hint: "Free some disk space, then run the command again.",
    });
  }
  if (!READ_ONLY.test(stderr)) return null;
  return new HandoffError("write-failed", `${commonDir} is read-only for this process. Nothing was changed.`, {
    hint:
      `In Codex's sandbox, approve running the command outside it, or start Codex with \`--add-dir ${commonDir}\`. ` +
      "Elsewhere, check the folder's permissions. `git handoff export --output FILE` needs no write access to it.",
  });
}
