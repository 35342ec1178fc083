import fs from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { systemCodeOf } from "./errors.ts";
import { removeFile, unlessGone } from "./files.ts";
import { isProcessAlive } from "./processes.ts";
import { waitUntil } from "./wait.ts";

/** A file that holds `PID HOST`. Earlier releases read and write the same files, which rules out a library's format. */
export interface Lock {
  path: string;
  /** A file that was not touched for this long is stale, even if a process has its holder's id. */
  staleMs: number;
  /** The same for an empty one, if that is sooner. A holder writes its name right after it has made the file. */
  unsignedMs?: number;
  /** The file holds the process id alone. */
  withoutHost?: boolean;
}

interface LockFile {
  /** Null for something that is no plain file. */
  holder: string | null;
  mtimeMs: number;
}

export async function withLock<Result>(lock: Lock, work: () => Promise<Result>): Promise<Result> {
  await acquireLock(lock);
  try {
    return await work();
  } finally {
    releaseLock(lock);
  }
}

export async function acquireLock(lock: Lock): Promise<void> {
  await waitUntil(() => tryLock(lock), { timeoutMs: Number.POSITIVE_INFINITY });
}

/** False if another holder has the lock, or is about to get it. */
export function tryLock(lock: Lock): boolean {
  fs.mkdirSync(dirname(lock.path), { recursive: true });
  const found = read(lock);
  if (found && isStale(lock, found)) removeStale(lock, found);
  try {
    fs.writeFileSync(lock.path, signature(lock), { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCodeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** A holder that took too long may have lost the lock, and must then leave its successor's file alone. */
export function releaseLock(lock: Lock): void {
  if (read(lock)?.holder === signature(lock)) removeFile(lock.path);
}

export function isLocked(lock: Lock): boolean {
  const found = read(lock);
  return found !== undefined && !isStale(lock, found);
}

/**
 * Of two processes that find one stale file, the slower would remove the file that the faster has made since. So the
 * removal has a lock of its own, under which the file is read again.
 */
function removeStale(lock: Lock, stale: LockFile): void {
  const removal = { path: `${lock.path}.removal`, staleMs: 10_000, unsignedMs: 1_000 };
  if (!tryLock(removal)) return;
  try {
    const found = read(lock);
    if (found?.holder === stale.holder && found.mtimeMs === stale.mtimeMs) removeFile(lock.path);
  } finally {
    releaseLock(removal);
  }
}

function isStale({ staleMs, unsignedMs = staleMs }: Lock, { holder, mtimeMs }: LockFile): boolean {
  if (holder === null) return true;
  const age = Math.abs(Date.now() - mtimeMs);
  if (holder === "") return age > unsignedMs;
  const [pid, host = hostname()] = holder.split(" ");
  return age > staleMs || (host === hostname() && !isProcessAlive(Number(pid)));
}

function read({ path }: Lock): LockFile | undefined {
  return unlessGone(() => {
    const stats = fs.lstatSync(path);
    return { holder: stats.isFile() ? fs.readFileSync(path, "utf8") : null, mtimeMs: stats.mtimeMs };
  });
}

function signature({ withoutHost }: Lock): string {
  return withoutHost ? String(process.pid) : `${process.pid} ${hostname()}`;
}
