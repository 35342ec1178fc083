import { skippedPaths } from "../../git/checkout.ts";
import { pathsWithCrlf, visibleInFiles } from "../../git/file-system.ts";
import { displayPath, type RawPath } from "../../git/raw-path.ts";
import type { Repository } from "../../git/repository.ts";
import type { Scratch } from "../../git/scratch.ts";
import { MODE, type PathChange, reversed, sameVersion, type Version } from "../../git/trees.ts";

/** Each list but `files` leads from HEAD. */
interface IndexInput {
  heldStaged: PathChange[];
  staged: PathChange[];
  uncommitted: PathChange[];
  /** The files that are about to be written or removed. */
  files: PathChange[];
  ownStaged: ReadonlySet<RawPath>;
}

/** The index as the sender had it, and with the changes that git would not see in this clone's files. */
export async function planIndex(
  repository: Repository,
  scratch: Scratch,
  { heldStaged, staged, uncommitted, files, ownStaged }: IndexInput,
): Promise<{ entries: PathChange[]; unskipped: PathChange[] }> {
  const entries = new Map(reversed(heldStaged).map((change) => [change.path, change]));
  const want = ({ path, before }: PathChange, after: Version | null) =>
    entries.set(path, { path, before: entries.has(path) ? (entries.get(path)?.before ?? null) : before, after });
  for (const change of staged) want(change, change.after);

  const [skipped, visible] = await Promise.all([skippedPaths(repository), visibleInFiles(repository)]);
  const unstaged = uncommitted
    .filter(({ path }) => !ownStaged.has(path))
    .map((change) => ({
      ...change,
      before: entries.has(change.path) ? (entries.get(change.path)?.after ?? null) : change.before,
    }));
  const unseen = new Set([
    ...unstaged.filter(({ path, after }) => !after && skipped.has(path)),
    ...(visible.symlinks ? [] : unstaged.filter((change) => togglesMode(change, MODE.symlink))),
    ...(visible.letterCase ? [] : renamedByCase(unstaged)),
    ...(visible.lineEnds ? [] : await togglingCrlf(scratch, unstaged)),
  ]);
  for (const change of unstaged) {
    const { before: entry, after } = change;
    if (unseen.has(change)) want(change, after);
    else if (after && !visible.executableBit && togglesMode(change, MODE.executable)) {
      want(
        change,
        entry && entry.mode !== MODE.symlink && after.mode !== MODE.symlink ? { ...entry, mode: after.mode } : after,
      );
    }
  }
  // Once it is staged, git looks for a file that is outside a sparse checkout.
  const placed = new Set([...uncommitted, ...files].map(({ path }) => path));
  const unskipped = staged.flatMap(({ path, before }) =>
    skipped.has(path) && !placed.has(path) ? [{ path, before: null, after: before }] : [],
  );
  return { entries: [...entries.values()].filter(({ before, after }) => !sameVersion(before, after)), unskipped };
}

function togglesMode({ before, after }: PathChange, mode: Version["mode"]): boolean {
  return after !== null && (before?.mode === mode) !== (after.mode === mode);
}

/** Both sides of each rename that changes only the case of letters. */
function renamedByCase(changes: PathChange[]): PathChange[] {
  const folded = ({ path }: PathChange): string => displayPath(path).toLowerCase();
  const removed = new Set(changes.filter(({ before, after }) => before && !after).map(folded));
  const added = new Set(changes.filter(({ before, after }) => !before && after).map(folded));
  return changes.filter((change) => removed.has(folded(change)) && added.has(folded(change)));
}

/** With `core.autocrlf`, git reads a file's CRLF as LF unless the version in the index has CRLF too. */
async function togglingCrlf(scratch: Scratch, changes: PathChange[]): Promise<PathChange[]> {
  const written = changes.filter(({ after }) => after);
  if (written.length === 0) return [];
  const crlfIn = (side: "before" | "after") =>
    pathsWithCrlf(
      scratch,
      written.map((change) => [change.path, change[side]]),
    );
  const [before, after] = await Promise.all([crlfIn("before"), crlfIn("after")]);
  return written.filter(({ path }) => before.has(path) !== after.has(path));
}
