import { promises as fs, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessGone } from "../base/files.ts";
import { waitUntil } from "../base/wait.ts";
import type { Repository } from "./repository.ts";
import { askGit, gitFailure, gitText, tryGit, writeFailure } from "./run.ts";

export interface RefMove {
  ref: string;
  to: string;
  /** What the ref must hold now: null if it must not exist. Left out, anything. */
  from?: string | null;
}

// git writes a reflog between the moves of two refs, and on a full disk stops there with only the first one moved.
const UPDATE_ARGS = ["-c", "core.fsync=reference", "-c", "core.logAllRefUpdates=false", "update-ref", "--stdin"];
const LOST_RACE = /but expected|reference already exists|unable to resolve reference '[^']*'$/m;
const LOCK_ATTEMPTS = 5;

/** The refs with these names or below them, and their object ids. */
export async function listRefs(repository: Repository, prefixes: readonly string[]): Promise<Map<string, string>> {
  const text = await gitText(repository, ["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes]);
  return new Map(text ? text.split("\n").map((line) => line.split(" ") as [string, string]) : []);
}

/** Moves all of the refs or none. False if another process moved one of them first. */
export async function moveRefs(repository: Repository, moves: readonly RefMove[]): Promise<boolean> {
  const lines = moves.map(({ ref, to, from }) =>
    from === null ? `create ${ref} ${to}` : `update ${ref} ${to}${from ? ` ${from}` : ""}`,
  );
  // Between `start` and `commit`, input that breaks off moves nothing.
  const input = `start\n${lines.join("\n")}\ncommit\n`;
  const refs = moves.map(({ ref }) => ref);
  for (let attempt = 1; ; attempt++) {
    const result = await tryGit(repository, UPDATE_ARGS, { input });
    if (result.status === 0) return true;
    if (LOST_RACE.test(result.stderr)) return false;
    if (!mentionsLock(result.stderr) || attempt === LOCK_ATTEMPTS) {
      throw writeFailure(repository, result.stderr) ?? gitFailure(UPDATE_ARGS, result);
    }
    await outwaitRefLocks(repository.commonDir, refs);
  }
}

export async function deleteRefs(repository: Repository, refs: readonly string[]): Promise<void> {
  await gitText(repository, UPDATE_ARGS, { input: refs.map((ref) => `delete ${ref}\n`).join("") });
}

/** A reflog keeps the commits that a ref once held from being pruned. A ref without one is no failure. */
export async function clearReflog(repository: Repository, ref: string): Promise<void> {
  await tryGit(repository, ["reflog", "expire", "--expire=all", "--expire-unreachable=all", ref]);
}

/** Null when HEAD is detached. */
export async function currentBranch(repository: Repository): Promise<string | null> {
  // Reading the file saves a process. With reftable it holds a placeholder, and git has to be asked.
  const head = unlessGone(() => readFileSync(join(repository.gitDir, "HEAD"), "utf8")) ?? "";
  if (/^[0-9a-f]{40,64}\s*$/.test(head)) return null;
  const named = /^ref: (refs\/heads\/(?!\.invalid)[^\r\n]+)/.exec(head)?.[1];
  const ref = named ?? (await askGit(repository, ["symbolic-ref", "--quiet", "HEAD"]));
  return ref?.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : null;
}

/** git holds a ref's lock for milliseconds. One that is this old was left by a killed process. */
const REF_LOCK_MS = 3_000;
/** With reftable, all refs share one lock, which may be that of the user's own work. It gets longer. */
const TABLE_LOCK_MS = 10_000;

export function mentionsLock(stderr: string): boolean {
  return /\.lock': File exists|cannot lock references|data is locked/.test(stderr);
}

/** Waits until the locks on these refs are released, and removes those that nobody will release. */
export async function outwaitRefLocks(gitDir: string, refs: readonly string[]): Promise<void> {
  await Promise.all([
    ...refs.map((ref) => outwait(join(gitDir, `${ref}.lock`), REF_LOCK_MS)),
    outwait(join(gitDir, "reftable", "tables.list.lock"), TABLE_LOCK_MS),
  ]);
}

async function outwait(path: string, staleMs: number): Promise<void> {
  const identify = () => fs.stat(path).catch(() => null);
  const first = await identify();
  if (!first) return;
  const isReleased = async () => {
    const lock = await identify();
    return lock?.ino !== first.ino || lock.mtimeMs !== first.mtimeMs;
  };
  const age = Math.max(Date.now() - first.mtimeMs, 0);
  if (await waitUntil(isReleased, { timeoutMs: staleMs - age })) return;
  // If this fails, git's next attempt reports the lock.
  await fs.rm(path, { force: true }).catch(() => {});
}

const USUAL_NAMES = ["main", "master", "trunk"];

/** The refs that may be the default branch, the likeliest first. */
export function defaultBranchRefs(remotes: readonly string[]): string[] {
  return [
    ...remotes.flatMap((remote) => ["HEAD", ...USUAL_NAMES].map((name) => `refs/remotes/${remote}/${name}`)),
    ...USUAL_NAMES.map((name) => `refs/heads/${name}`),
  ];
}
