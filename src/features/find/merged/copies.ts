import type { Commit, Mainline } from "../../../git/graph.ts";
import type { Repository } from "../../../git/repository.ts";
import { type FileVersions, filesOfSpans, patchIdsOfSpans, type Span, span } from "../../../git/spans.ts";
import type { Work } from "./work.ts";

/** How many of the mainline's commits around the time of a handoff are compared with its work. */
const COMPARED = { before: 100, after: 500 };
/** Each of these takes a whole diff. */
const MOST_PATCHES = 200;
/** A rebase commits all its copies in one go. */
const REBASE = { commits: 20, ms: 60_000 };

/** A change to the mainline: one of its commits, or several in a row. */
interface Step {
  span: Span;
  position: number;
}

interface Search {
  work: Work;
  later: Step[];
}

type Files = ReadonlyMap<Span, FileVersions>;

/**
 * For work that a rebase, a squash or a later commit has copied to the mainline, the position at which all of it was
 * there. Any number of works takes the same few git processes.
 */
export async function findCopied(
  repository: Repository,
  line: Mainline,
  works: readonly Work[],
): Promise<Map<Work, number>> {
  const searches = works.map((work) => ({ work, later: stepsAfter(line, work) })).filter(({ later }) => later.length);
  const files = await filesOfSpans(
    repository,
    searches.flatMap(({ work, later }) => [...later.map((step) => step.span), ...ownSpans(work).flat()]),
  );
  const found = new Map<Work, number>();
  const undecided: (Search & { candidates: Step[]; dirtyAt: number })[] = [];
  const possible = await Promise.all(
    searches
      .filter((search) => mayHaveArrived(search, files))
      .map(async (search) => ({ search, ...(await search.work.readFiles()) })),
  );
  for (const { search, uncommitted, edited } of possible) {
    const { work, later } = search;
    const committed = committedFiles(work, files);
    const dirtyAt = uncommitted ? arrivalOf(uncommitted, later, files) : undefined;
    if (dirtyAt === undefined) continue;
    const whole = committed && new Map([...committed, ...(uncommitted ?? [])]);
    const position = whole?.size ? arrivalOf(whole, later, files) : undefined;
    if (position !== undefined) found.set(work, position);
    else {
      const candidates = candidatesFor(search, edited, line, files).slice(0, MOST_PATCHES);
      undecided.push({ ...search, dirtyAt, candidates });
    }
  }

  // Without context lines, a patch keeps its id when the mainline has changed the lines around it.
  const spansOf = (areCommitsHere: boolean): Span[] =>
    undecided
      .filter(({ work, candidates }) => candidates.length > 0 && (work.commits !== null) === areCommitsHere)
      .flatMap(({ work, candidates }) => [...candidates.map((step) => step.span), ...ownSpans(work).flat()]);
  const [bare, recorded] = await Promise.all([
    patchIdsOfSpans(repository, spansOf(true), 0),
    patchIdsOfSpans(repository, spansOf(false), 3),
  ]);
  for (const { work, candidates, dirtyAt } of undecided) {
    const ids = work.commits ? bare : recorded;
    const forms = work.commits
      ? ownSpans(work).map((spans) => spans.map((own) => ids.get(own)))
      : [[work.entry.patch_id]];
    const position = forms
      .filter((form) => form.length > 0)
      .map((form) => latest(form.map((id) => candidates.find((step) => id && ids.get(step.span) === id)?.position)))
      .find((each) => each !== undefined);
    if (position !== undefined) found.set(work, Math.max(position, dirtyAt));
  }
  return found;
}

/** False if the mainline has not even touched a file that the work's commits changed. */
function mayHaveArrived({ work, later }: Search, files: Files): boolean {
  const paths = [...(committedFiles(work, files)?.keys() ?? [])];
  return paths.every((path) => later.some((step) => files.get(step.span)?.has(path)));
}

function stepsAfter({ commits }: Mainline, { entry, earliest }: Work): Step[] {
  const madeAt = Date.parse(entry.created_at);
  const middle = Math.max(earliest, commits.findLastIndex(({ time }) => time < madeAt) + 1);
  const start = Math.max(earliest, middle - COMPARED.before);
  return commits
    .slice(start, middle + COMPARED.after)
    .flatMap(({ id, parents: [parent] }, index) =>
      parent ? [{ span: span(parent, id), position: start + index }] : [],
    );
}

/** The work's commits as a squash has them, then as a rebase has them. */
function ownSpans({ entry, fork, commits }: Work): Span[][] {
  if (!commits?.length || !entry.head) return [];
  const each = commits.flatMap(({ id, parents: [parent, other] }) => (parent && !other ? [span(parent, id)] : []));
  return [[span(fork, entry.head)], each];
}

function committedFiles(work: Work, files: Files): FileVersions | undefined {
  const [whole] = ownSpans(work).flat();
  if (whole) return files.get(whole);
  return work.commits ? new Map() : undefined;
}

/** The position by which every file has had that very version. */
function arrivalOf(wanted: FileVersions, later: readonly Step[], files: Files): number | undefined {
  return latest(
    [...wanted].map(([path, version]) => later.find((step) => files.get(step.span)?.get(path) === version)?.position),
  );
}

function latest(positions: (number | undefined)[]): number | undefined {
  return positions.every((position) => position !== undefined)
    ? positions.reduce((last, position) => Math.max(last, position), -1)
    : undefined;
}

/** The steps that are worth a patch id. */
function candidatesFor({ work, later }: Search, edited: readonly string[], line: Mainline, files: Files): Step[] {
  const pathsOf = (each: Span): string => [...(files.get(each)?.keys() ?? [])].join("\0");
  if (work.commits) {
    const own = new Set(ownSpans(work).flat().map(pathsOf));
    return later.filter((step) => own.has(pathsOf(step.span)));
  }
  if (!work.entry.patch_id) return [];
  const isRelated = (step: Step): boolean =>
    edited.length === 0 || edited.some((path) => files.get(step.span)?.has(path));
  const first = later[0]?.position ?? 0;
  const related = later.filter(isRelated);
  // Only the patch id of the whole branch is on record, so the copies that a rebase made are compared as a whole too.
  const rows = later.flatMap(({ position }) =>
    rebasedRows(line.commits, first, position).filter(({ start }) =>
      related.some((step) => step.position >= start && step.position <= position),
    ),
  );
  return [...related, ...rows];
}

/** The rows of two or more commits, from `first` on and ending at `position`, that one rebase may have made. */
function rebasedRows(commits: readonly Commit[], first: number, position: number): (Step & { start: number })[] {
  const last = commits[position];
  const rows: (Step & { start: number })[] = [];
  for (let start = position - 1; last && start >= Math.max(first, position - REBASE.commits + 1); start--) {
    const commit = commits[start];
    if (!commit?.parents[0] || commit.author !== last.author || last.time - commit.time > REBASE.ms) break;
    rows.push({ span: span(commit.parents[0], last.id), position, start });
  }
  return rows;
}
