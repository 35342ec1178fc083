import { basename, dirname, join, resolve } from "node:path";
import { asArray, asObject, asString, parseJson, timeOfSeconds } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { firstPromptIn } from "../kit/events.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { configHome } from "../kit/paths.ts";
import { isInRoots } from "../kit/project-folders.ts";
import { createScanner } from "../kit/scan.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { isDatabase, readDatabase } from "../kit/sqlite/database.ts";
import type { Access, Queries } from "../kit/sqlite/queries.ts";
import { chooseSession, rowsPart } from "../kit/sqlite/sessions.ts";
import { readText, unsupportedFormat, withStoreFile } from "../kit/store-files.ts";
import { eventsWithSubagents, messageEvents } from "./parse.ts";

const ACCESS: Access = { tables: ["sessions", "messages"] };
const DATABASE = "crush.db";
const PROJECTS = "projects.json";
const PLACEHOLDER_TITLE = /^(?:New Session$|Untitled Session$|Non-interactive: )/;
/** What "Initialize Project" sends, which Crush offers at its first start in any folder. */
const INITIALIZE = /^Analyze this codebase and create\/update \*\*.+\*\* to help future agents/;

export function createReader({ stores }: Agent): Reader {
  const reader: Reader = {
    list: (context, query) => list(stores(context), query),
    async openFile(context, path, id) {
      const sessions =
        isDatabase(path) && (await readDatabase(path, ACCESS, isCrushs)) && (await sessionsIn(path, projectOf(path)));
      return sessions ? chooseSession(context, path, sessions, id) : undefined;
    },
    read: (_context, session, emit) => read(session, emit),
  };
  return withTypedCommands(reader, {
    inProject: [join(".crush", "commands")],
    ofUser: ({ env, home }) => [join(configHome({ env, home }), "crush", "commands"), join(home, ".crush", "commands")],
    separator: ":",
    builtIn: (sent) => (INITIALIZE.test(sent) ? { name: "init" } : undefined),
  });
}

async function list([store = ""]: string[], query: SessionQuery): Promise<SessionScan> {
  const scanner = createScanner();
  const folders = new Map<string, string[]>();
  for (const { path } of scanner.entries(store, store, (name) => name === PROJECTS)) {
    scanner.add(path, () => {
      for (const { project, data } of projectsIn(path)) folders.set(data, [...(folders.get(data) ?? []), project]);
      return undefined;
    });
  }
  for (const [folder, projects] of folders) {
    // A session names no directory. Where unrelated projects share a database, it may be any of theirs.
    const cwd = projects.find((top) => projects.every((other) => isWithin(top, other))) ?? null;
    if (!isInRoots(cwd, query)) continue;
    // A repository can ship `.crush` as a link to another project's, which a listing refuses.
    const databases = scanner
      .entries(dirname(folder), dirname(folder), (name) => name === basename(folder))
      .flatMap(({ path }) => scanner.entries(path, path, (name) => name === DATABASE));
    for (const { path } of databases) {
      try {
        const sessions = (await sessionsIn(path, cwd)).filter(({ id }) => id.startsWith(query.id ?? ""));
        scanner.add(path, () => sessions);
      } catch (error) {
        scanner.report(path, error);
      }
    }
  }
  return scanner.result;
}

function projectsIn(list: string): { project: string; data: string }[] {
  const { projects } = asObject(parseJson(withStoreFile(list, readText)));
  if (projects === undefined) throw unsupportedFormat("Crush", list, "it is not a list of projects");
  return asArray(projects).flatMap((entry) => {
    const [project, data] = [asString(asObject(entry).path), asString(asObject(entry).data_dir)];
    return project && data ? { project, data: resolve(project, data) } : [];
  });
}

function projectOf(database: string): string | null {
  return basename(dirname(database)) === ".crush" ? dirname(dirname(database)) : null;
}

function isCrushs(queries: Queries): boolean {
  return (
    queries.row("SELECT 1 FROM sqlite_master WHERE name = 'sessions' AND sql LIKE '%summary_message_id%'") !== undefined
  );
}

function sessionsIn(path: string, cwd: string | null): Promise<Session[]> {
  return readDatabase(path, ACCESS, (queries) =>
    [...queries.rows("SELECT id, title, updated_at FROM sessions WHERE parent_session_id IS NULL")].map((row) => {
      const [id, title] = [String(row.id), asString(row.title)];
      return {
        provider: "crush",
        id,
        cwd,
        path,
        title: title && !PLACEHOLDER_TITLE.test(title) ? title : firstPromptIn(messageEvents(queries, id)),
        updatedAt: timeOfSeconds(row.updated_at) ?? modifiedAt(path),
      };
    }),
  );
}

async function read({ id, path, cwd }: Session, emit: Emit): Promise<void> {
  const { events, rows } = await readDatabase(path, ACCESS, (queries) => ({
    events: eventsWithSubagents(queries, id),
    rows: Number(queries.row("SELECT count(*) AS rows FROM messages WHERE session_id = ?", id)?.rows),
  }));
  if (events.every(({ kind }) => kind === "unreadable")) {
    throw unsupportedFormat("Crush", path, `it holds no known message of ${id}`);
  }
  emit(rowsPart("messages", rows, events));
  emit({ kind: "meta", cwd: cwd ?? undefined });
  for (const event of events) emit(event);
}
