import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Session, SessionQuery } from "../agent.ts";
import { pathOfFileUrl } from "../kit/paths.ts";
import { isInRoots } from "../kit/project-folders.ts";
import type { Scanner } from "../kit/scan.ts";
import { readDatabase } from "../kit/sqlite/database.ts";
import type { Queries } from "../kit/sqlite/queries.ts";
import { readSideJson } from "../kit/store-files.ts";
import { hasBubbleRows, openingOf } from "./editor-chat.ts";
import { globalHeaders, type Header, workspaceHeaders } from "./editor-headers.ts";
import { ACCESS, type Found, isWantedId } from "./stores.ts";

const DATABASE = "state.vscdb";

export function editorDatabases(scanner: Scanner, userFolder: string): string[] {
  return scanner
    .entries(userFolder, userFolder, (name) => name === "globalStorage")
    .flatMap(({ path }) => scanner.entries(userFolder, path, (name) => name === DATABASE))
    .map(({ path }) => path);
}

/** The chats in the editor's global database, which lies in `<User>/globalStorage/`. */
export async function editorChats(scanner: Scanner, path: string, query: SessionQuery): Promise<Found[]> {
  const { folders, headers: older } = await readWorkspaces(scanner, dirname(dirname(path)), query);
  return readDatabase(path, ACCESS, (queries) => {
    const headers = new Map<string, Header>();
    for (const header of [...older, ...globalHeaders(queries)]) {
      const folder = header.folder ?? folders.get(header.workspaceId) ?? headers.get(header.id)?.folder;
      if (isWantedId(query, header.id)) headers.set(header.id, { ...header, folder });
    }
    return [...headers.values()].flatMap((header) => describe(queries, path, header, query));
  });
}

function describe(queries: Queries, path: string, header: Header, query: SessionQuery): Found[] {
  const { id, title, folder } = header;
  if (header.isSubagent || (folder && !isInRoots(folder, query))) return [{ id }];
  const opening = title && hasBubbleRows(queries, id) ? title : openingOf(queries, id);
  if (opening === undefined) return [];
  const updatedAt = header.updatedAt ?? statSync(path).mtime.toISOString();
  const session: Session = { provider: "cursor", id, cwd: folder ?? null, path, title: title ?? opening, updatedAt };
  return [{ id, session }];
}

async function readWorkspaces(
  scanner: Scanner,
  userFolder: string,
  query: SessionQuery,
): Promise<{ folders: Map<unknown, string>; headers: Header[] }> {
  const folders = new Map<unknown, string>();
  const headers: Header[] = [];
  const workspaces = scanner
    .entries(userFolder, userFolder, (name) => name === "workspaceStorage")
    .flatMap(({ path }) => scanner.entries(userFolder, path));
  for (const workspace of workspaces) {
    const description = readSideJson(userFolder, join(workspace.path, "workspace.json"));
    const folder = pathOfFileUrl(description.folder);
    if (!folder) continue;
    folders.set(workspace.name, folder);
    if (!isInRoots(folder, query)) continue;
    for (const { path } of scanner.entries(userFolder, workspace.path, (name) => name === DATABASE)) {
      try {
        for (const header of await readDatabase(path, ACCESS, workspaceHeaders)) headers.push({ ...header, folder });
      } catch (error) {
        scanner.report(path, error);
      }
    }
  }
  return { folders, headers };
}
