import { statSync } from "node:fs";
import { basename } from "node:path";
import type { Session } from "../../agents/agent.ts";
import { APP_SERVER, agentNamed, DEVSPACE } from "../../agents/index.ts";
import { type ErrorCode, HandoffError } from "../../base/errors.ts";
import { recordTime } from "../../base/record-time.ts";
import { oneLine } from "../../base/text.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Source } from "../../core/bundle/schema.ts";
import { Fold, type History } from "../../core/history/fold.ts";
import type { Project } from "../../project/project.ts";
import { findSession, openSessionFile, pickSession, placeNotices, type SessionChoice, sessionLabel } from "./pick.ts";
import { authorize, type ReadableFolders, withAllowedRoots } from "./readable-folders.ts";
import { callingSessions, scanFolders } from "./scan.ts";

export interface SourceChoice extends SessionChoice {
  /** A DevSpace agent id. */
  agent?: string | undefined;
  /** A session file. It is read wherever its session ran, so only a person's own command line may give it. */
  file?: string | undefined;
  via?: "files" | "app-server" | undefined;
}

export interface ReadSource {
  session: Session;
  history: History;
  source: Source;
  notices: string[];
  /** Reads the session once more, for what a history does not keep. */
  replay(emit: Emit): Promise<unknown>;
}

/** Finds the session that is meant, checks that it may be read, and reads it. */
export async function readSource(
  project: Project,
  folders: ReadableFolders,
  choice: SourceChoice,
  maxBytes: number,
): Promise<ReadSource> {
  const isNamed = choice.session !== undefined || choice.agent !== undefined;
  const read = await readChosen(project, isNamed ? withAllowedRoots(project, folders) : folders, choice, maxBytes);
  return { ...read, notices: [...read.notices, ...placeNotices(folders, read.session)] };
}

async function readChosen(
  project: Project,
  folders: ReadableFolders,
  choice: SourceChoice,
  maxBytes: number,
): Promise<ReadSource> {
  if (choice.agent !== undefined)
    return readDevspaceAgent(project, folders, { ...choice, agent: choice.agent }, maxBytes);
  if (choice.via === "app-server") return readThread(project, folders, choice, maxBytes);
  if (choice.file !== undefined) {
    const session = await openSessionFile(project, choice.file, choice.provider, choice.session);
    return {
      ...(await readSession(project, session, maxBytes)),
      notices: [`Read ${sessionLabel(session, project)} from ${choice.file}.`].concat(subagentNote(session) ?? []),
    };
  }
  const { session, reason, rivals, notices } = await pickSession(project, folders, choice);
  const others = rivals.map((rival) => `Also recent: ${sessionLabel(rival, project)}. Choose it with --session.`);
  return {
    ...(await readSession(project, session, maxBytes)),
    notices: [...notices, `Read ${sessionLabel(session, project)}, ${reason}.`, ...others],
  };
}

/** For a session that has been authorized already. */
export function readSession(project: Project, session: Session, maxBytes: number): Promise<ReadSource> {
  return foldEvents(project, session, maxBytes, async (emit) => {
    const reader = await agentNamed(session.provider).reader();
    const note = subagentNote(session);
    if (note) emit({ kind: "note", text: note });
    await reader.read(project.context, session, note ? (event) => event.kind !== "prompt" && emit(event) : emit);
    return session;
  });
}

function subagentNote({ subagentOf: parent }: Session): string | undefined {
  if (parent === undefined) return undefined;
  const starter = parent === null ? "another session" : `session ${oneLine(parent, 100)}`;
  return `This is the file of a subagent. Its requests came from ${starter}, not from the user, and are left out. Export that session for the whole task.`;
}

/** The session as it was before a time in milliseconds. */
export function readUntil(project: Project, { session, replay }: ReadSource, until: number): Promise<ReadSource> {
  return foldEvents(project, session, project.settings.maxBytes, async (emit) => {
    let isPast = false;
    await replay((event) => {
      isPast ||= Date.parse(recordTime(event.at) ?? "") >= until;
      if (!isPast) emit(event);
    });
    return session;
  });
}

/** Whether the session's file is no longer the size at which it was read. */
export function hasGrown({ session, source }: ReadSource): boolean {
  // Its subagents' files may have the same name, and come after it.
  const part = source.parts.find(({ name }) => name === basename(session.path) && name.endsWith(".jsonl"));
  return part !== undefined && statSync(session.path, { throwIfNoEntry: false })?.size !== part.extent;
}

async function readDevspaceAgent(
  project: Project,
  folders: ReadableFolders,
  { agent, provider: wanted, via }: SourceChoice & { agent: string },
  maxBytes: number,
): Promise<ReadSource> {
  if (!agent.startsWith(DEVSPACE.idPrefix)) {
    throw new HandoffError("usage", `"${agent}" is no DevSpace agent id, which starts with ${DEVSPACE.idPrefix}.`, {
      hint: "Name a session with --session, or its file with --file.",
    });
  }
  const { resolveDevspaceAgent } = await DEVSPACE.load();
  const { provider, sessionId, workspaceRoot, running } = await resolveDevspaceAgent(project.context, agent);
  authorize(folders, { id: agent, cwd: workspaceRoot });
  const expected = via === "app-server" ? APP_SERVER.agent.name : (wanted ?? provider);
  if (provider !== expected) {
    throw new HandoffError("usage", `DevSpace agent ${agent} ran ${provider}, not ${expected}.`, {
      hint: "Leave out --provider and --via.",
    });
  }
  const read = await readChosen(project, folders, { provider, session: sessionId, via }, maxBytes);
  const notices = running
    ? [...read.notices, `DevSpace last saw ${agent} running, so it may still be at work.`]
    : read.notices;
  return { ...read, source: { ...read.source, devspace_agent_id: agent }, notices };
}

async function readThread(
  project: Project,
  folders: ReadableFolders,
  choice: SourceChoice,
  maxBytes: number,
): Promise<ReadSource> {
  const { readThroughAppServer, ROUTE } = await APP_SERVER.load();
  const id = await threadIdOf(project, folders, choice);
  const read = await foldEvents(project, null, maxBytes, (emit) =>
    readThroughAppServer(project.context, id, async (session) => authorize(folders, session), emit),
  );
  const notice = `Read ${sessionLabel(read.session, project)} through ${ROUTE}.`;
  return { ...read, source: { ...read.source, via: "app-server" }, notices: [notice] };
}

async function foldEvents(
  { context, settings }: Project,
  known: Session | null,
  maxBytes: number,
  read: (emit: Emit) => Promise<Session>,
): Promise<ReadSource> {
  const fold = new Fold({
    cwd: known?.cwd ?? context.cwd,
    maxBytes,
    testCommands: settings.tests.commands,
    reusesShell: known !== null && agentNamed(known.provider).reusesShell,
  });
  const session = await read((event) => fold.add(event));
  const history = fold.finish();
  const source: Source = {
    provider: session.provider,
    session_id: session.id,
    devspace_agent_id: null,
    via: "files",
    ...history.facts,
  };
  return { session, history, source, notices: [], replay: read };
}

const NOT_IN_FILES: readonly ErrorCode[] = ["no-session", "unsupported-format", "unreadable-store"];

/**
 * The thread to ask the app server for. The server is for stores that the file reader cannot read, so the id need
 * not be one that the reader knows. The thread is authorized by what the server says of it.
 */
async function threadIdOf(project: Project, folders: ReadableFolders, choice: SessionChoice): Promise<string> {
  const { agent } = APP_SERVER;
  try {
    if (choice.session !== undefined) return (await findSession(project, folders, choice.session, agent.name)).id;
    return (await pickSession(project, folders, { ...choice, provider: agent.name })).session.id;
  } catch (cause) {
    if (!(cause instanceof HandoffError && NOT_IN_FILES.includes(cause.code))) throw cause;
    const caller = callingSessions(project.context).find(({ provider }) => provider === agent.name);
    const id = choice.session ?? caller?.id ?? (await newestUnreadable(project, folders));
    if (id !== undefined) return id;
    throw new HandoffError(cause.code, cause.message, {
      hint: "Name the thread with --session and its whole id.",
      cause,
    });
  }
}

async function newestUnreadable({ context }: Project, folders: ReadableFolders): Promise<string | undefined> {
  const { problems } = await scanFolders(context, folders, APP_SERVER.agent.name);
  return (await APP_SERVER.load()).newestThreadAmong(problems.map(({ path }) => path));
}
