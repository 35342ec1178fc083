import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { systemCodeOf } from "../../../base/errors.ts";
import { removeTree } from "../../../base/files.ts";
import type { Change } from "./changes.ts";
import { isLink, isPresent, writing } from "./files.ts";

// A hook that cannot take lines of sh moves to a folder beside the hooks, and a script in its place calls it. Many
// hooks look at their own name, at the folder above, or at their neighbours. All three stay as they were: the name and
// the depth are the same, and the neighbours are linked.

const FOLDER = "hooks-before-handoff";

export function keptHookCall(event: string): string {
  return `kept="\${0%/*}/../${FOLDER}/${event}"\nif [ -x "$kept" ]; then exec "$kept" "$@"; fi\n`;
}

export function keptPath(hook: string): string {
  return join(dirname(hook), "..", FOLDER, basename(hook));
}

/** Another hook that is a link to this one would run our script in its place. */
export function isLinkedTo(hook: string): boolean {
  return neighboursOf(hook).some((path) => isLink(path) && resolve(dirname(path), fs.readlinkSync(path)) === hook);
}

export function setAside(hook: string): Change {
  const kept = keptPath(hook);
  writing(kept, () => {
    fs.mkdirSync(dirname(kept), { recursive: true });
    // One from an earlier `init`, whose script another tool has replaced since.
    if (hasKeptHook(hook)) fs.renameSync(kept, `${kept}.${Date.now()}`);
    fs.renameSync(hook, kept);
    for (const neighbour of neighboursOf(hook).filter((path) => !path.endsWith(".sample"))) {
      if (!isPresent(keptPath(neighbour))) linkIfAllowed(neighbour);
    }
  });
  return { path: kept, action: "created", what: `your own ${basename(hook)} hook, moved here; it still runs` };
}

/** Null if nothing was set aside, or if its place is taken. */
export function putBack(hook: string): Change | null {
  if (!hasKeptHook(hook) || isPresent(hook)) return null;
  const folder = dirname(keptPath(hook));
  writing(hook, () => {
    fs.renameSync(keptPath(hook), hook);
    const others = fs.readdirSync(folder).map((name) => join(dirname(hook), name));
    if (others.some(hasKeptHook)) linkIfAllowed(hook);
    else removeTree(folder);
  });
  return { path: hook, action: "restored", what: `your own ${basename(hook)} hook` };
}

export function hasKeptHook(hook: string): boolean {
  const kept = keptPath(hook);
  return isPresent(kept) && !(isLink(kept) && fs.readlinkSync(kept) === linkBackTo(hook));
}

/** Windows lets few users make links. That must not leave a hook moved, with nothing in its place to call it. */
function linkIfAllowed(hook: string): void {
  try {
    fs.symlinkSync(linkBackTo(hook), keptPath(hook));
  } catch (error) {
    if (!["EPERM", "ENOTSUP"].includes(systemCodeOf(error) ?? "")) throw error;
  }
}

function neighboursOf(hook: string): string[] {
  return fs.readdirSync(dirname(hook)).map((name) => join(dirname(hook), name));
}

function linkBackTo(hook: string): string {
  return join("..", basename(dirname(hook)), basename(hook));
}
