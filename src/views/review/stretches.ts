import type { Bundle, Statement, Turn } from "../../core/bundle/schema.ts";
import type { Commit } from "./model.ts";

/** What a session did in one turn or, where its handoff does not tell turns apart, in all. Times are milliseconds. */
export interface Stretch {
  request: Statement | null;
  start: number;
  end: number;
  /** For each path, a time that its last edit in this stretch did not come before. */
  edits: ReadonlyMap<string, number>;
  commits: Bundle["commits"];
}

/** Git counts whole seconds. */
const SECOND = 1000;

export function wholeSession({ source, created_at, files, commits }: Bundle): Stretch {
  const start = timeOf(source?.started_at, 0);
  const end = Date.parse(created_at);
  const edits = new Map(files.filter(({ from }) => !from).map(({ path, at }) => [path, timeOf(at, end)]));
  return { request: null, start, end, edits, commits };
}

/** Each turn, and then what the handoff lists outside its turns. */
export function stretchesOf(bundle: Bundle): Stretch[] {
  const whole = wholeSession(bundle);
  const said = [bundle.objective ?? [], bundle.instructions].flat().filter(({ from }) => !from);
  const requests = new Map(said.map((statement) => [statement.seq, statement]));
  const turns = turnsOf(bundle, said).map(({ seq, edited = [] }, index, all): Stretch => {
    const next = all[index + 1]?.seq ?? Number.POSITIVE_INFINITY;
    const request = requests.get(seq) ?? null;
    const [start, end] = [timeOf(request?.at, whole.start), timeOf(requests.get(next)?.at, whole.end)];
    const editedAt = (path: string): number => {
      const last = whole.edits.get(path) ?? start;
      return last >= start && last < end ? last : start;
    };
    const edits = new Map(edited.map((path) => [path, editedAt(path)]));
    const commits = bundle.commits.filter((made) => made.seq !== undefined && made.seq >= seq && made.seq < next);
    return { request, start, end, edits, commits };
  });
  const edits = new Map([...whole.edits].filter(([path]) => !turns.some(({ edits }) => edits.has(path))));
  const commits = whole.commits.filter((made) => !turns.some(({ commits }) => commits.includes(made)));
  return [...turns, { ...whole, edits, commits }];
}

/** The last edit of each file that an earlier session made. It stands in for that session's handoff. */
export function inheritedEdits({ files }: Bundle): Stretch[] {
  return files.flatMap(({ path, from, at }) => {
    const time = timeOf(at, 0);
    return from ? { request: null, start: time, end: time, edits: new Map([[path, time]]), commits: [] } : [];
  });
}

/** A turn that was dropped for space still shows in its request, and in the files whose last edit it made. */
function turnsOf({ turns, files, completeness }: Bundle, said: readonly Statement[]): Turn[] {
  if (!turns || !completeness.omitted.turns || completeness.omitted.instructions) return turns ?? [];
  const prompts = said.flatMap(({ seq, via }) => (seq !== undefined && (!via || via === "approved_plan") ? seq : []));
  const starts = [...new Set([...prompts, ...turns.map(({ seq }) => seq)])].sort((a, b) => a - b);
  return starts.map((start, index) => {
    const next = starts[index + 1] ?? Number.POSITIVE_INFINITY;
    const edited = files.filter(({ seq = -1, from }) => !from && seq >= start && seq < next).map(({ path }) => path);
    return turns.find(({ seq }) => seq === start) ?? { seq: start, edited };
  });
}

/** Where each commit came from. An edit goes into the next commit of its file, whoever makes that. */
export function sourcesOf<Source extends Stretch>(
  commits: readonly Commit[],
  stretches: readonly Source[],
): Map<Commit, Source[]> {
  const committedAt = new Map<string, number>();
  const sources = new Map<Commit, Source[]>();
  for (const commit of commits) {
    const makers = stretches.filter((stretch) => madeCommit(stretch, commit));
    const madeBy = Math.min(commit.authoredAt + SECOND, ...makers.map(({ end }) => end));
    const editors = stretches.filter(
      ({ start, edits }) =>
        start < madeBy && commit.paths.some((path) => (edits.get(path) ?? -1) >= (committedAt.get(path) ?? 0)),
    );
    sources.set(commit, editors.length > 0 ? editors : makers);
    for (const path of commit.paths) committedAt.set(path, madeBy);
  }
  return sources;
}

/** A rebase changes a commit's id, but neither its subject nor the time at which it was written. */
export function madeCommit(stretch: Stretch, commit: Commit): boolean {
  const isMeanwhile = isDuring(stretch, commit);
  return stretch.commits.some(
    ({ id, subject }) => commit.id.startsWith(id) || (isMeanwhile && subject === commit.subject),
  );
}

export function isDuring({ start, end }: Stretch, { authoredAt }: Commit): boolean {
  return authoredAt > start - SECOND && authoredAt <= end;
}

function timeOf(at: string | null | undefined, otherwise: number): number {
  return at ? Date.parse(at) : otherwise;
}
