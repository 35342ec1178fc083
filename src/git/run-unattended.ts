import type { GitResult } from "./run.ts";
import { runStoppable } from "./run-stoppable.ts";
import type { GitPlace } from "./spawn.ts";

const FIRST_ANSWER_MS = 4_000;
/** A remote that has answered gets longer: git is silent while it checks a large store. */
const TOTAL_MS = 20_000;

/**
 * Runs a git command that talks to a remote and reports its progress, with nobody there to answer or to wait.
 * The status is null if it was given up on.
 */
export async function runUnattended(place: GitPlace, args: readonly string[]): Promise<GitResult> {
  const patience = new AbortController();
  const silence = setTimeout(() => patience.abort(), FIRST_ANSWER_MS);
  const deadline = setTimeout(() => patience.abort(), TOTAL_MS);
  try {
    return await runStoppable(place, args, { signal: patience.signal, onReport: () => clearTimeout(silence) });
  } catch {
    return { status: null, stdout: Buffer.alloc(0), stderr: "" };
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
  }
}
