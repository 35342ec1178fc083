import { parseCommit, type RawCommit } from "../../git/commit-objects.ts";
import type { Repository } from "../../git/repository.ts";

// Text and not a git bundle, so that what leaves can be screened, shown and searched. docs/format.md has the format.

export interface CommitsFile {
  /** Parents first. Each patch makes its commit's tree of the tree of `from`: a parent, or null for the empty tree. */
  steps: { commit: RawCommit; from: string | null; patch: Buffer }[];
  /** From the last commit to the index. */
  staged: Buffer;
}

/** Each takes a dozen git processes to screen. */
export const MOST_COMMITS = 100;

const FIRST_LINE = "git-handoff commits 1\n";
const HEADING = /^(commit|patch|staged) ([0-9a-f]{40,64}|-) (\d{1,9})\n/;

export function writeCommitsFile({ steps, staged }: CommitsFile): Buffer {
  const section = (kind: string, id: string | null, content: Buffer) => [
    Buffer.from(`${kind} ${id ?? "-"} ${content.length}\n`),
    content,
    Buffer.from("\n"),
  ];
  return Buffer.concat([
    Buffer.from(FIRST_LINE),
    ...steps.flatMap(({ commit, from, patch }) => [
      ...section("commit", commit.id, commit.bytes),
      ...section("patch", from, patch),
    ]),
    ...section("staged", null, staged),
  ]);
}

/** Null if it is not such a file, or a commit in it has another id than it claims. */
export function readCommitsFile(repository: Repository, file: Buffer): CommitsFile | null {
  if (file.toString("latin1", 0, FIRST_LINE.length) !== FIRST_LINE) return null;
  let position = FIRST_LINE.length;
  const take = (kind: string) => {
    const [heading, found, id = "-", size] = HEADING.exec(file.toString("latin1", position, position + 100)) ?? [];
    if (!heading || found !== kind) return null;
    const start = position + heading.length;
    position = start + Number(size) + 1;
    return { id: id === "-" ? null : id, content: file.subarray(start, position - 1) };
  };

  const steps: CommitsFile["steps"] = [];
  for (let named = take("commit"); named; named = take("commit")) {
    const [commit, patch] = [parseCommit(repository, named.content), take("patch")];
    if (!commit || commit.id !== named.id || !patch || steps.length === MOST_COMMITS) return null;
    if (patch.id !== null && !commit.parents.includes(patch.id)) return null;
    steps.push({ commit, from: patch.id, patch: patch.content });
  }
  const staged = take("staged");
  return staged && position === file.length ? { steps, staged: staged.content } : null;
}

/** The commits that those in the file build on. */
export function prerequisitesOf({ steps }: CommitsFile): string[] {
  const own = new Set(steps.map(({ commit }) => commit.id));
  return [...new Set(steps.flatMap(({ commit }) => commit.parents))].filter((id) => !own.has(id));
}
