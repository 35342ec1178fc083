import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/index.ts";
import type { Context } from "../../base/context.ts";
import { HandoffError } from "../../base/errors.ts";
import { waitUntil } from "../../base/wait.ts";
import type { Writer } from "../../core/bundle/status.ts";
import type { Project } from "../../project/project.ts";
import { sessionsHere } from "./pick.ts";
import { nearestFirst, readableFolders } from "./readable-folders.ts";
import { scanFolders, scanStores, withoutCallers } from "./scan.ts";

const MOST_SESSIONS = 20;
/** A transcript that changed within `recent` is watched for `watch`. A recent change alone proves nothing. */
const GROWTH = { recent: 3000, watch: 1200, step: 100 };

/** The agents that are still at work in this worktree. The one that runs this command is no rival. */
export async function findWriters(project: Project): Promise<Writer[]> {
  return writersAmong(project.context, await otherSessionsHere(project));
}

/** This worktree's sessions, the current folder's and the newest first, less the caller's own. */
export async function otherSessionsHere(project: Project): Promise<Session[]> {
  const folders = await readableFolders(project);
  const { sessions } = await scanFolders(project.context, folders);
  return nearestFirst(folders, withoutCallers(project.context, sessionsHere(sessions, folders)));
}

export async function writersAmong(context: Context, sessions: readonly Session[]): Promise<Writer[]> {
  const found = await Promise.all(
    sessions.slice(0, MOST_SESSIONS).map(async (session) => {
      const evidence =
        (await liveEvidence(context, session)) ??
        ((await isGrowing(context, session)) ? "its history is growing" : undefined);
      return evidence ? [{ provider: session.provider, session_id: session.id, evidence }] : [];
    }),
  );
  return found.flat();
}

export async function liveEvidence(context: Context, session: Session): Promise<string | undefined> {
  try {
    const reader = await agentNamed(session.provider).reader();
    return await reader.liveEvidence?.(context, session);
  } catch (error) {
    if (error instanceof HandoffError) return undefined;
    throw error;
  }
}

async function isGrowing(context: Context, session: Session): Promise<boolean> {
  const isRecent = (time: number): boolean => Math.abs(context.now().getTime() - time) < GROWTH.recent;
  if (!/\.jsonl?$/.test(session.path)) {
    // A database holds other sessions too, so only this one's own time tells.
    if (!isRecent(Date.parse(session.updatedAt))) return false;
    await sleep(GROWTH.watch);
    const { sessions } = await scanStores(context, { id: session.id }, session.provider);
    return sessions.some(({ id, updatedAt }) => id === session.id && updatedAt > session.updatedAt);
  }
  const before = statSync(session.path, { throwIfNoEntry: false });
  if (!before || !isRecent(before.mtimeMs)) return false;
  const hasGrown = () => (statSync(session.path, { throwIfNoEntry: false })?.size ?? 0) > before.size;
  return waitUntil(hasGrown, { timeoutMs: GROWTH.watch, intervalMs: GROWTH.step });
}
