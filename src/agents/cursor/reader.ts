import { dirname, sep } from "node:path";
import type { Context } from "../../base/context.ts";
import { SCANNED_FILES } from "../../base/limits.ts";
import type { Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { editorFolders } from "../kit/paths.ts";
import { isInRoots } from "../kit/project-folders.ts";
import { createScanner, type Scanner } from "../kit/scan.ts";
import { isDatabase, readDatabase } from "../kit/sqlite/database.ts";
import { chooseSession } from "../kit/sqlite/sessions.ts";
import { cliChat, cliDatabases } from "./cli-list.ts";
import { openCliStore } from "./cli-store.ts";
import { editorChats, editorDatabases } from "./editor-list.ts";
import { read } from "./parse.ts";
import { ACCESS, agentFolders, type Found } from "./stores.ts";
import { looksLikeTranscript } from "./transcript.ts";
import { describeTranscript, directoriesOf, idOf, projectFolders, transcriptsIn } from "./transcript-list.ts";

/** By id in lower case. Undefined marks a chat that must not be listed from its transcript either. */
type Chats = Map<string, Session | undefined>;

export function createReader(): Reader {
  return { list, openFile, read };
}

/** One session for each chat: from a database where there is one, since only those have the tools' results. */
async function list(context: Context, query: SessionQuery): Promise<SessionScan> {
  const scanner = createScanner();
  const candidates = [...(query.roots ?? []), context.cwd];
  const chats: Chats = new Map();

  async function collect(path: string, find: () => Promise<Found[]>): Promise<void> {
    scanner.result.truncated ||= chats.size >= SCANNED_FILES;
    try {
      for (const { id, session } of scanner.result.truncated ? [] : await find()) {
        const other = chats.get(id.toLowerCase());
        const own = session?.subagentOf === undefined ? session : undefined;
        if (!other || (own && own.updatedAt > other.updatedAt)) chats.set(id.toLowerCase(), own);
      }
    } catch (error) {
      scanner.report(path, error);
    }
  }

  for (const path of editorFolders(context, "Cursor").flatMap((folder) => editorDatabases(scanner, folder))) {
    await collect(path, () => editorChats(scanner, path, query));
  }
  for (const path of agentFolders(context).flatMap((store) => cliDatabases(scanner, store, query))) {
    await collect(path, () => cliChat(path, query, candidates));
  }
  for (const store of agentFolders(context)) addTranscripts(scanner, store, chats, query, candidates);

  const sessions = [...chats.values()].flatMap((session) => (session && isInRoots(session.cwd, query) ? session : []));
  return { ...scanner.result, sessions };
}

function addTranscripts(
  scanner: Scanner,
  store: string,
  chats: Chats,
  query: SessionQuery,
  candidates: string[],
): void {
  for (const project of projectFolders(scanner, store)) {
    const directories = directoriesOf(store, project, candidates);
    if (query.roots && !directories.some((directory) => isInRoots(directory, query))) continue;
    const cwd = directories.length === 1 ? (directories[0] ?? null) : null;

    for (const path of transcriptsIn(scanner, store, project.path, query)) {
      const id = idOf(path).toLowerCase();
      const known = chats.get(id);
      // A window with several folders records none of them, but its transcript lies under the first.
      if (known?.cwd === null) chats.set(id, { ...known, cwd });
      if (chats.has(id)) continue;
      scanner.add(path, () => {
        const session = describeTranscript(path, cwd);
        if (session) chats.set(id, session);
        if (!session || directories.length < 2) return undefined;
        throw new Error(`It may belong to ${directories.join(" or ")}. If it is this project's, name it with --file.`);
      });
    }
  }
}

async function openFile(context: Context, path: string, id?: string): Promise<Session | undefined> {
  if (!isDatabase(path)) {
    const [store, chat, folder] = dirname(path).split(sep).slice(-3);
    const parent = store === "agent-transcripts" && folder === "subagents" ? chat : undefined;
    const isTranscript = dirname(path).split(sep).slice(-2).includes("agent-transcripts") || looksLikeTranscript(path);
    const session = isTranscript || parent ? describeTranscript(path, null) : undefined;
    return session && { ...session, subagentOf: parent };
  }
  const writer = await readDatabase(path, ACCESS, (queries) =>
    queries.hasTable("cursorDiskKV") ? "editor" : openCliStore(queries) && "cli",
  );
  if (!writer) return undefined;
  const found = await (writer === "cli" ? cliChat(path, {}, [context.cwd]) : editorChats(createScanner(), path, {}));
  return chooseSession(
    context,
    path,
    found.flatMap(({ session }) => session ?? []),
    id,
  );
}
