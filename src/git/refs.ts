import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { mentionsLock, outwaitRefLocks } from "./ref-locks.ts";
import type { Repository } from "./repository.ts";
import { askGit, gitFailure, gitText, tryGit } from "./run.ts";
import { writeFailure } from "./write-failure.ts";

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

/** A reflog keeps the commits that a ref once held from being pruned. A ref without one is no failure. */
export async function clearReflog(repository: Repository, ref: string): Promise<void> {
  await tryGit(repository, ["reflog", "expire", "--expire=all", "--expire-unreachable=all", ref]);
}

/** Null when HEAD is detached. */
export async function currentBranch(repository: Repository): Promise<string | null> {
  // Reading the file saves a process. With reftable it holds a placeholder, and git has to be asked.
  const head = await readFile(join(repository.gitDir, "HEAD"), "utf8").catch(() => "");
  if (/^[0-9a-f]{40,64}\s*$/.test(head)) return null;
  const named = /^ref: (refs\/heads\/(?!\.invalid)[^\r\n]+)/.exec(head)?.[1];
  const ref = named ?? (await askGit(repository, ["symbolic-ref", "--quiet", "HEAD"]));
  return ref?.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : null;
}
