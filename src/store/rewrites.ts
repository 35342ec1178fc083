import fs from "node:fs";
import { join } from "node:path";
import { removeFile, unlessGone, writeAtomically } from "../base/files.ts";
import { type Clone, ownPath } from "../git/own-files.ts";
import { findEntries } from "./find.ts";
import { notFetchedIn } from "./partial/not-fetched.ts";
import type { Store } from "./store.ts";
import { linkCommits, type Rewrite } from "./write.ts";

// Hooks use no network, so a rebase or an amend sees only the handoffs that are here. Each is kept for the next
// fetch from each remote, which may bring more handoffs of the commits that it replaced.

const MOST_KEPT = 200;

/** Attaches the handoffs of rewritten commits to their successors: now, and again after the next fetch. */
export async function recordRewrites(store: Store, rewrites: readonly Rewrite[]): Promise<void> {
  const folder = ownPath(store.repository, "rewrites");
  fs.mkdirSync(folder, { recursive: true });
  const kept = keptFiles(store.repository);
  const name = `${(kept.at(-1)?.number ?? 0) + 1}-${process.pid}`;
  writeAtomically(join(folder, name), rewrites.map(({ from, to }) => `${from} ${to}\n`).join(""));
  for (const { path } of kept.slice(0, 1 - MOST_KEPT)) removeFile(path);
  if (store.layers.length > 0) await linkCommits(store, rewrites);
}

/** True if there has been a rewrite since that remote was last fetched. */
export function hasNewRewrites(clone: Clone, remote: string): boolean {
  return filesSinceReplay(clone, remote).length > 0;
}

/** For a remote that was just fetched. If a partial copy still lacks something, the next fetch tries again. */
export async function replayRewrites(store: Store, remote: string): Promise<void> {
  const files = filesSinceReplay(store.repository, remote);
  const last = files.at(-1);
  if (!last || (store.partial.size > 0 && !store.mayFetch)) return;
  const events = files.map(({ path }) => readRewrites(path));
  // Asked for at once, they take one connection.
  const commits = events.flat().flatMap(({ from, to }) => [from, to]);
  const found = await Promise.all(commits.map((commit) => findEntries(store, { commit })));
  if (notFetchedIn(store).length > 0) return;
  // In their order, since a commit may have been rewritten again.
  if (found.some((entries) => entries.length > 0)) for (const rewrites of events) await linkCommits(store, rewrites);
  writeAtomically(markPath(store.repository, remote), `${last.number}`);
}

function filesSinceReplay(clone: Clone, remote: string): { path: string; number: number }[] {
  const replayed = Number(unlessGone(() => fs.readFileSync(markPath(clone, remote), "utf8"))) || 0;
  return keptFiles(clone).filter(({ number }) => number > replayed);
}

function markPath(clone: Clone, remote: string): string {
  return join(ownPath(clone, "rewrites"), `replayed-${encodeURIComponent(remote)}`);
}

/** Oldest first. */
function keptFiles(clone: Clone): { path: string; number: number }[] {
  const folder = ownPath(clone, "rewrites");
  return (unlessGone(() => fs.readdirSync(folder)) ?? [])
    .filter((name) => /^\d+-\d+$/.test(name))
    .map((name) => ({ path: join(folder, name), number: Number.parseInt(name, 10) }))
    .sort((a, b) => a.number - b.number);
}

function readRewrites(path: string): Rewrite[] {
  const lines = (unlessGone(() => fs.readFileSync(path, "utf8")) ?? "").matchAll(
    /^([0-9a-f]{40,64}) ([0-9a-f]{40,64})$/gm,
  );
  return Array.from(lines, ([, from = "", to = ""]) => ({ from, to }));
}
