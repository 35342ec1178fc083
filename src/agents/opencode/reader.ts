import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Emit, SessionEvent } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { isInRoots } from "../kit/project-folders.ts";
import { createScanner, type Scanner } from "../kit/scan.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { isDatabase, readDatabase } from "../kit/sqlite/database.ts";
import { chooseSession, rowsPart } from "../kit/sqlite/sessions.ts";
import { unsupportedFormat } from "../kit/store-files.ts";
import { commandsOf } from "./commands.ts";
import { liveMessages, readConversation } from "./conversation.ts";
import { type Exported, readExported } from "./exported.ts";
import type { History, StoredSession } from "./history.ts";
import { historyBeside, readSessionFile } from "./json-files.ts";
import { ACCESS, hasSessionTables, newestCopies } from "./tables.ts";

const PLACEHOLDER_TITLE = /^New session - \d{4}-/;

/** For OpenCode, or for a fork that keeps the same records under its own name. */
export function createReader(agent: Agent): Reader {
  const reader: Reader = {
    list: (context, query) => list(agent, agent.stores(context), query),
    openFile: (context, path, id) => openFile(agent, context, path, id),
    read: (_context, session, emit) => read(agent, session, emit),
  };
  return withTypedCommands(reader, commandsOf(agent));
}

/** Each release channel has a file of its own. */
export function isDatabaseOf(agent: Agent, name: string): boolean {
  return new RegExp(String.raw`^${agent.name}(?:-[\w.-]+)?\.db$`).test(name);
}

/** The stores are the data folder, and the database that the user may have chosen. */
async function list(agent: Agent, [store = "", chosen]: string[], query: SessionQuery): Promise<SessionScan> {
  const scanner = createScanner();
  const entries = scanner.entries(store, store, (name) => isDatabaseOf(agent, name) || name === "storage");
  const databases = new Set(entries.filter(({ name }) => name !== "storage").map(({ path }) => path));
  if (chosen && existsSync(chosen)) databases.add(chosen);

  for (const path of databases) {
    try {
      const sessions = await sessionsInDatabase(agent, path, query);
      if (!sessions) throw unsupportedFormat(agent.label, path, "it has no table of sessions");
      for (const session of sessions) scanner.add(path, () => session);
    } catch (error) {
      scanner.report(path, error);
    }
  }
  if (entries.some(({ name }) => name === "storage")) scanJsonFiles(agent, scanner, store, query);
  return { ...scanner.result, sessions: newestOfEach(scanner.result.sessions) };
}

async function openFile(agent: Agent, context: Context, path: string, id?: string): Promise<Session | undefined> {
  if (isDatabase(path)) {
    const sessions = await sessionsInDatabase(agent, path, {});
    return sessions && chooseSession(context, path, sessions, id);
  }
  const file = sessionInFile(path);
  return file && { ...describe(agent, path, file.history, file.stored), subagentOf: file.stored.parentId };
}

function sessionInFile(path: string): Exported | undefined {
  const stored = path.endsWith(".json") ? readSessionFile(path) : undefined;
  return stored ? { stored, history: historyBeside(path) } : readExported(path);
}

/** Undefined for another program's database. */
function sessionsInDatabase(agent: Agent, path: string, query: SessionQuery): Promise<Session[] | undefined> {
  return readDatabase(path, ACCESS, (queries) => {
    if (!hasSessionTables(queries)) return undefined;
    return [...newestCopies(queries).values()]
      .filter(({ stored }) => isWanted(query, stored))
      .map(({ history, stored }) => describe(agent, path, history, stored));
  });
}

function scanJsonFiles(agent: Agent, scanner: Scanner, store: string, query: SessionQuery): void {
  // An upgrade imports these files and leaves them behind.
  const imported = new Set(scanner.result.sessions.map(({ id }) => `${id}.json`));
  const isNew = (name: string): boolean =>
    name.endsWith(".json") && !imported.has(name) && name.startsWith(query.id ?? "");
  const files = scanner
    .entries(store, join(store, "storage"), (name) => name === "session")
    .flatMap(({ path }) => scanner.entries(store, path))
    .flatMap(({ path, isFolder }) => (isFolder ? scanner.entries(store, path, isNew) : []));
  for (const { path } of files) {
    scanner.add(path, () => {
      const stored = readSessionFile(path);
      if (!stored) throw unsupportedFormat(agent.label, path);
      return !stored.parentId && isWanted(query, stored)
        ? describe(agent, path, historyBeside(path), stored)
        : undefined;
    });
  }
}

function isWanted(query: SessionQuery, { id, directory }: StoredSession): boolean {
  return id.startsWith(query.id ?? "") && isInRoots(directory ?? null, query);
}

function describe(agent: Agent, path: string, history: History, stored: StoredSession): Session {
  const { id, directory, title, updatedAt } = stored;
  return {
    provider: agent.name,
    id,
    cwd: directory || null,
    path,
    title: title && !PLACEHOLDER_TITLE.test(title) ? title : firstPrompt(history, stored),
    updatedAt: updatedAt ?? modifiedAt(path),
  };
}

function firstPrompt(history: History, stored: StoredSession): string | null {
  for (const { events } of liveMessages(history, stored)) {
    const prompt = events.find((event) => event.kind === "prompt");
    if (prompt) return prompt.text;
  }
  return null;
}

function newestOfEach(sessions: readonly Session[]): Session[] {
  const oldestFirst = sessions.toSorted((a, b) => a.updatedAt.localeCompare(b.updatedAt));
  return [...new Map(oldestFirst.map((session) => [session.id, session])).values()];
}

async function read(agent: Agent, { id, path }: Session, emit: Emit): Promise<void> {
  const events = isDatabase(path) ? await readTables(path, id) : readFiles(path);
  if (!events) throw unsupportedFormat(agent.label, path, `it holds no known message of ${id}`);
  for (const event of events) emit(event);
}

function readFiles(path: string): SessionEvent[] | undefined {
  const file = sessionInFile(path);
  return file && eventsOf(file.history, file.stored);
}

function readTables(path: string, id: string): Promise<SessionEvent[] | undefined> {
  return readDatabase(path, ACCESS, (queries) => {
    const copy = newestCopies(queries).get(id);
    return copy && eventsOf(copy.history, copy.stored);
  });
}

function eventsOf(history: History, stored: StoredSession): SessionEvent[] | undefined {
  const { messages, events, digested } = readConversation(history, stored);
  if (!messages.some((message) => message.role)) return undefined;
  const meta: SessionEvent = { kind: "meta", clientVersion: stored.version, cwd: stored.directory };
  return [rowsPart(history.name, messages.length, digested), meta, ...events];
}
