import { spawn } from "node:child_process";
import type { GitPlace } from "../run.ts";

const REPORT_LENGTH = 16_000;

/** Resolves to git's report if it failed, and to null if it did not. The signal ends git and all that it started. */
export function runStoppable(place: GitPlace, args: readonly string[], signal: AbortSignal): Promise<string | null> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // In a session of its own, ssh also has no terminal to prompt on.
    const detached = process.platform !== "win32";
    const child = spawn("git", args, { ...place, stdio: ["ignore", "ignore", "pipe"], detached, windowsHide: true });
    let report = "";
    const stop = (): void => {
      child.stderr.destroy();
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    };
    signal.addEventListener("abort", stop);
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (report.length < REPORT_LENGTH) report += text;
    });
    child.on("error", reject).on("close", (status) => {
      signal.removeEventListener("abort", stop);
      if (signal.aborted) reject(signal.reason);
      else resolve(status === 0 ? null : report);
    });
  });
}
