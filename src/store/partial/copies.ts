import fs from "node:fs";
import { join } from "node:path";
import { unlessGone, writeAtomically } from "../../base/files.ts";
import { asObject, parseJson } from "../../base/json.ts";
import { OBJECT_ID } from "../../core/bundle/handoff.ts";
import { type Clone, ownPath } from "../../git/own-files.ts";
import type { PartialArea } from "../../git/partial.ts";
import { type Remote, readRemotes } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import type { Tips } from "../addition.ts";

// A large store is not fetched whole until somebody asks for that. Its partial copy stands in for the tracking refs:
// the remote's tips, and the objects that commands have read. Deleting it loses nothing.

const TIPS = "tips.json";

export function areaOf(repository: Repository, remote: Remote): PartialArea {
  return { repository, remote, folder: join(ownPath(repository, "partial"), encodeURIComponent(remote.name)) };
}

export function hasPartialCopies(clone: Clone): boolean {
  return Boolean(unlessGone(() => fs.readdirSync(ownPath(clone, "partial")))?.length);
}

/** Null if there is no copy of the store with this ref. */
export function readTips({ folder }: PartialArea, ref: string): Tips | null {
  const saved = asObject(parseJson(unlessGone(() => fs.readFileSync(join(folder, TIPS), "utf8")) ?? ""));
  const [store, notes = null] = [saved.store, saved.notes].map((id) =>
    typeof id === "string" && OBJECT_ID.test(id) ? id : null,
  );
  return saved.ref === ref && store ? { store, notes } : null;
}

export function writeTips({ folder }: PartialArea, ref: string, tips: Tips): void {
  writeAtomically(join(folder, TIPS), JSON.stringify({ ref, ...tips }));
}

export function commitsOf({ store, notes }: Tips): string[] {
  return notes ? [store, notes] : [store];
}

export function removeCopy({ folder }: PartialArea): Promise<void> {
  return remove(folder);
}

/** No fetch would take what was forgotten out of the copy of a remote that was renamed or removed. */
export async function removeOrphanedCopies(repository: Repository): Promise<void> {
  if (!hasPartialCopies(repository)) return;
  const inUse = (await readRemotes(repository)).all.map((remote) => areaOf(repository, remote));
  await removeAllBut(repository, inUse);
}

/** No `git gc` reaches the copies. This leaves only those in use, and in them only what their remotes hold. */
export async function pruneCopies(clone: Clone, inUse: readonly { area: PartialArea; tips: Tips }[]): Promise<void> {
  await removeAllBut(
    clone,
    inUse.map(({ area }) => area),
  );
  for (const { area, tips } of inUse) await (await import("../../git/partial.ts")).repack(area, commitsOf(tips));
}

async function removeAllBut(clone: Clone, kept: readonly PartialArea[]): Promise<void> {
  const root = ownPath(clone, "partial");
  const folders = (unlessGone(() => fs.readdirSync(root)) ?? []).map((name) => join(root, name));
  await Promise.all(folders.filter((folder) => !kept.some((area) => area.folder === folder)).map(remove));
}

function remove(folder: string): Promise<void> {
  // On Windows a reader holds its files until it has been idle for a moment.
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
