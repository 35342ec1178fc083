import type { Session, SessionName } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import { timeAgo } from "../../base/time.ts";
import { titleOf } from "../../core/bundle/handoff.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { expiredSessions } from "../../store/expired-sessions.ts";
import { findEntries, isForgotten, isSessionForgotten } from "../../store/find.ts";
import { recordOtherCheckouts } from "../../store/other-checkouts.ts";
import { requireFetched } from "../../store/partial/not-fetched.ts";
import { writeHandoffs } from "../../store/write.ts";
import { readableFolders } from "../sessions/readable-folders.ts";
import { callersAmong, scanEverything } from "../sessions/scan.ts";
import { readSession } from "../sessions/source.ts";
import { liveEvidence } from "../sessions/writers.ts";
import { openFetched } from "../sync/auto-fetch.ts";
import { type Backfill, backfillBuilder } from "./backfill.ts";
import { checkMaxBytes } from "./export.ts";
import type { BuildOptions } from "./options.ts";

export interface ExportAllOptions extends Pick<BuildOptions, "maxBytes" | "omit"> {
  /** An age such as `30d`: only sessions that were active since, and those that they resumed. */
  since?: string | undefined;
  provider?: string | undefined;
  dryRun?: boolean | undefined;
  remote?: string | undefined;
  /** False not to fetch first. */
  fetch?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export interface ExportedAll {
  /** Oldest first. In a dry run, `id` and `task` are null. */
  handoffs: {
    id: string | null;
    task: string | null;
    provider: string;
    session_id: string;
    created_at: string;
    title: string;
    commits: string[];
  }[];
  /** How many sessions were passed over, by the reason. */
  skipped: Record<Skip, number>;
  /** What could not be read. `session_id` is null where not even that could. */
  problems: { provider: string; session_id: string | null; path: string; message: string }[];
  /** True if there were too many session files to look at them all. */
  truncated: boolean;
  notices: string[];
}

type Skip = "exported" | "forgotten" | "running" | "empty";

/** One write costs more than building a handoff. An interrupted run loses at most this many. */
const BATCH = 50;

/** Stores a handoff for each past session of this repository that has none. It publishes nothing. */
export async function exportAllSessions(project: Project, options: ExportAllOptions = {}): Promise<ExportedAll> {
  const { context, settings } = project;
  const { dryRun, maxBytes = settings.maxBytes } = options;
  checkMaxBytes(options.maxBytes);
  const since = options.since === undefined ? 0 : timeAgo(options.since, context.now()).getTime();
  const repository = requireRepository(project);
  // The remote may know that a session was exported or forgotten, as after a new clone.
  const fetching = { remote: options.remote, fetch: options.fetch === false ? false : ("always" as const) };
  const [folders, { store, notices }] = await Promise.all([readableFolders(project), openFetched(project, fetching)]);
  const { sessions, problems, truncated } = await scanEverything(context, folders, options.provider);
  const build = await backfillBuilder({ project, folders, store }, repository, options);
  const [callers, isExpired] = [callersAmong(context, sessions), expiredSessions(repository)];

  const result: ExportedAll = {
    handoffs: [],
    skipped: { exported: 0, forgotten: 0, running: 0, empty: 0 },
    problems: problems.map(({ provider, path, message }) => ({ provider, session_id: null, path, message })),
    truncated,
    notices,
  };
  const unvisited = new Map(sessions.map((session) => [keyOf(session), session]));
  const unwritten: Backfill[] = [];

  async function flush(): Promise<void> {
    // A session whose handoff could not be fetched would get a second one.
    requireFetched(store);
    const batch = unwritten.splice(0);
    if (dryRun) return;
    for (const { ancestry, otherCheckouts } of batch) recordOtherCheckouts(repository, ancestry.id, otherCheckouts);
    await writeHandoffs(store, batch);
  }

  async function reasonToSkip(session: Session): Promise<Skip | undefined> {
    if ((await findEntries(store, { session })).length > 0) return "exported";
    if (isExpired(session) || (await isSessionForgotten(store, session))) return "forgotten";
    if (session.title === null) return "empty";
    return callers.includes(session) || (await liveEvidence(context, session)) ? "running" : undefined;
  }

  /** A fault of one session is reported, and gives undefined. */
  async function attempt<Value>({ provider, id, path }: Session, step: Promise<Value>): Promise<Value | undefined> {
    try {
      return await step;
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      result.problems.push({ provider, session_id: id, path, message: error.message });
      return undefined;
    }
  }

  async function visit(name: SessionName): Promise<void> {
    const session = unvisited.get(keyOf(name));
    if (!session) return;
    unvisited.delete(keyOf(name));
    const skip = (await reasonToSkip(session)) ?? (await add(session));
    if (skip) result.skipped[skip] += 1;
  }

  async function add(session: Session): Promise<Skip | undefined> {
    const read = await attempt(session, readSession(project, session, maxBytes));
    if (!read) return undefined;
    const resumed = read.history.resumes.at(-1);
    if (!read.history.objective && !resumed) return "empty";
    // The parent has to be in the store, even if its session went on for longer than this one.
    if (resumed && "session" in resumed.marker) {
      await visit({ provider: resumed.marker.provider, id: resumed.marker.session });
      await flush();
    }
    const built = await attempt(session, build(read));
    if (!built) return undefined;
    const { bundle } = built.handoff;
    if (await isForgotten(store, bundle.id)) return "forgotten";
    result.handoffs.push({
      id: dryRun ? null : bundle.id,
      task: dryRun ? null : bundle.task.id,
      provider: session.provider,
      session_id: session.id,
      created_at: bundle.created_at,
      title: titleOf(bundle),
      commits: built.commits,
    });
    if (unwritten.push(built) === BATCH) await flush();
    return undefined;
  }

  const wanted = sessions.filter(({ updatedAt }) => Date.parse(updatedAt) >= since).reverse();
  if (store.partial.size > 0) {
    // Asked for at once, they take one connection.
    await Promise.all(wanted.map((session) => findEntries(store, { session })));
    requireFetched(store);
  }
  for (const [index, session] of wanted.entries()) {
    await visit(session);
    options.onProgress?.(index + 1, wanted.length);
  }
  await flush();
  result.handoffs.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  return result;
}

function keyOf({ provider, id }: SessionName): string {
  return `${provider}:${id}`;
}
