import fs from "node:fs";
import { join } from "node:path";
import { removeFile, unlessGone } from "../base/files.ts";
import { isLocked, type Lock, releaseLock, tryLock } from "../base/lock.ts";
import { waitUntil } from "../base/wait.ts";
import { worktreePath } from "../git/own-files.ts";
import type { Repository } from "../git/repository.ts";

import { workersEnded } from "./hook-workers.ts";

// `hooks/run` leaves one file per event in the worktree's queue, and starts a worker. One worker at a time takes them
// in order, so that each handoff continues that of the commit before it.

export interface QueuedEvent {
  name: string;
  /** The words of each line that came with it. */
  rows: string[][];
  firedAt: Date;
}

type Worktree = Pick<Repository, "gitDir">;

const HEARTBEAT_MS = 2_000;
const ABANDONED_MS = 60_000;
/** An event that no worker has taken in this time has none coming. */
const WORKER_START_MS = 10_000;

/** Handles every queued event, unless another worker is at it. `handle` must not throw. */
export async function drainQueue(worktree: Worktree, handle: (event: QueuedEvent) => Promise<void>): Promise<void> {
  const lock = queueLock(worktree);
  let previous = "";
  // The worker of an event that arrived just before the lock was released has left it to this one.
  while (readQueue(worktree).length > 0 && tryLock(lock)) {
    const heartbeat = setInterval(() => fs.utimes(lock.path, new Date(), new Date(), () => {}), HEARTBEAT_MS);
    try {
      for (const { path, event } of readQueue(worktree)) {
        // Removed first: an event that brings a worker down must not do so to every later one.
        removeFile(path);
        // git calls us twice where a teammate has committed a hook file, and this clone has a config hook.
        const content = JSON.stringify([event.name, event.rows]);
        if (content !== previous) await handle(event);
        previous = content;
      }
    } finally {
      clearInterval(heartbeat);
      releaseLock(lock);
    }
  }
}

/**
 * Waits, for a limited time, for what the hooks are storing. Right after a commit, a limit or the end of a session, its
 * handoff is still being made: a reader would miss it, and an export would fork the task.
 */
export async function hooksSettled(
  repository: Pick<Repository, "gitDir" | "commonDir">,
  patienceMs = WORKER_START_MS,
): Promise<void> {
  await Promise.all([commitsHandled(repository, patienceMs), workersEnded(repository, "saving", patienceMs)]);
}

/** The same for git's events alone. */
export async function commitsHandled(worktree: Worktree, patienceMs = WORKER_START_MS): Promise<void> {
  const isBusy = (): boolean =>
    readQueue(worktree).some(({ event }) => Date.now() - event.firedAt.getTime() < WORKER_START_MS) ||
    isLocked(queueLock(worktree));
  await waitUntil(() => !isBusy(), { timeoutMs: patienceMs });
}

/** When each event that still waits was fired, oldest first. */
export function waitingSince(worktree: Worktree): Date[] {
  return readQueue(worktree).map(({ event }) => event.firedAt);
}

function readQueue(worktree: Worktree): { path: string; event: QueuedEvent }[] {
  const folder = worktreePath(worktree, "queue");
  // Files are named by process id, which tells apart those of one tick of the file system's clock.
  return (unlessGone(() => fs.readdirSync(folder)) ?? [])
    .sort((a, b) => Number(a) - Number(b))
    .map((name) => join(folder, name))
    .flatMap((path) => {
      const event = unlessGone(() => readEvent(path));
      return event ? [{ path, event }] : [];
    })
    .sort((a, b) => a.event.firedAt.getTime() - b.event.firedAt.getTime());
}

/** Null while the shell is still writing it. */
function readEvent(path: string): QueuedEvent | null {
  const [name, ...lines] = fs.readFileSync(path, "utf8").trimEnd().split("\n");
  if (!name || lines.pop() !== "end") return null;
  return { name, rows: lines.map((line) => line.split(" ")), firedAt: fs.statSync(path).mtime };
}

function queueLock(worktree: Worktree): Lock {
  return { path: worktreePath(worktree, "queue.lock"), staleMs: ABANDONED_MS, withoutHost: true };
}
