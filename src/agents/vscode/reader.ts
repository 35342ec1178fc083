import { dirname, join, parse } from "node:path";
import type { Context } from "../../base/context.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { modifiedAt } from "../kit/log-ends.ts";
import { pathOfFileUrl } from "../kit/paths.ts";
import { isInRoots, narrowScan } from "../kit/project-folders.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { filePart, readSideJson } from "../kit/store-files.ts";
import { isChatFile, replay } from "./replay.ts";
import { chatEvents, promptOf } from "./requests.ts";
import { pathOf } from "./tools.ts";

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(stores(context), query),
    openFile: async (_context, path) => (isChatFile(path) ? describeCopy(path) : undefined),
    read: async (context, session, emit) => read(context, session, emit),
  };
}

function list(stores: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const isWanted = (name: string): boolean => /\.jsonl?$/.test(name) && name.startsWith(query.id ?? "");
  const files = stores.flatMap((store) =>
    scanner.entries(store, store).flatMap(({ path: workspace, isFolder }) => {
      const cwd = isFolder ? folderOf(workspace) : null;
      if (!isFolder || !isInRoots(cwd, query)) return [];
      const chats = scanner
        .entries(store, workspace, (name) => name === "chatSessions")
        .flatMap(({ path }) => scanner.entries(store, path, isWanted));
      // A chat that was begun as a document goes on as a log, and the document is left behind.
      const names = new Set(chats.map(({ name }) => name));
      return chats.filter(({ name }) => !names.has(`${name}l`)).map(({ path }) => ({ path, cwd }));
    }),
  );
  for (const { path, cwd } of newestFirst(files, scanner.result.sessions, query.newest)) {
    scanner.add(path, () => describe(path, cwd, replay(path, { until: (chat) => !!firstPrompt(chat) }).chat));
  }
  return narrowScan(scanner.result, query);
}

/** A `.code-workspace` file holds settings and is not opened, so the folder that holds it stands for it. */
function folderOf(workspace: string): string | null {
  const names = readSideJson(workspace, join(workspace, "workspace.json"));
  const file = pathOfFileUrl(names.workspace);
  return pathOfFileUrl(names.folder) ?? (file ? dirname(file) : null);
}

function describe(path: string, cwd: string | null, chat: JsonObject): Session {
  const prompt = firstPrompt(chat);
  const title = prompt ? asString(chat.customTitle) || prompt : null;
  return { provider: "vscode", id: parse(path).name, cwd, path, title, updatedAt: modifiedAt(path) };
}

/** Away from its store, a chat names its folder only as the base of the links in its replies. */
function describeCopy(path: string): Session {
  const { chat } = replay(path);
  const parts = asArray(chat.requests).flatMap((request) => asArray(asObject(request).response));
  const base = parts.map((part) => pathOf(asObject(part).baseUri)).find(Boolean);
  const session = describe(path, folderOf(dirname(dirname(path))) ?? base ?? null, chat);
  return { ...session, id: asString(chat.sessionId) || session.id };
}

function firstPrompt({ requests }: JsonObject): string | undefined {
  return asArray(requests).map(asObject).map(promptOf).find(Boolean);
}

function read({ onProgress }: Context, { path }: Session, emit: Emit): void {
  const part = filePart(path);
  const { chat, lost } = replay(path, { extent: part.extent, onProgress });
  emit(part);
  for (const event of chatEvents(chat)) emit(event);
  for (let count = 0; count < lost; count++) emit({ kind: "unreadable" });
}
