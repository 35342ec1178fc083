import fs from "node:fs";
import { join } from "node:path";
import { MIB } from "../base/limits.ts";
import { type GitContext, type GitResult, HAS_PROCESS_GROUPS, spawnGit } from "./run.ts";

export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  // Empty, it also turns off `core.askPass` and `SSH_ASKPASS`.
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
const REPORT_LENGTH = 16_000;

interface RunOptions {
  input?: string;
  /** Gets what git writes to its standard error, of which the result has only the end. */
  onReport?: (text: string) => void;
}

/**
 * Runs a git command that talks to a remote, with no prompt. The signal ends git and all that it started, and the
 * status is then null.
 */
function runStoppable(
  { cwd, env }: GitContext,
  args: readonly string[],
  { signal, input, onReport }: RunOptions & { signal: AbortSignal },
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // In a session of its own, ssh has no terminal to prompt on, and ends together with git.
    const child = spawnGit({ cwd, env: { ...env, ...NO_PROMPTS } }, args, {
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      ownGroup: true,
    });
    let stderr = "";
    const stdout: Buffer[] = [];
    child.stdin?.on("error", () => {}).end(input);
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    const stop = (): void => {
      child.stdout?.destroy();
      child.stderr?.destroy();
      try {
        // Not SIGKILL, after which git would leave its locks behind.
        if (child.pid) process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid);
      } catch {
        // It has ended by itself.
      }
    };
    signal.addEventListener("abort", stop);
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-REPORT_LENGTH);
      onReport?.(text);
    });
    child.on("error", reject).on("close", (status) => {
      signal.removeEventListener("abort", stop);
      resolve({ status: signal.aborted ? null : status, stdout: Buffer.concat(stdout), stderr });
    });
  });
}

const FIRST_ANSWER_MS = 4_000;
/** A remote that has answered gets longer: git is silent while it checks a large store. */
const TOTAL_MS = 20_000;

/**
 * Runs a git command that talks to a remote and reports its progress, with nobody there to answer or to wait.
 * The status is null if it was given up on.
 */
export async function runUnattended(
  context: GitContext,
  args: readonly string[],
  { input, onReport, totalMs = TOTAL_MS }: RunOptions & { totalMs?: number | undefined } = {},
): Promise<GitResult> {
  const patience = new AbortController();
  const silence = setTimeout(() => patience.abort(), FIRST_ANSWER_MS);
  const deadline = setTimeout(() => patience.abort(), totalMs);
  try {
    return await runStoppable(context, args, {
      signal: patience.signal,
      input,
      onReport(text) {
        clearTimeout(silence);
        onReport?.(text);
      },
    });
  } catch {
    return { status: null, stdout: Buffer.alloc(0), stderr: "" };
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
  }
}

interface FetchBounds {
  /** The folder that receives the objects. */
  objects: string;
  maxBytes: number;
  /** Its reason is the error to end with. */
  signal: AbortSignal;
}

const WATCH_MS = 50;
/** git's own buffers need this much, whatever it is given. */
const LEAST_ALLOCATION = 16 * MIB;

/** A small pack can state a huge object, which git would then make room for. */
export function allocationLimit(maxBytes: number): { GIT_ALLOC_LIMIT: string } {
  return { GIT_ALLOC_LIMIT: String(Math.max(maxBytes, LEAST_ALLOCATION)) };
}

/** Runs a `git fetch` from a stranger. git has no limit on what it takes, so the pack is watched as it grows. */
export async function fetchWithin(
  { cwd, env }: GitContext,
  args: readonly string[],
  { objects, maxBytes, signal }: FetchBounds,
): Promise<GitResult | "too-large"> {
  const folder = join(objects, "pack");
  const files = (): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);
  const earlier = new Set(files());
  const limit = new AbortController();
  const check = (): void => {
    const sizeOf = (name: string): number => fs.statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    if (files().some((name) => !earlier.has(name) && sizeOf(name) > maxBytes)) limit.abort();
  };
  const watch = setInterval(check, WATCH_MS);
  try {
    const result = await runStoppable(
      { cwd, env: { ...env, ...allocationLimit(maxBytes) } },
      // Few objects would otherwise arrive as loose files.
      ["-c", "fetch.unpackLimit=1", ...args],
      { signal: AbortSignal.any([signal, limit.signal]) },
    );
    signal.throwIfAborted();
    check();
    return limit.signal.aborted || /attempting to allocate \d+ over limit/.test(result.stderr) ? "too-large" : result;
  } finally {
    clearInterval(watch);
  }
}
