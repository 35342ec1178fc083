import * as z from "zod/mini";
import type { HookCall, SessionName } from "../../../agents/agent.ts";
import { agentLabel, hookDialect } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { parseJson } from "../../../base/json.ts";
import { shortId } from "../../../base/text.ts";
import { timeOf } from "../../../base/time.ts";
import { hooksSettled } from "../../../project/hook-queue.ts";
import { isSessionForgotten, walkEntries } from "../../../store/find.ts";
import { findTips } from "../../../store/newest.ts";
import { readOrSkip } from "../../../store/read.ts";
import { openStore, type Store } from "../../../store/store.ts";
import { buildHandoff, repeatedBy } from "../../export/build.ts";
import type { BuildContext } from "../../export/options.ts";
import { TaskSessions } from "../../export/task-sessions.ts";
import { signedAmong } from "../../find/signers.ts";
import { readableFolders } from "../../sessions/readable-folders.ts";
import { isAmong, scanFolders } from "../../sessions/scan.ts";
import { type ReadSource, readSession } from "../../sessions/source.ts";
import { asContext, briefAsContext } from "./context.ts";
import { findHookSession, type HookProject, openHookProject } from "./hook-project.ts";
import { type Marks, markName, marksIn, readMark, replaceMark } from "./marks.ts";

type Scene = BuildContext & { project: HookProject; store: Store };

/** How things stood when a session's hook last looked. */
const Seen = z.object({
  at: z.number(),
  /** The commits of the store's layers. */
  store: z.string(),
  compactions: z.number(),
  announced: z.array(z.string()),
});
type Seen = z.output<typeof Seen>;

const SEEN_FOR_MS = 90 * 24 * 60 * 60_000;

/** For a session that goes on: what others have done on its task since it last looked. Nothing is fetched. */
export async function catchUp(context: Context, { session: name, cwd }: HookCall): Promise<string | undefined> {
  const scene = await openScene(context, cwd, name);
  if (!scene) return undefined;
  const marks = marksIn(scene.project.repository, "seen", SEEN_FOR_MS);
  const seen = lastSeen(marks, name);
  const now = { at: context.now().getTime(), store: scene.store.layers.map(({ tip }) => tip).join() };
  const { compactsSilently } = await hookDialect(name.provider);
  // This runs before each prompt, and mostly ends here, with no session read.
  if (seen?.store === now.store && !compactsSilently && !(await hasAnyMoved(scene, name, seen.at))) return undefined;
  const read = await readOwn(scene, name);
  if (!read) return undefined;

  const sessions = new TaskSessions(scene, read);
  const { ancestry } = await sessions.lineage();
  const since = Math.max(seen?.at ?? lastWork(read), timeOf(read.history.resumes.at(-1)?.at) || 0);
  const others = await sessions.othersSince(ancestry.id, since);
  const fetched = await unaskedTips(scene, ancestry.id, [read, ...others]);
  const { compactions } = read.history.completeness;
  const text =
    (await tellOfSessions(scene, name, others)) ??
    (await tellOfStored(scene, name, ancestry.id, since)) ??
    (compactsSilently && compactions > (seen?.compactions ?? 0) ? await remind(scene, read) : undefined);
  const unannounced = fetched.find((id) => !seen?.announced.includes(id));
  const next: Seen = { ...now, compactions, announced: fetched };
  replaceMark(marks, markName(name.provider, name.id), JSON.stringify(next));
  return [unannounced && announceFetched(unannounced), text].filter(Boolean).join("\n\n") || undefined;
}

/** For a session that has just been compacted: its own brief. */
export async function restoreAfterCompaction(context: Context, call: HookCall): Promise<string | undefined> {
  const scene = await openScene(context, call.cwd, call.session);
  const read = scene && (await readOwn(scene, call.session));
  return read ? remind(scene, read) : undefined;
}

async function openScene(context: Context, cwd: string | undefined, name: SessionName): Promise<Scene | null> {
  const project = await openHookProject(context, cwd);
  if (!project) return null;
  await hooksSettled(project.repository);
  const [folders, store] = await Promise.all([
    readableFolders(project),
    openStore(project.repository, project.settings),
  ]);
  return (await isSessionForgotten(store, name)) ? null : { project, folders, store };
}

/** Null until the user has said something. */
async function readOwn({ project, folders }: Scene, name: SessionName): Promise<ReadSource | null> {
  const session = await findHookSession(project, folders, name);
  const read = session && (await readSession(project, session, project.settings.maxBytes));
  return read && (read.history.objective || read.history.resumes.length > 0) ? read : null;
}

function lastSeen(marks: Marks, { provider, id }: SessionName): Seen | undefined {
  return Seen.safeParse(parseJson(readMark(marks, markName(provider, id)) ?? "")).data;
}

async function hasAnyMoved({ project, folders }: Scene, own: SessionName, since: number): Promise<boolean> {
  const { sessions } = await scanFolders(project.context, folders);
  return sessions.some((session) => !isAmong(session, [own]) && timeOf(session.updatedAt) > since);
}

/** Not the last record, which may already be the prompt that the hook runs for. */
function lastWork({ history: { objective, last_message, commands, files } }: ReadSource): number {
  return Math.max(0, ...[objective, last_message, ...commands, ...files].map((done) => timeOf(done?.at) || 0));
}

/** The latest one's handoff holds what the others did. */
async function tellOfSessions(scene: Scene, reader: SessionName, others: ReadSource[]): Promise<string | undefined> {
  const [latest] = others;
  if (!latest) return undefined;
  const built = await buildHandoff(scene, latest, {});
  const existing = repeatedBy(built);
  const telling = { reader, lead: meanwhileLead(latest.session.provider), stored: existing !== undefined };
  return briefAsContext(scene.project, scene.store, existing ?? built.handoff, telling);
}

/** For a session that can no longer be read, as when its worktree is gone. */
async function tellOfStored(
  { project, store }: Scene,
  reader: SessionName,
  task: string,
  since: number,
): Promise<string | undefined> {
  for await (const entry of walkEntries({ ...store, localOnly: true }, { task })) {
    if (timeOf(entry.created_at) <= since) break;
    if (entry.provider === null || entry.session_id === reader.id) continue;
    const handoff = await readOrSkip(store, entry);
    if (handoff && timeOf(handoff.bundle.source?.updated_at) > since)
      return briefAsContext(project, store, handoff, { reader, lead: meanwhileLead(entry.provider), stored: true });
  }
  return undefined;
}

function meanwhileLead(provider: string): string {
  return [
    `since this session last worked, its task has gone on in another one (${agentLabel(provider)}).`,
    "Below is where the task stands now, which is newer than what you remember. Read a file again before you edit it.",
    "This is background: the user's next prompt goes first.",
  ].join(" ");
}

async function remind(scene: Scene, read: ReadSource): Promise<string> {
  // The agent has its own summary already.
  const reports = read.history.reports.filter(({ via }) => via !== "compaction");
  const own = { ...read, history: { ...read.history, reports } };
  const { handoff } = await buildHandoff(scene, own, { trigger: "compaction" });
  const lead = [
    "this session was compacted. Below is its own record: the user's words, the open work and what still fails.",
    "Where the summary differs from the user's words, the words hold. It asks for nothing new, so carry on.",
  ].join(" ");
  return briefAsContext(scene.project, scene.store, handoff, { reader: read.session, lead, stored: false });
}

/** The ids of the task's newest handoffs from other clones, less those that one of these sessions has resumed. */
async function unaskedTips(
  { project, store }: Scene,
  task: string,
  sessions: readonly ReadSource[],
): Promise<string[]> {
  const resumed = sessions.flatMap(({ history }) =>
    history.resumes.flatMap(({ marker }) => ("handoff" in marker ? marker.handoff : [])),
  );
  const tips = (await findTips(store, task)).filter(({ id, local }) => !local && !resumed.includes(id));
  const signed = await signedAmong(project, store, tips);
  return tips.map(({ id }) => id).filter((id) => signed.get(id)?.signature.state !== "bad");
}

/** Whoever can push to the remote wrote all of such a handoff but its id. */
function announceFetched(id: string): string {
  return asContext(
    `this session's task has gone on in another clone, whose handoff came from a remote. Tell the user. If they want that work taken into account, run \`git handoff resume ${shortId(id)}\` to read it.`,
  );
}
