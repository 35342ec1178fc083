import { spawn } from "node:child_process";
import type { GitPlace, GitResult } from "./run.ts";

export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  // Empty, it also turns off `core.askPass` and `SSH_ASKPASS`.
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  LANGUAGE: "en",
  LC_MESSAGES: "C",
};
const FIRST_ANSWER_MS = 4_000;
/** A remote that has answered gets longer: git is silent while it checks a large store. */
const TOTAL_MS = 20_000;

/**
 * Runs a git command that talks to a remote and reports its progress, with nobody there to answer or to wait.
 * The status is null if it was given up on.
 */
export function runUnattended(place: GitPlace, args: readonly string[]): Promise<GitResult> {
  return new Promise((resolve) => {
    // In a session of its own, ssh has no terminal to prompt on, and ends together with git.
    const detached = process.platform !== "win32";
    const env = { ...place.env, ...NO_PROMPTS };
    const child = spawn("git", args, { cwd: place.cwd, env, stdio: ["ignore", "ignore", "pipe"], detached });
    let stderr = "";
    const finish = (status: number | null) => {
      clearTimeout(silence);
      clearTimeout(deadline);
      child.stderr.destroy();
      resolve({ status, stdout: Buffer.alloc(0), stderr });
    };
    const giveUp = () => {
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid);
      } catch {
        // It has ended by itself.
      }
      child.unref();
      finish(null);
    };
    const silence = setTimeout(giveUp, FIRST_ANSWER_MS);
    const deadline = setTimeout(giveUp, TOTAL_MS);
    child.stderr.on("data", (chunk: Buffer) => {
      stderr += chunk;
      clearTimeout(silence);
    });
    child.on("error", () => finish(null)).on("close", finish);
  });
}
