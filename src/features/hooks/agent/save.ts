import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Occasion, Session, SessionName } from "../../../agents/agent.ts";
import type { Context } from "../../../base/context.ts";
import { withLock } from "../../../base/lock.ts";
import { waitUntil } from "../../../base/wait.ts";
import type { Bundle } from "../../../core/bundle/schema.ts";
import { ownPath } from "../../../git/own-files.ts";
import { commitsHandled } from "../../../project/hook-queue.ts";
import { asWorker } from "../../../project/hook-workers.ts";
import type { Project } from "../../../project/project.ts";
import { isBackfill } from "../../../store/entry.ts";
import { isSessionForgotten } from "../../../store/find.ts";
import { newestUnder } from "../../../store/newest.ts";
import { readOrSkip } from "../../../store/read.ts";
import { openStore, type Store } from "../../../store/store.ts";
import { buildHandoff, storeBuilt } from "../../export/build.ts";
import { readableFolders } from "../../sessions/readable-folders.ts";
import { type ReadSource, readSession } from "../../sessions/source.ts";
import { findHookSession, type HookProject, openHookProject } from "./hook-project.ts";
import { markName } from "./marks.ts";

const LONGEST_EXPORT_MS = 60_000;

/** Stores a handoff of a session whose agent has reached a limit, is about to compact, or is ending. */
export async function saveSession(context: Context, name: SessionName, occasion: Occasion): Promise<void> {
  const project = await openHookProject(context);
  if (project) await asWorker(project.repository, "saving", () => save(project, name, occasion));
}

async function save(project: HookProject, name: SessionName, occasion: Occasion): Promise<void> {
  const folders = await readableFolders(project);
  const session = await findHookSession(project, folders, name);
  if (!session || (session.title === null && occasion !== "limit")) return;
  const read = await readToLastRecord(project, session, occasion);
  const trigger = triggerOf(occasion, read);
  if (!trigger || !(read.history.objective || read.history.resumes.length > 0)) return;

  // A limit and the end of the session come moments apart. Side by side, their two handoffs would fork the task.
  const path = join(ownPath(project.repository, "exporting"), markName(name.id));
  await withLock({ path, staleMs: LONGEST_EXPORT_MS }, async () => {
    await commitsHandled(project.repository);
    const store = await openStore(project.repository, project.settings);
    if ((await isSessionForgotten(store, name)) || (await isAlreadyTold(store, name, read))) return;
    const built = await buildHandoff({ project, folders, store }, read, { trigger });
    await storeBuilt(store, built);
  });
}

function triggerOf(occasion: Occasion, read: ReadSource): Bundle["trigger"] | null {
  if (occasion === "compaction") return occasion;
  if (stoppedAtLimit(read)) return "limit";
  return occasion === "turn_end" ? null : occasion;
}

/**
 * Whether the session has done nothing since its last handoff. An agent that is closed hours after its limit must not
 * claim the tree that others have worked on meanwhile, or reopen the task that they finished.
 */
async function isAlreadyTold(store: Store, session: SessionName, { history, source }: ReadSource): Promise<boolean> {
  const entry = await newestUnder({ ...store, localOnly: true }, { session });
  const earlier = entry && !isBackfill(entry) ? (await readOrSkip(store, entry))?.bundle.source : null;
  if (!earlier?.updated_at) return false;
  const { objective, instructions, last_message, commands, files, runs } = history;
  const times = [objective, last_message, ...instructions, ...commands, ...files, ...runs.map(({ test }) => test)]
    .flatMap((item) => item?.at ?? [])
    .map(Date.parse);
  const toldUntil = Date.parse(earlier.updated_at);
  const stoppedAsTold = source.stop.reason === earlier.stop.reason || source.stop.reason === "unknown";
  return stoppedAsTold && times.length > 0 && times.every((time) => time <= toldUntil);
}

const PATIENCE_MS: Readonly<Record<Occasion, number>> = {
  limit: 5000,
  turn_end: 5000,
  session_end: 2000,
  // Compaction comes in the middle of a turn, so there is no end to wait for.
  compaction: 0,
};
const POLL_MS = 150;

/** Reads a session once it says how its turn ended: Codex, Copilot, Droid and Grok run their hooks before that. */
async function readToLastRecord(project: Project, session: Session, occasion: Occasion): Promise<ReadSource> {
  const deadline = Date.now() + PATIENCE_MS[occasion];
  for (;;) {
    await sleep(POLL_MS);
    const stamp = stampOf(session);
    const read = await readSession(project, session, project.settings.maxBytes);
    const hasEnded = occasion === "limit" ? stoppedAtLimit(read) : read.source.stop.reason !== "unknown";
    if (hasEnded && stampOf(session) === stamp) return read;
    await waitUntil(() => stampOf(session) !== stamp, { timeoutMs: deadline - Date.now(), intervalMs: POLL_MS });
    if (Date.now() >= deadline) return read;
  }
}

function stoppedAtLimit({ source }: ReadSource): boolean {
  return source.stop.reason.endsWith("_limit");
}

function stampOf({ path }: Session): string {
  const stats = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return stats.map((found) => `${found?.size} ${found?.mtimeMs}`).join();
}
