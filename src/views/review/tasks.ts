import type { Bundle, Statement } from "../../core/bundle/schema.ts";
import { covers } from "../../core/bundle/sections.ts";
import { code } from "../markdown.ts";
import type { Commit, DiffFile, Review, Session } from "./model.ts";
import { type Quotation, quotationOf, requestsOf } from "./statements.ts";
import { inheritedEdits, type Stretch, sourcesOf, stretchesOf } from "./stretches.ts";

/** Changes under review. */
export interface Work {
  commits: Commit[];
  paths: string[];
}

export interface Request extends Work {
  statement: Statement;
  quotation: Quotation;
}

/** Its own `commits` and `paths` are those that cannot be traced to one of its requests. */
export interface Task extends Work {
  title: string;
  /** Oldest first. */
  sessions: Bundle[];
  /** The handoffs that nothing continues, which say what still holds: one, unless the task has forked. */
  tips: Bundle[];
  requests: Request[];
}

interface Account {
  tasks: Task[];
  /** What no session shows a record of. */
  unaccounted: Work;
}

const FEW_REQUESTS = 4;

const accounts = new WeakMap<Review, Account>();

/** The tasks in the order in which they began, each with what was asked and what came of it. */
export function accountOf(review: Review): Account {
  const account = accounts.get(review) ?? traceWork(review);
  accounts.set(review, account);
  return account;
}

/** The diff's files, or else those that the handoffs name. */
export function changedFiles({ diff, bundle, sessions }: Review): DiffFile[] {
  if (diff) return diff.files;
  if (withholdsPaths(sessions)) return [];
  const dirty = new Set(bundle.workspace.git?.dirty.map(({ path }) => path));
  const paths = new Set([...sessions.flatMap(({ bundle }) => bundle.files.map(({ path }) => path)), ...dirty]);
  return [...paths].sort().map((path) => ({ path, from: null, lines: null, uncommitted: dirty.has(path) }));
}

/** Of a long conversation a reviewer needs the opening, and what led to changes or, if that is not known, the end. */
export function splitRequests({ requests }: Task): { inSight: Request[]; others: Request[] } {
  const fruitful = requests.filter(({ commits, paths }) => commits.length + paths.length > 0);
  const telling = new Set([requests[0], ...(fruitful.length > 0 ? fruitful : requests.slice(-2))]);
  const others = requests.length > FEW_REQUESTS ? requests.filter((request) => !telling.has(request)) : [];
  return { inSight: requests.filter((request) => !others.includes(request)), others };
}

export function withholdsPaths(sessions: readonly Session[]): boolean {
  return sessions.some(({ bundle }) => covers(bundle.completeness.withheld, "paths"));
}

function traceWork(review: Review): Account {
  const tasks = tasksOf(review.sessions);
  const turns = tasks.flatMap((task) =>
    task.sessions
      .flatMap((bundle) => [...stretchesOf(bundle), ...inheritedEdits(bundle)])
      .map((stretch) => ({ ...stretch, work: requestIn(task, stretch) ?? task })),
  );
  const unaccounted: Work = { commits: [], paths: [] };
  const worksOf = (found: typeof turns): Set<Work> =>
    new Set(found.length > 0 ? found.map(({ work }) => work) : [unaccounted]);

  for (const { path, from } of changedFiles(review)) {
    const editors = turns.filter(({ edits }) => edits.has(path) || edits.has(from ?? path));
    for (const work of worksOf(editors)) work.paths.push(path);
  }
  for (const [commit, sources] of sourcesOf(review.commits, turns)) {
    const isMerge = commit.paths.length === 0;
    if (!isMerge || sources.length > 0) for (const work of worksOf(sources)) work.commits.push(commit);
  }
  // Without the names of the files, nothing shows what a session did not do.
  const strays = withholdsPaths(review.sessions) ? { commits: [], paths: [] } : unaccounted;
  return { tasks: tasks.map(withoutRepeats), unaccounted: strays };
}

/** A prompt that was sent again is listed once, under its first time. */
function requestIn({ requests }: Task, { request }: Stretch): Request | undefined {
  if (!request) return undefined;
  return (
    requests.find(({ statement }) => isSameRequest(statement, request)) ??
    requests.findLast(({ statement }) => statement.text === request.text)
  );
}

/** A later session may list an edit that an earlier one traces to its request. */
function withoutRepeats(task: Task): Task {
  const traced = new Set(task.requests.flatMap(({ commits, paths }) => [...commits, ...paths]));
  return {
    ...task,
    commits: task.commits.filter((commit) => !traced.has(commit)),
    paths: task.paths.filter((path) => !traced.has(path)),
  };
}

function tasksOf(sessions: readonly Session[]): Task[] {
  return [...new Set(sessions.map(({ bundle }) => bundle.task.id))].map((id) => {
    const own = sessions.filter(({ bundle }) => bundle.task.id === id);
    const bundles = own.map(({ bundle }) => bundle);
    const tips = own.filter(({ isContinued }) => !isContinued);
    // A later session repeats some of the earlier ones' requests.
    const requests: Request[] = [];
    for (const bundle of bundles) {
      const added = requestsOf(bundle).filter(
        (next) => !requests.some(({ statement }) => isSameRequest(statement, next)),
      );
      for (const statement of added) {
        const quotation = quotationOf(statement, "user");
        // After someone else's words, a request without a name would read as theirs.
        if (bundle.author && requests.some(({ statement }) => statement.author))
          quotation.label ??= `From ${code(bundle.author, 60)}`;
        requests.push({ statement, quotation, commits: [], paths: [] });
      }
    }
    return {
      title: (tips.at(-1) ?? own.at(-1))?.title ?? "",
      sessions: bundles,
      tips: tips.map(({ bundle }) => bundle),
      requests,
      commits: [],
      paths: [],
    };
  });
}

/** Each handoff may have cut the text in another place. */
function isSameRequest(one: Statement, other: Statement): boolean {
  return one.at === other.at && one.seq === other.seq && one.text.slice(0, 80) === other.text.slice(0, 80);
}
