import type { Session } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import type { ResumeMarker } from "../../core/bundle/resume-marker.ts";
import type { Answer } from "../../core/history/steps.ts";
import { redactAll } from "../../core/seal/seal.ts";
import type { Project } from "../../project/project.ts";
import { withNotFetched } from "../../store/partial/not-fetched.ts";
import { refuseBadSignature } from "../../store/signatures/check.ts";
import { openStore, type Store } from "../../store/store.ts";
import { buildHandoff, repeatedBy } from "../export/build.ts";
import { type Choice, chooseHandoff, NoChoiceError } from "../find/find.ts";
import { findSession, pickNewest, placeNotices, sessionLabel, sessionsHere, throwCause } from "../sessions/pick.ts";
import { folderElsewhere, readableFolders, withAllowedRoots } from "../sessions/readable-folders.ts";
import { callersAmong, callingSessions, isAmong, scanFolders } from "../sessions/scan.ts";
import { readSession } from "../sessions/source.ts";
import { successorOf, successorOfCaller } from "./successors.ts";

export interface TakeoverOptions {
  /** A file, a branch, an id prefix or a revision. */
  selector?: string | undefined;
  provider?: string | undefined;
  session?: string | undefined;
  apply?: boolean | undefined;
  remote?: string | undefined;
  fetch?: boolean | undefined;
}

/** What is taken over: a stored handoff, or one that was built from a session just now. */
export interface Takeover {
  handoff: Handoff;
  store: Store | null;
  file: string | null;
  /** False if it was built from a session, and is kept nowhere. */
  stored: boolean;
  marker: ResumeMarker;
  /** Where the session that it was built from ran, if not in this worktree. */
  ranIn: string | null;
  /** What the session's last calls returned, which no handoff holds. */
  answers?: Answer[];
  notices: string[];
}

/** `others` are this worktree's sessions, newest first, less the caller's own. */
export async function chooseTakeover(
  project: Project,
  choice: TakeoverOptions,
  others: readonly Session[],
): Promise<Takeover> {
  const { selector, provider, session, apply, remote } = choice;
  if (provider !== undefined || session !== undefined) {
    if (selector === undefined) return fromSession(project, choice, await namedSession(project, choice), []);
    throw new HandoffError("usage", "Both a handoff and a session were named.", {
      hint: "Give either HANDOFF, or --provider and --session.",
    });
  }

  const meanwhile = selector === undefined && !apply ? await successorOfCaller(project) : undefined;
  const newest = selector === undefined ? (meanwhile ?? others.find(({ title }) => title !== null)) : undefined;
  let chosen: Choice;
  try {
    chosen = await chooseHandoff(project, { selector, remote, fetch: choice.fetch === false ? false : "always" });
  } catch (error) {
    const isUndecided =
      error instanceof HandoffError && ["no-handoff", "no-key", "ambiguous", "no-repository"].includes(error.code);
    // Offline, a session of this machine can still be taken over.
    if (newest && error instanceof NoChoiceError && error.code === "remote-unreachable")
      return fromSession(project, choice, newest, [error.message]);
    if (!newest || !isUndecided) throw error;
    return fromSession(project, choice, newest, error instanceof NoChoiceError ? error.fetchNotices : []);
  }
  const { handoff, store, file, notices } = chosen;
  if (meanwhile && chosen.entry?.local)
    return fromSession(project, choice, meanwhile, ["Another session has gone on with this one's task."]);
  const { created_at, workspace } = handoff.bundle;
  // Whoever asks for the carried work means the handoff that carries it.
  const mayPass = newest && !(apply && workspace.changes);
  const isOvertaken = mayPass && Date.parse(newest.updatedAt) > Date.parse(created_at);
  const later = isOvertaken ? newest : mayPass && (await successorOf(project, handoff, others));
  if (later)
    return fromSession(project, choice, later, ["A session in this worktree is newer than the stored handoff."]);
  refuseBadSignature(handoff.bundle.id, chosen.signature);
  return { handoff, store, file, stored: true, marker: markerOf(handoff), ranIn: null, notices };
}

async function namedSession(project: Project, { provider, session }: TakeoverOptions): Promise<Session> {
  const folders = await readableFolders(project);
  const named = callingSessions(project.context);
  if (session === undefined) {
    const scan = await scanFolders(project.context, folders, provider);
    const callers = [...named, ...callersAmong(project.context, sessionsHere(scan.sessions, folders))];
    const sessions = scan.sessions.filter((other) => !isAmong(other, callers));
    return (await pickNewest({ ...scan, sessions }, folders, { provider })).session;
  }
  // A guess at the caller does not overrule an id that was given.
  const found = await findSession(project, withAllowedRoots(project, folders), session, provider).catch(throwCause);
  if (!isAmong(found, named)) return found;
  throw new HandoffError(
    "no-session",
    `Session ${found.id} is the one that runs this command, so there is nothing to take over.`,
    {
      hint: "Name another session; `git handoff sessions` lists them.",
    },
  );
}

/** It only reads, so it works where `.git` is read-only. */
async function fromSession(
  project: Project,
  { fetch }: TakeoverOptions,
  session: Session,
  notices: readonly string[],
): Promise<Takeover> {
  const { repository, settings } = project;
  const [folders, store] = await Promise.all([
    readableFolders(project),
    repository && openStore(repository, settings, { mayFetch: fetch !== false }),
  ]);
  const read = await readSession(project, session, settings.maxBytes);
  const built = await buildHandoff({ project, folders, store }, read, {});
  const existing = repeatedBy(built);
  return {
    handoff: existing ?? built.handoff,
    store,
    file: null,
    stored: existing !== undefined,
    marker: existing ? markerOf(existing) : { provider: session.provider, session: session.id },
    answers: redactAll(read.history.answers, built.redactor),
    ranIn: folderElsewhere(folders, session),
    notices: [
      ...withNotFetched(notices, store),
      `The brief is built from ${sessionLabel(session, project)}.`,
      ...placeNotices(folders, session),
    ],
  };
}

export function markerOf({ bundle }: Handoff): ResumeMarker {
  return { handoff: bundle.id, task: bundle.task.id };
}
