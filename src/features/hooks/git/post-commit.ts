import { basename } from "node:path";
import type { Session } from "../../../agents/agent.ts";
import { relativeTo } from "../../../base/paths.ts";
import { timeOf } from "../../../base/time.ts";
import { type Project, requireRepository } from "../../../project/project.ts";
import type { Entry } from "../../../store/entry.ts";
import { findEntries, isSessionForgotten } from "../../../store/find.ts";
import { reloadStore, type Store } from "../../../store/store.ts";
import { type JournalEntry, readJournal, worktreeKey } from "../../../workspace/journal.ts";
import { buildHandoff, storeBuilt } from "../../export/build.ts";
import { lastActive, TaskSessions } from "../../export/task-sessions.ts";
import { aliasOf, type ReadableFolders, ranHere, readableFolders } from "../../sessions/readable-folders.ts";
import { isAmong, scanFolders } from "../../sessions/scan.ts";
import { type ReadSource, readSession } from "../../sessions/source.ts";
import { logHookError } from "../log.ts";
import { continuationFor, type FiredCommit, lastHandoffTime, ofOriginal } from "./earlier-handoffs.ts";

/** Stores a handoff for a new commit, if a session worked on it or a check was recorded for it. */
export async function recordCommit(project: Project, store: Store, commit: FiredCommit): Promise<void> {
  const folders = await readableFolders(project);
  const cause = await findCause(project, folders, store, commit);
  if (!cause) return;
  const task = await recordFor({ project, folders, store }, commit, cause.read);
  if (!task || !cause.read) return;
  // The editor's handoff says why the lines changed. Where the task stands, a session that has taken over knows better.
  const later = await new TaskSessions({ project, folders, store }, cause.read).othersSince(
    task,
    lastActive(cause.read),
  );
  const successor = later.find(
    ({ session, source }) => ranHere(folders, session) && timeOf(source.started_at) <= commit.firedAt.getTime(),
  );
  if (!successor) return;
  await reloadStore(store);
  // With the same time, the two would be listed in the order of their ids.
  await recordFor(
    { project, folders, store },
    { ...commit, firedAt: new Date(commit.firedAt.getTime() + 1) },
    successor,
  );
}

/** Gives the task of the handoff, if it stored one. */
async function recordFor(
  { project, folders, store }: { project: Project; folders: ReadableFolders; store: Store },
  commit: FiredCommit,
  read: ReadSource | null,
): Promise<string | undefined> {
  if (read && (await isSessionForgotten(store, read.session))) return;
  const continuation = await continuationFor(store, commit, read);
  if (!continuation) return;

  // Dated by the commit, so that it stands before whatever happened while it was being made.
  const atCommit = { ...project, context: { ...project.context, now: () => commit.firedAt } };
  const options = { ...continuation, trigger: "commit", commit };
  const built = await buildHandoff({ project: atCommit, folders, store }, read, options);
  // The check belonged to another branch.
  if (!read && built.handoff.bundle.tests.length === 0) return;
  await reloadStore(store);
  const related = await Promise.all([
    findEntries(store, { task: built.ancestry.id }),
    read ? findEntries(store, { session: read.session }) : findEntries(store, { commit: commit.id }),
  ]);
  if (related.flat().some((entry) => makesNeedless(entry, commit, read))) return;
  await storeBuilt(store, built);
  return built.ancestry.id;
}

/** Null if the commit gets no handoff. One that only a check calls for has the session that ran the check, if any. */
async function findCause(
  project: Project,
  folders: ReadableFolders,
  store: Store,
  commit: FiredCommit,
): Promise<{ read: ReadSource | null } | null> {
  const [{ sessions }, check] = await Promise.all([
    scanFolders(project.context, folders),
    lastNewCheck(store, folders, commit),
  ]);
  const editor = await lastEditor(project, folders, sessions, { paths: commit.paths, since: commit.parentMadeAt });
  if (editor) {
    // A copy of a commit is shown with the original's handoff, and needs another only for new work.
    const kept = await ofOriginal(store, commit);
    const isCovered = kept.some((entry) => isOf(entry, editor.read) && Date.parse(entry.created_at) >= editor.editedAt);
    return isCovered && !check ? null : { read: editor.read };
  }
  if (!check) return null;
  const checker = sessions.find((session) => isAmong(session, check.session ? [check.session] : []));
  return { read: checker ? await readSession(project, checker, project.settings.maxBytes) : null };
}

/** The last check that was recorded in this worktree between its last handoff and the commit. */
async function lastNewCheck(
  store: Store,
  folders: ReadableFolders,
  commit: FiredCommit,
): Promise<JournalEntry | undefined> {
  const { repository } = store;
  const check = readJournal(repository, { since: null, fingerprint: null }).findLast(
    ({ worktree, at }) => worktree === worktreeKey(repository) && new Date(at) <= commit.firedAt,
  );
  if (!check || (check.session && (await isSessionForgotten(store, check.session)))) return undefined;
  const since = await lastHandoffTime({ ...store, withForgotten: true }, basename(folders.here));
  return since === null || Date.parse(check.at) > Date.parse(since) ? check : undefined;
}

/** The commit has its handoff already, or a later one exists, which this older state must not replace. */
function makesNeedless(entry: Entry, commit: FiredCommit, read: ReadSource | null): boolean {
  const isOnCommit = entry.head === commit.id && (read === null || isOf(entry, read));
  return isOnCommit || (entry.local && new Date(entry.created_at) > commit.firedAt);
}

function isOf({ local, provider, session_id }: Entry, { session }: ReadSource): boolean {
  return local && provider === session.provider && session_id === session.id;
}

/** Each has to be read in full. */
const MOST_CANDIDATES = 8;

interface Editor {
  read: ReadSource;
  /** When it last edited one of the paths, in milliseconds. */
  editedAt: number;
}

/** The session that was the last to edit one of this worktree's `paths`, if any did so after `since`. */
async function lastEditor(
  project: Project,
  folders: ReadableFolders,
  sessions: readonly Session[],
  { paths, since }: { paths: readonly string[]; since: number },
): Promise<Editor | null> {
  let last: Editor | null = null;
  const wanted = new Set(paths);
  for (const session of paths.length > 0 ? sessions.slice(0, MOST_CANDIDATES) : []) {
    // They come newest first, so none of the rest can have made a later edit.
    if (Date.parse(session.updatedAt) < (last?.editedAt ?? since)) break;
    try {
      const read = await readSession(project, session, project.settings.maxBytes);
      const editedAt = lastEditOf(read, folders, wanted);
      if (editedAt >= since && (last === null || editedAt > last.editedAt)) last = { read, editedAt };
    } catch (error) {
      logHookError(requireRepository(project), "post-commit", error);
    }
  }
  return last;
}

function lastEditOf({ session, history }: ReadSource, { here }: ReadableFolders, paths: ReadonlySet<string>): number {
  const roots = [here, ...[session.cwd, session.lastCwd].flatMap((cwd) => (cwd && aliasOf(here, cwd)) || [])];
  return (
    history.files
      .filter(({ path }) => roots.some((root) => paths.has(relativeTo(root, path) ?? "")))
      // Some stores keep no time for an edit.
      .reduce((last, { at }) => Math.max(last, Date.parse(at ?? session.updatedAt)), Number.NEGATIVE_INFINITY)
  );
}
