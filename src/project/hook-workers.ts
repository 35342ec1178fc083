import fs from "node:fs";
import { basename, join } from "node:path";
import { removeFile } from "../base/files.ts";
import { isProcessAlive } from "../base/processes.ts";
import { waitUntil } from "../base/wait.ts";
import { type Clone, ownPath } from "../git/own-files.ts";

// A hook hands its work to a process and returns. It leaves a file with that process's id for a name, so that a
// command which comes right after the hook can wait for the result.

type Work = "saving" | "publishing";

/** After this, the id of a worker that was killed may be another process's. A push may first run a whole test suite. */
const LIFETIME_MS: Readonly<Record<Work, number>> = { saving: 60_000, publishing: 60 * 60_000 };

export function noteWorker(clone: Clone, work: Work, pid: number): void {
  for (const path of notesOf(clone, work)) if (!isAtWork(path, work)) removeFile(path);
  fs.mkdirSync(ownPath(clone, work), { recursive: true });
  fs.writeFileSync(join(ownPath(clone, work), String(pid)), "");
}

/** Does the work for which this process was noted. */
export async function asWorker(clone: Clone, work: Work, run: () => Promise<void>): Promise<void> {
  try {
    await run();
  } finally {
    removeFile(join(ownPath(clone, work), String(process.pid)));
  }
}

export async function workersEnded(clone: Clone, work: Work, patienceMs: number): Promise<void> {
  await waitUntil(() => !notesOf(clone, work).some((path) => isAtWork(path, work)), { timeoutMs: patienceMs });
}

function notesOf(clone: Clone, work: Work): string[] {
  const folder = ownPath(clone, work);
  // The closing slash makes this false for a plain file.
  return fs.existsSync(`${folder}/`) ? fs.readdirSync(folder).map((name) => join(folder, name)) : [];
}

function isAtWork(path: string, work: Work): boolean {
  const noted = fs.statSync(path, { throwIfNoEntry: false });
  const pid = Number(basename(path));
  return noted !== undefined && Math.abs(Date.now() - noted.mtimeMs) < LIFETIME_MS[work] && isProcessAlive(pid);
}
