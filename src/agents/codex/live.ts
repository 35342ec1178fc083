import { type BigIntStats, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import { systemCodeOf } from "../../base/errors.ts";
import { askProgram } from "../../base/programs.ts";
import type { Session } from "../agent.ts";
import { staysInStore, withStoreFile } from "../kit/store-files.ts";
import { codexHome } from "./home.ts";

// The lock is only ever looked at. Taking it, however briefly, could make Codex refuse to open the thread.

const LSOF_TIMEOUT_MS = 3000;
const HELD_FLOCK = /^\d+: FLOCK +\w+ +WRITE +(-?\d+) +([\da-f]+):([\da-f]+):(\d+) /gm;

export async function liveEvidence(context: Context, session: Session): Promise<string | undefined> {
  const locks = join(codexHome(context), "thread-writer-locks");
  const lock = join(locks, `${session.id}.lock`);
  if (!staysInStore(locks, lock)) return undefined;
  if (context.platform === "win32") return refusesReading(lock) ? "a process holds the thread's lock" : undefined;

  const table = context.platform === "linux" ? attempt(() => readFileSync("/proc/locks", "utf8")) : undefined;
  const holder = table === undefined ? await holderFromLsof(context, lock) : holderInTable(table, lock);
  return holder && `process ${holder} holds the thread's lock`;
}

function holderInTable(table: string, lock: string): string | undefined {
  const file = statOf(lock);
  for (const [, pid = "", major, minor, inode] of table.matchAll(HELD_FLOCK)) {
    if (!file || String(file.ino) !== inode) continue;
    // On btrfs and overlay mounts, the table and stat disagree about the device.
    if (deviceNumber(BigInt(`0x${major}`), BigInt(`0x${minor}`)) === file.dev || hasOpen(pid, file)) return pid;
  }
  return undefined;
}

function deviceNumber(major: bigint, minor: bigint): bigint {
  return (major << 8n) | (minor & 0xffn) | ((minor >> 8n) << 20n);
}

function hasOpen(pid: string, file: BigIntStats): boolean {
  const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.some((descriptor) => {
    const open = statOf(`/proc/${pid}/fd/${descriptor}`);
    return open?.ino === file.ino && open.dev === file.dev;
  });
}

/** Codex keeps the file open exactly as long as it holds the lock. */
async function holderFromLsof({ env }: Context, lock: string): Promise<string | undefined> {
  const options = { env: { PATH: `${env.PATH ?? "/usr/bin"}:/usr/sbin` }, timeout: LSOF_TIMEOUT_MS };
  const { stdout } = await askProgram("lsof", ["-t", "--", lock], options);
  return /^\d+/.exec(stdout)?.[0];
}

/** Locks on Windows are mandatory: nobody else can read a locked file. */
function refusesReading(lock: string): boolean {
  try {
    withStoreFile(lock, (file) => readSync(file, Buffer.alloc(1), 0, 1, 0));
    return false;
  } catch (error) {
    return systemCodeOf(error) === "EBUSY";
  }
}

function statOf(path: string): BigIntStats | undefined {
  return attempt(() => statSync(path, { bigint: true }));
}

/** Files and processes may vanish while they are looked at. */
function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
