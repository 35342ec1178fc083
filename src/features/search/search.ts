import { timeAgo } from "../../base/time.ts";
import { disarmMarkers } from "../../core/bundle/resume-marker.ts";
import type { Project } from "../../project/project.ts";
import { skippedNotices } from "../../store/snapshot.ts";
import { pathFromRoot } from "../find/list.ts";
import { type FetchOptions, openFetched } from "../sync/auto-fetch.ts";
import type { Candidate, SearchResult } from "./candidate.ts";
import { handoffCandidates } from "./in-handoffs.ts";
import { sessionCandidates } from "./in-sessions.ts";
import { parseQuery } from "./query.ts";
import { rank } from "./rank.ts";

const DEFAULT_LIMIT = 10;

export interface SearchOptions extends FetchOptions {
  query: string;
  path?: string | undefined;
  /** An age, such as `7d`. */
  since?: string | undefined;
  limit?: number | undefined;
}

export interface SearchResults {
  /** The best first. */
  results: SearchResult[];
  truncated: boolean;
  notices: string[];
}

/** The tasks whose handoffs or sessions hold all the words. Outside a repository there are only sessions. */
export async function searchHistory(project: Project, options: SearchOptions): Promise<SearchResults> {
  const { limit = DEFAULT_LIMIT } = options;
  const conditions = {
    query: parseQuery(options.query),
    path: options.path === undefined ? undefined : pathFromRoot(project, options.path),
    since: options.since === undefined ? undefined : timeAgo(options.since, project.context.now()),
  };
  const fetched =
    project.repository && (await openFetched(project, { ...options, readsAll: conditions.since === undefined }));
  const store = fetched?.store ?? null;
  const notices = fetched?.notices ?? [];
  const candidates = [
    ...(store ? await handoffCandidates(store, conditions) : []),
    ...(await sessionCandidates(project, store, conditions, notices)),
  ];

  const results: SearchResult[] = [];
  for (const task of byTask(await rank(candidates, conditions.query))) {
    const result = await firstConfirmed(task);
    if (result && results.push(result) > limit) break;
  }
  if (store) notices.push(...skippedNotices(store));
  return { results: results.slice(0, limit), truncated: results.length > limit, notices };
}

/** Each task has the place of its best candidate. */
function byTask(ranked: readonly Candidate[]): Iterable<Candidate[]> {
  const stored = new Set(ranked.flatMap(({ kind, tasks }) => (kind === "handoff" ? tasks : [])));
  const groups = new Map<string | Candidate, Candidate[]>();
  for (const candidate of ranked) {
    const key = candidate.tasks.find((task) => stored.has(task)) ?? candidate.tasks[0] ?? candidate;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(candidate);
  }
  return groups.values();
}

/** A task is shown by its newest handoff that holds the words, since that opens in any clone; else by a session. */
async function firstConfirmed(task: readonly Candidate[]): Promise<SearchResult | null> {
  const isSession = ({ kind }: Candidate): number => Number(kind === "session");
  for (const candidate of task.toSorted((a, b) => isSession(a) - isSession(b) || Date.parse(b.at) - Date.parse(a.at))) {
    const result = await candidate.confirm();
    // An agent reads this, and a quoted marker must not send its session to another task.
    if (result) return { ...result, title: disarmMarkers(result.title), snippet: disarmMarkers(result.snippet) };
  }
  return null;
}
