// A brief that an agent cannot read in `.git` is lent to it in a folder of its own. The clone keeps a list of these,
// for when the launcher is killed or returns before the agent has read it.

import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { removeFile, removeTree, unlessGone } from "../base/files.ts";
import { DAY } from "../base/time.ts";
import { LENT_BRIEF_FOLDER } from "../core/bundle/resume-marker.ts";
import { type Clone, ownPath } from "../git/own-files.ts";

const LENT_FOR_MS = DAY;

export function lendBrief(clone: Clone | null, parent: string, text: string): { path: string; remove(): void } {
  // A new name, because a repository could hold a link or its own ignore rules under a fixed one.
  const folder = keepingTime(parent, () => fs.mkdtempSync(join(parent, LENT_BRIEF_FOLDER)));
  const path = join(folder, "brief.md");
  // First, so that git never sees the brief. The nearest ignore file wins, and this one covers itself.
  fs.writeFileSync(join(folder, ".gitignore"), "*\n");
  fs.writeFileSync(path, text, { mode: 0o600 });
  const entry = clone && listed(clone, folder);
  return { path, remove: () => (entry ? takeBack(entry) : removeFolder(folder)) };
}

export function removeLentBriefs(clone: Clone, olderThanMs = Number.NEGATIVE_INFINITY): void {
  const list = ownPath(clone, "lent-briefs");
  for (const entry of (unlessGone(() => fs.readdirSync(list)) ?? []).map((name) => join(list, name))) {
    const stats = fs.statSync(entry, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > olderThanMs) takeBack(entry);
  }
}

/** Null where a sandbox keeps `.git` read-only. */
function listed(clone: Clone, folder: string): string | null {
  const list = ownPath(clone, "lent-briefs");
  const entry = join(list, basename(folder));
  try {
    fs.mkdirSync(list, { recursive: true });
    fs.writeFileSync(entry, folder);
    removeLentBriefs(clone, LENT_FOR_MS);
    return entry;
  } catch {
    return null;
  }
}

function takeBack(entry: string): void {
  const folder = unlessGone(() => fs.readFileSync(entry, "utf8")) ?? "";
  if (basename(folder).startsWith(LENT_BRIEF_FOLDER)) removeFolder(folder);
  removeFile(entry);
}

function removeFolder(folder: string): void {
  // Before the file that hides it.
  removeFile(join(folder, "brief.md"));
  keepingTime(dirname(folder), () => removeTree(folder));
}

/** A folder's time stands for when a file in it was deleted, so a later one would make test results stale. */
function keepingTime<Value>(folder: string, change: () => Value): Value {
  const before = fs.statSync(folder, { throwIfNoEntry: false });
  const value = change();
  try {
    if (before) fs.utimesSync(folder, before.atimeMs / 1000, before.mtimeMs / 1000);
  } catch {
    // Only its owner may set it.
  }
  return value;
}
