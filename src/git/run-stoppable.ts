import type { GitResult } from "./run.ts";
import { type GitPlace, HAS_PROCESS_GROUPS, spawnGit } from "./spawn.ts";

export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  // Empty, it also turns off `core.askPass` and `SSH_ASKPASS`.
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
const REPORT_LENGTH = 16_000;

/**
 * Runs a git command that talks to a remote, with no prompt and no standard output. The signal ends git and all that
 * it started, and the status is then null.
 */
export function runStoppable(
  { cwd, env }: GitPlace,
  args: readonly string[],
  { signal, onReport }: { signal: AbortSignal; onReport?: () => void },
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // In a session of its own, ssh has no terminal to prompt on, and ends together with git.
    const child = spawnGit({ cwd, env: { ...env, ...NO_PROMPTS } }, args, {
      stdio: ["ignore", "ignore", "pipe"],
      ownGroup: true,
    });
    let stderr = "";
    const stop = (): void => {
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
      onReport?.();
    });
    child.on("error", reject).on("close", (status) => {
      signal.removeEventListener("abort", stop);
      resolve({ status: signal.aborted ? null : status, stdout: Buffer.alloc(0), stderr });
    });
  });
}
