import fs from "node:fs";
import { join } from "node:path";
import { removeFile, unlessGone, writeAtomically } from "../base/files.ts";
import { type Clone, ownPath } from "../git/own-files.ts";
import { findEntries } from "./find.ts";
import { notFetchedIn } from "./partial/not-fetched.ts";
import type { Store } from "./store.ts";
import { linkCommits, type Rewrite } from "./write.ts";

// Hooks use no network, so a rebase or an amend sees only the handoffs that are here. Each is kept until the next
// fetch, which may bring more handoffs of the commits that it replaced.

/** A clone without a remote never fetches. */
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

export function hasKeptRewrites(clone: Clone): boolean {
  return keptFiles(clone).length > 0;
}

/** For a store that was just fetched. They stay for the next fetch if a partial copy still lacks something. */
export async function replayRewrites(store: Store): Promise<void> {
  if (store.partial.size > 0 && !store.mayFetch) return;
  const files = keptFiles(store.repository);
  const events = store.layers.length > 0 ? files.map(({ path }) => readRewrites(path)) : [];
  // Asked for at once, they take one connection.
  const commits = events.flat().flatMap(({ from, to }) => [from, to]);
  const found = await Promise.all(commits.map((commit) => findEntries(store, { commit })));
  if (notFetchedIn(store).length > 0) return;
  // In their order, since a commit may have been rewritten again.
  if (found.some((entries) => entries.length > 0)) for (const rewrites of events) await linkCommits(store, rewrites);
  for (const { path } of files) removeFile(path);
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
