import type { Session } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import { timeOf } from "../../base/time.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import type { Project } from "../../project/project.ts";
import { openStore } from "../../store/store.ts";
import { TaskSessions } from "../export/task-sessions.ts";
import { readableFolders } from "../sessions/readable-folders.ts";
import { callersAmong, isAmong, scanFolders } from "../sessions/scan.ts";
import { type ReadSource, readSession } from "../sessions/source.ts";

/** The session that went on with the calling session's task just before its present turn, though others may be newer. */
export async function successorOfCaller(project: Project): Promise<Session | undefined> {
  const { sessions } = await scanFolders(project.context, await readableFolders(project));
  const [caller] = callersAmong(project.context, sessions);
  return successor(project, caller, ({ history: { objective, instructions, resumes } }) => {
    const promptBefore = [objective, ...instructions].at(-2);
    return Math.max(timeOf(promptBefore?.at), timeOf(resumes.at(-1)?.at) || 0);
  });
}

/** A session that was closed late leaves the newest handoff, without the work that went on after its last record. */
export async function successorOf(
  project: Project,
  { bundle: { source, task } }: Handoff,
  others: readonly Session[],
): Promise<Session | undefined> {
  if (!source || task.state === "done") return undefined;
  const own = others.find((session) => isAmong(session, [{ provider: source.provider, id: source.session_id }]));
  const since = timeOf(source.updated_at);
  if (!others.some((session) => session !== own && timeOf(session.updatedAt) > since)) return undefined;
  const found = await successor(project, own, () => since);
  return found && isAmong(found, others) ? found : undefined;
}

async function successor(
  project: Project,
  session: Session | undefined,
  sinceOf: (read: ReadSource) => number,
): Promise<Session | undefined> {
  if (!session) return undefined;
  const { repository, settings } = project;
  try {
    const read = await readSession(project, session, settings.maxBytes);
    const since = sinceOf(read);
    if (Number.isNaN(since)) return undefined;
    const [folders, store] = await Promise.all([
      readableFolders(project),
      repository && openStore(repository, settings),
    ]);
    const sessions = new TaskSessions({ project, folders, store }, read);
    return (await sessions.othersSince((await sessions.lineage()).ancestry.id, since))[0]?.session;
  } catch (error) {
    if (error instanceof HandoffError) return undefined;
    throw error;
  }
}
