import fs from "node:fs";
import { basename, join } from "node:path";
import { HandoffError, messageOf } from "../../base/errors.ts";
import { removeTree } from "../../base/files.ts";
import { isProcessAlive } from "../../base/processes.ts";
import { checkOutInto } from "../../git/checkout.ts";
import { fileAt, foldersAbove, type RawPath } from "../../git/raw-path.ts";
import type { Scratch } from "../../git/scratch.ts";
import type { PathChange } from "../../git/trees.ts";

// `git apply` deletes files before it writes them, and stops halfway when the disk is full. Here all files are written
// first, in the worktree so that a rename can move them. After a crash each path holds its old or its new version.

const STAGING = /^\.git-handoff-(\d+)-\w{6}$/;

type Undo = () => void;

/** Makes the changes, whose new versions are in `tree`, or none of them. */
export async function placeFiles(scratch: Scratch, tree: string, changes: PathChange[]): Promise<void> {
  if (changes.length === 0) return;
  const root = scratch.cwd;
  const written = changes.filter(({ after }) => after).map(({ path }) => path);
  const removed = changes.filter(({ after }) => !after).map(({ path }) => path);
  const removing = [...removed];
  // git converts a file by the attributes that are on disk, so those that arrive or go must do so first.
  const batches = changes.some(({ path }) => isAttributes(path))
    ? [written.filter(isAttributes), written.filter((path) => !isAttributes(path))]
    : [written];
  const undo: Undo[] = [];
  let staging: string | undefined;
  try {
    const folder = fs.mkdtempSync(join(root, `.git-handoff-${process.pid}-`));
    staging = folder;
    fs.writeFileSync(join(folder, ".gitignore"), "*\n");
    fs.mkdirSync(join(folder, "old"));
    const backup = () => join(folder, "old", String(undo.length));
    for (const paths of batches) {
      await checkOutInto(scratch, tree, paths, `${basename(folder)}/new`);
      for (const path of removing.splice(0)) remove(root, path, backup(), undo);
      for (const path of paths) {
        makeRoom(root, path, undo);
        replace(fileAt(root, path), fileAt(join(folder, "new"), path), backup(), undo);
      }
    }
  } catch (cause) {
    for (const step of undo.reverse()) step();
    throw new HandoffError("write-failed", `Cannot write the work to ${root}: ${messageOf(cause)}`, {
      hint: "Nothing was changed. Check the folder's permissions and free space, then run the command again.",
      cause,
    });
  } finally {
    if (staging) removeStaging(staging);
  }
  for (const path of removed) removeEmptyParents(root, path);
}

function isAttributes(path: RawPath): boolean {
  return `/${path}`.endsWith("/.gitattributes");
}

export function removeAbandonedStaging(root: string): void {
  for (const entry of fs.readdirSync(root, { withFileTypes: true })) {
    const owner = entry.isDirectory() ? STAGING.exec(entry.name)?.[1] : undefined;
    if (owner && !isProcessAlive(Number(owner))) removeStaging(join(root, entry.name));
  }
}

function removeStaging(folder: string): void {
  // Its .gitignore goes last, so that git never shows what remains.
  for (const name of ["new", "old", "."]) removeTree(join(folder, name));
}

function remove(root: string, path: RawPath, backup: string, undo: Undo[]): void {
  fs.renameSync(fileAt(root, path), backup);
  undo.push(() => fs.renameSync(backup, fileAt(root, path)));
}

/** Makes the folders that lead to a path, never through a symbolic link, and clears empty ones from the path itself. */
function makeRoom(root: string, path: RawPath, undo: Undo[]): void {
  for (const folder of foldersAbove(path).map((name) => fileAt(root, name))) {
    if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    fs.mkdirSync(folder);
    undo.push(() => fs.rmdirSync(folder));
  }
  const clear = (name: RawPath): void => {
    const folder = fileAt(root, name);
    if (!fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
    for (const child of fs.readdirSync(folder, "latin1")) clear(`${name}/${child}`);
    fs.rmdirSync(folder);
    undo.push(() => fs.mkdirSync(folder));
  };
  clear(path);
}

function replace(file: Buffer, staged: Buffer, backup: string, undo: Undo[]): void {
  const old = fs.lstatSync(file, { throwIfNoEntry: false });
  if (old?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(file, "buffer"), backup);
  else if (old) fs.copyFileSync(file, backup, fs.constants.COPYFILE_FICLONE);
  if (old?.isFile()) keepPermissions(old.mode, staged);
  fs.renameSync(staged, file);
  undo.push(() => (old ? fs.renameSync(backup, file) : fs.unlinkSync(file)));
}

/** git knows only whether a file is executable. Who may read or write it is this user's choice. */
function keepPermissions(mode: number, file: Buffer): void {
  const stats = fs.lstatSync(file);
  if (!stats.isFile()) return;
  const executable = mode & 0o100 ? mode & 0o111 : (mode & 0o444) >> 2;
  fs.chmodSync(file, (mode & 0o666) | (stats.mode & 0o100 ? executable : 0));
}

function removeEmptyParents(root: string, path: RawPath): void {
  try {
    for (const folder of foldersAbove(path).reverse()) fs.rmdirSync(fileAt(root, folder));
  } catch {
    // The first folder that is not empty ends the climb.
  }
}
