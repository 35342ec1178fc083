import { digestOf } from "../../base/digest.ts";
import { CARRIED_BYTES } from "../../base/limits.ts";
import { oneLine } from "../../base/text.ts";
import type { Changes } from "../../core/bundle/schema.ts";
import { type RawCommit, withoutReplacements } from "../../git/commit-objects.ts";
import { resolveNames } from "../../git/history.ts";
import { objectSizes } from "../../git/objects.ts";
import { displayPath, type RawPath } from "../../git/raw-path.ts";
import type { Scratch } from "../../git/scratch.ts";
import { blobsOf, diffTrees, emptyTree, type PathChange, touchesSubmodule, treeWithVersions } from "../../git/trees.ts";
import { type CommitsFile, MOST_COMMITS, writeCommitsFile } from "./commits-file.ts";
import { rebuildCommits } from "./rebuild-commits.ts";
import { type Rules, screenTrees } from "./screen.ts";

type Obstacle = NonNullable<Changes["commits_left_out"]>;

/** What the patch cannot tell: how the work was divided into commits and the index. */
interface History {
  head: string | null;
  /** Parents first. Null for one that cannot be read. */
  commits: (RawCommit | null)[];
  /** The tree of the index; null if that has conflicts. */
  staged: string | null;
  /** The files that stay out of the patch, and so out of what was staged too. */
  leftOut: ReadonlySet<string>;
}

export interface CarriedCommits {
  file?: Buffer;
  /** The files that it shows. */
  paths: string[];
  described: Pick<Changes, "commits" | "commits_left_out" | "staged_left_out">;
}

interface Step {
  patch: Buffer;
  paths: RawPath[];
}

/**
 * Screens each commit as a patch is screened. A commit cannot lose a file and keep its id, so they travel all or none.
 * Export and the publish gate both use this, and get the same bytes under the same rules.
 */
export async function carryCommits(given: Scratch, history: History, rules: Rules): Promise<CarriedCommits> {
  const scratch = withoutReplacements(given);
  const { head, commits } = history;
  const staying = (obstacle: Obstacle): CarriedCommits => ({
    paths: [],
    described: commits.length > 0 ? { commits_left_out: obstacle } : { staged_left_out: obstacle },
  });
  if (commits.length > MOST_COMMITS) return staying({ reason: "too-many" });

  const screen = stepScreen(scratch, rules);
  const steps: (CommitsFile["steps"][number] & Step)[] = [];
  for (const commit of commits) {
    if (!commit) return staying({ reason: "unsound" });
    const reason = reasonAgainstText(commit, rules);
    const parent = await nearestParent(scratch, commit);
    if (reason || !parent) return staying({ reason: reason ?? "unsound", id: commit.id });
    const step = await screen(parent.tree, commit.tree, parent.changes);
    if ("reason" in step) return staying({ ...step, id: commit.id });
    steps.push({ commit, from: parent.id, ...step });
  }

  const index = await screenStaged(scratch, history, screen);
  const [staged, unstaged] = "reason" in index ? [null, { staged_left_out: index }] : [index, {}];
  if (steps.length === 0 && !staged?.patch.length) return { paths: [], described: unstaged };
  const content = { steps, staged: staged?.patch ?? Buffer.alloc(0) };
  const file = writeCommitsFile(content);
  if (file.length > CARRIED_BYTES.total) return staying({ reason: "too-large" });
  // Done as the receiver will, which proves that it can be done.
  if ("fault" in (await rebuildCommits(scratch, content, head))) return staying({ reason: "unsound" });
  return {
    file,
    paths: [...new Set([...steps, ...(staged ? [staged] : [])].flatMap(({ paths }) => paths.map(displayPath)))],
    described: { commits: { digest: digestOf(file), bytes: file.length, count: steps.length, head }, ...unstaged },
  };
}

type StepScreen = (from: string, to: string, changes: PathChange[]) => Promise<Step | Obstacle>;

/** It keeps count, so that too much in all is turned down before it is read. */
function stepScreen(scratch: Scratch, rules: Rules): StepScreen {
  let total = 0;
  const at = (path: RawPath, reason: Obstacle["reason"]) => ({ reason, path: oneLine(displayPath(path), 200) });
  return async (from, to, changes) => {
    if (changes.length === 0) return { patch: Buffer.alloc(0), paths: [] };
    const submodule = changes.find(touchesSubmodule);
    if (submodule) return at(submodule.path, "submodule");
    const sizes = await objectSizes(scratch, changes.flatMap(blobsOf));
    for (const change of changes) {
      const bytes = Math.max(...blobsOf(change).map((id) => sizes.get(id) ?? 0));
      if (bytes > CARRIED_BYTES.file) return at(change.path, "too-large");
      total += bytes;
    }
    if (total > CARRIED_BYTES.total) return { reason: "too-large" };
    const { patch, paths, leftOut } = await screenTrees(scratch, [from, to], changes, rules);
    const [first] = leftOut;
    return first ? at(...first) : { patch, paths };
  };
}

async function screenStaged(scratch: Scratch, history: History, screen: StepScreen): Promise<Step | Obstacle> {
  if (history.staged === null) return { reason: "unmerged" };
  const from = history.head ?? emptyTree(scratch);
  const all = await diffTrees(scratch, from, history.staged);
  const travelling = all.filter(({ path }) => !history.leftOut.has(displayPath(path)));
  if (travelling.length === all.length) return screen(from, history.staged, all);
  const tree = await treeWithVersions(
    scratch,
    from,
    travelling.map(({ path, after }) => [path, after]),
  );
  return screen(from, tree, await diffTrees(scratch, from, tree));
}

/** A merge of the default branch differs from its first parent by all that others did meanwhile. */
async function nearestParent(scratch: Scratch, { parents, tree }: RawCommit) {
  const trees = await resolveNames(
    scratch,
    parents.map((id) => `${id}^{tree}`),
  );
  const options: { id: string | null; tree: string; changes: PathChange[] }[] = [];
  for (const [index, id] of (parents.length > 0 ? parents : [null]).entries()) {
    const from = id ? trees[index] : emptyTree(scratch);
    if (!from) return null;
    options.push({ id, tree: from, changes: await diffTrees(scratch, from, tree) });
  }
  return options.toSorted((one, other) => one.changes.length - other.changes.length)[0];
}

/** Object ids and signatures look like secrets, and are none. */
const OPAQUE_HEADERS =
  /^(?:tree|parent|mergetag object) [0-9a-f]+$|-----BEGIN (PGP SIGNATURE|SSH SIGNATURE|SIGNED MESSAGE)-----\n(?: [\w+/=]*\n)* -----END \1-----/gm;

function reasonAgainstText({ bytes }: RawCommit, { redactor }: Rules): "author" | "message" | null {
  const text = bytes.toString();
  const end = text.includes("\n\n") ? text.indexOf("\n\n") : text.length;
  if (redactor.holdsSecret(text.slice(0, end).replace(OPAQUE_HEADERS, ""))) return "author";
  return redactor.holdsSecret(text.slice(end)) ? "message" : null;
}
