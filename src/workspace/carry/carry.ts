import fs from "node:fs";
import { digestOf } from "../../base/digest.ts";
import { HandoffError } from "../../base/errors.ts";
import { CARRIED_BYTES, MIB } from "../../base/limits.ts";
import type { GitState } from "../../core/bundle/schema.ts";
import { commitsBeyond, withoutReplacements } from "../../git/commit-objects.ts";
import { changedPathsMatching, filePatches, patchedTree } from "../../git/diff.ts";
import { branchesOn, newestPushed } from "../../git/history.ts";
import { objectSizes } from "../../git/objects.ts";
import { displayPath, fileAt, type RawPath } from "../../git/raw-path.ts";
import type { Repository } from "../../git/repository.ts";
import { gitText } from "../../git/run.ts";
import { type Scratch, withEmptyIndex, withScratch } from "../../git/scratch.ts";
import { dirtyInSubmodules, readStatus } from "../../git/status.ts";
import {
  diffTrees,
  emptyTree,
  indexFiles,
  type PathChange,
  readTree,
  setVersions,
  stagedTree,
  touchesSubmodule,
  writeTree,
} from "../../git/trees.ts";
import { hashWorktreeIn, requireWorktree } from "../fingerprint.ts";
import { carryCommits } from "./carry-commits.ts";
import { MOST_COMMITS } from "./commits-file.ts";
import type { CarriedWork } from "./rescreen.ts";
import { joinPatches, type LeftOut, type Rules, type Screening, screenPatches } from "./screen.ts";

interface CarryOptions extends Rules {
  /** The remote that the receiver has; null for any. */
  remote: string | null;
}

/**
 * The unpushed and uncommitted work as one patch from a commit that the remote has, and beside it the commits and the
 * index; null if there is none. Content is examined in a scratch area, so nothing that is left out reaches the
 * repository's objects.
 */
export async function carryChanges(
  repository: Repository,
  git: GitState,
  { settings, redactor, remote }: CarryOptions,
): Promise<CarriedWork | null> {
  requireWorktree(repository);
  const { base, known } = await chooseBase(repository, git, remote);
  const from = base ?? emptyTree(repository);
  return withScratch(repository, async (scratch) => {
    const [status, nested] = await Promise.all([readStatus(scratch), dirtyInSubmodules(repository)]);
    const staged = await stagedTree(scratch);
    const hashed = await hashWorktreeIn(scratch, status);
    const [work, inIndex, excluded, included] = await Promise.all([
      diffTrees(scratch, from, hashed.fingerprint),
      staged ? diffTrees(scratch, hashed.head ?? emptyTree(scratch), staged) : [],
      changedPathsMatching(scratch, [from, hashed.fingerprint], settings.changes.exclude),
      changedPathsMatching(scratch, [from, hashed.fingerprint], settings.changes.include),
    ]);
    // Where unpushed commits cancel out, an empty patch still tells the receiver which commit to start from.
    if (status.entries.length === 0 && nested.length === 0 && base === git.head) return null;

    const indexed = new Map(inIndex.map(({ path, after }) => [path, after]));
    const uncommitted = new Map(
      hashed.changes.map(({ path, before }) => [path, (indexed.has(path) ? indexed.get(path) : before)?.id]),
    );
    const { candidates, unread } = await weighChanges(scratch, work, { uncommitted, excluded });
    const { patch, leftOut } = await screenWork(scratch, from, candidates, {
      work,
      unread,
      excluded,
      included,
      redactor,
    });
    if (patch.length > CARRIED_BYTES.total) throw tooMuchToCarry(patch.length, candidates);
    // No tree shows these, nor a nested repository that has no commit yet.
    for (const path of nested) leftOut.set(path, "submodule");
    for (const { path, worktree } of status.entries) if (worktree === "repository") leftOut.set(path, "submodule");
    const left_out = [...leftOut]
      .sort(([one], [other]) => (one < other ? -1 : 1))
      .map(([path, reason]) => ({ path: displayPath(path), reason }));

    const result_tree = await resultOf(scratch, from, patch);
    const commits = git.head
      ? await commitsBeyond(withoutReplacements(scratch), git.head, known, MOST_COMMITS + 1)
      : [];
    const history = { head: git.head, commits, staged, leftOut: new Set(left_out.map(({ path }) => path)) };
    const { file, described } = await carryCommits(scratch, history, { settings, redactor });
    const changes = { base, patch_sha256: digestOf(patch), bytes: patch.length, result_tree, left_out, ...described };
    return { patch, commits: file, changes };
  });
}

/** A null base stands for the empty tree. `known` is all that the receiver can get elsewhere, as rev-list takes it. */
async function chooseBase(
  repository: Repository,
  { head, base }: GitState,
  remote: string | null,
): Promise<{ base: string | null; known: string[] }> {
  if (head === null) return { base: null, known: [] };
  // A remote that holds only handoffs has no branches; the receiver then has the code from another one.
  for (const name of new Set([remote, null])) {
    const pushed = await newestPushed(repository, head, name);
    if (pushed) return { base: pushed, known: [branchesOn(name)] };
  }
  if ((await gitText(repository, ["remote"])) !== "") return { base: null, known: [] };
  // With no remote at all, the receiver has a clone or a worktree of this repository.
  return { base: base ?? head, known: [base ?? head] };
}

/** The patch is put together from the very bytes that were screened. */
async function screenWork(scratch: Scratch, from: string, candidates: Candidate[], screening: Screening) {
  const files = await filePatches(scratch, from, await treeWith(scratch, from, candidates));
  const { kept, leftOut } = await screenPatches(scratch, files, screening);
  return { patch: joinPatches(kept), leftOut };
}

async function treeWith(scratch: Scratch, base: string, candidates: Candidate[]): Promise<string> {
  const index = withEmptyIndex(scratch);
  await readTree(index, base);
  await setVersions(
    index,
    // How git converts a file's line ends depends on the version that the index holds when it reads the file.
    candidates.map(({ path, after, onDisk }) => [path, after && { ...after, id: onDisk?.indexedId ?? after.id }]),
  );
  const uncommitted = candidates.filter(({ onDisk }) => onDisk).map(({ path }) => path);
  await indexFiles(index, uncommitted, { keepContent: true });
  return writeTree(index);
}

/** Applies the patch as the receiver will, which also proves that it can be applied. */
async function resultOf(scratch: Scratch, base: string, patch: Buffer): Promise<string> {
  const result = await patchedTree(scratch, base, patch);
  if ("tree" in result) return result.tree;
  throw new HandoffError("git-failed", `These changes cannot travel as a patch. git says: ${result.refusal}`, {
    hint: "Rename the file that git names, or list it under `changes.exclude` in .handoffrc.",
  });
}

/** A change that is small enough to be read. */
interface Candidate extends PathChange {
  /** Of the larger side, since a patch may hold either. */
  bytes: number;
  /** Set if the new content is in the worktree only. */
  onDisk: { indexedId: string | undefined } | null;
}

/** The paths that differ from HEAD, each with the blob that the user's index has for it. */
type Uncommitted = ReadonlyMap<RawPath, string | undefined>;

/** Sorts out what cannot travel whatever it holds, and refuses too much in all, before any content is stored. */
async function weighChanges(
  scratch: Scratch,
  work: PathChange[],
  { uncommitted, excluded }: { uncommitted: Uncommitted; excluded: ReadonlySet<RawPath> },
): Promise<{ candidates: Candidate[]; unread: LeftOut }> {
  const unread: LeftOut = new Map();
  for (const change of work) {
    if (touchesSubmodule(change)) unread.set(change.path, "submodule");
    // An excluded file that is gone stays in for now: it may turn out to be the old name of another.
    else if (change.after && excluded.has(change.path)) unread.set(change.path, "excluded");
  }
  const remaining = work.filter(({ path }) => !unread.has(path));
  const weighed = await withSizes(scratch, remaining, uncommitted);
  for (const { path, bytes } of weighed) if (bytes > CARRIED_BYTES.file) unread.set(path, "too-large");

  const candidates = weighed.filter(({ path }) => !unread.has(path));
  const total = candidates.reduce((sum, { path, bytes }) => sum + (excluded.has(path) ? 0 : bytes), 0);
  if (total > CARRIED_BYTES.total) throw tooMuchToCarry(total, candidates);
  return { candidates, unread };
}

function tooMuchToCarry(bytes: number, candidates: Candidate[]): HandoffError {
  const largest = candidates.toSorted((one, other) => other.bytes - one.bytes).slice(0, 3);
  const message =
    `The work to carry is ${Math.ceil(bytes / MIB)} MiB, and the limit is ${CARRIED_BYTES.total / MIB} MiB. ` +
    `The largest files are ${largest.map(({ path }) => displayPath(path)).join(", ")}.`;
  return new HandoffError("too-large", message, {
    hint: "Push your commits, ignore generated files, or list some under `changes.exclude` in .handoffrc.",
  });
}

async function withSizes(scratch: Scratch, work: PathChange[], uncommitted: Uncommitted): Promise<Candidate[]> {
  const located = work.map((change) => {
    const isDirty = change.after && uncommitted.has(change.path);
    const stats = isDirty ? fs.lstatSync(fileAt(scratch.cwd, change.path), { throwIfNoEntry: false }) : undefined;
    return { change, stats };
  });
  const stored = located.flatMap(({ change, stats }) => [change.before?.id, stats ? undefined : change.after?.id]);
  const sizes = await objectSizes(scratch, [...new Set(stored.filter((id) => id !== undefined))]);
  const sizeOf = (id = "") => sizes.get(id) ?? 0;
  return located.map(({ change, stats }) => ({
    ...change,
    bytes: Math.max(sizeOf(change.before?.id), stats?.size ?? sizeOf(change.after?.id)),
    onDisk: stats ? { indexedId: uncommitted.get(change.path) } : null,
  }));
}
