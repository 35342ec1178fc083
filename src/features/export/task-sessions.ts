import type { Session, SessionName } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import { timeOf } from "../../base/time.ts";
import type { Resume } from "../../core/history/fold.ts";
import type { Project } from "../../project/project.ts";
import { isSessionForgotten } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import type { ReadableFolders } from "../sessions/readable-folders.ts";
import { isAmong, scanFolders } from "../sessions/scan.ts";
import { type ReadSource, readSession, readSource } from "../sessions/source.ts";
import { type Ancestry, findAncestry } from "./task.ts";

/** Where a session stands in its task, traced through the sessions that were taken over unstored. */
export interface Lineage {
  /** Of the first of those sessions, or of this one if there are none. */
  ancestry: Ancestry;
  /** The last `resume` of that same session. */
  resumed: Resume | undefined;
  /** Oldest first. */
  takenOver: ReadSource[];
}

/** Each is read in full. */
const MOST_SESSIONS = 10;

const FORGOTTEN = "The session that this one took over was forgotten, so nothing more was taken over from it.";
const UNREADABLE = "The session that this one took over could not be read, so nothing was taken over from it.";

/** Finds the sessions that share a task with one. `resume` stores nothing, so often only their histories show it. */
export class TaskSessions {
  private readonly reads = new Map<string, ReadSource | null>();
  private recent: Promise<Session[]> | undefined;

  constructor(
    private readonly context: { project: Project; folders: ReadableFolders; store: Store | null },
    private readonly own: ReadSource,
  ) {
    this.reads.set(keyOf(own.session), own);
  }

  /** `later` are the resumes that led here, last first. Only what came before them counts, so a round trip ends. */
  async lineage(read = this.own, later: readonly Resume[] = []): Promise<Lineage> {
    const { project, folders, store } = this.context;
    const until = timeOf(later.at(-1)?.at);
    const resumed = read.history.resumes.findLast((one) => !later.includes(one) && !(timeOf(one.at) > until));
    const history = { ...read.history, resumes: resumed ? [resumed] : [] };
    const ancestry = await findAncestry(project, store, { ...read, history }, {});
    const { unstored } = ancestry;
    if (!unstored || !resumed) return { ancestry, resumed, takenOver: [] };

    const name = { provider: unstored.provider, id: unstored.session };
    const isForgotten = await this.isForgotten(name);
    const named = isForgotten
      ? null
      : await this.read(name, () => readSource(project, folders, unstored, project.settings.maxBytes));
    if (!named) {
      const notes = isForgotten ? [FORGOTTEN] : ancestry.parent ? [] : [UNREADABLE];
      return { ancestry: { ...ancestry, notes: [...ancestry.notes, ...notes] }, resumed, takenOver: [] };
    }
    const earlier = await this.lineage(named, [...later, resumed]);
    const latest = [...ancestry.latest, ...earlier.ancestry.latest];
    return { ...earlier, ancestry: { ...earlier.ancestry, latest }, takenOver: [...earlier.takenOver, named] };
  }

  /** The other sessions that have worked on `task` after a time in milliseconds, the latest first. */
  async othersSince(task: string, since: number): Promise<ReadSource[]> {
    const { project, folders } = this.context;
    this.recent ??= scanFolders(project.context, folders).then(({ sessions }) => sessions);
    const candidates = (await this.recent).filter(
      (session) => session.title !== null && timeOf(session.updatedAt) > since && !isAmong(session, [this.own.session]),
    );
    const found: ReadSource[] = [];
    for (const session of candidates.slice(0, MOST_SESSIONS)) {
      if (await this.isForgotten(session)) continue;
      const read = await this.read(session, () => readSession(project, session, project.settings.maxBytes));
      if (!read || lastActive(read) <= since || this.isRival(read)) continue;
      if ((await this.lineage(read)).ancestry.id === task) found.push(read);
    }
    return found.sort((a, b) => lastActive(b) - lastActive(a));
  }

  /** Two sessions that were given the same handoff are two attempts, and the task has forked. */
  private isRival(other: ReadSource): boolean {
    const [ours, theirs] = [this.own, other].map(({ history }) => history.resumes.at(-1)?.marker);
    return Boolean(ours && theirs && "handoff" in ours && "handoff" in theirs && ours.handoff === theirs.handoff);
  }

  private async isForgotten(session: SessionName): Promise<boolean> {
    return this.context.store !== null && isSessionForgotten(this.context.store, session);
  }

  private async read(session: SessionName, read: () => Promise<ReadSource>): Promise<ReadSource | null> {
    const key = keyOf(session);
    if (!this.reads.has(key)) this.reads.set(key, await read().catch(unreadable));
    return this.reads.get(key) ?? null;
  }
}

/** In milliseconds. Merely opening a session changes its file, but not this. */
export function lastActive({ source, session }: ReadSource): number {
  return timeOf(source.updated_at ?? session.updatedAt);
}

function keyOf({ provider, id }: SessionName): string {
  return `${provider} ${id}`;
}

function unreadable(error: unknown): null {
  if (error instanceof HandoffError) return null;
  throw error;
}
