import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asString } from "../../base/json.ts";
import type { SessionQuery } from "../agent.ts";
import { isInRoots } from "../kit/project-folders.ts";
import type { Scanner } from "../kit/scan.ts";
import { readDatabase } from "../kit/sqlite/database.ts";
import { readSideJson, unsupportedFormat } from "../kit/store-files.ts";
import { firstCliPrompt } from "./cli-chat.ts";
import { openCliStore } from "./cli-store.ts";
import { ACCESS, type Found, isWantedId } from "./stores.ts";

const PLACEHOLDER_TITLE = /^New (?:Agent|Chat)$/;

/** `chats/<md5 of the directory>/<id>/store.db` */
export function cliDatabases(scanner: Scanner, store: string, query: SessionQuery): string[] {
  return scanner
    .entries(store, store, (name) => name === "chats")
    .flatMap(({ path }) => scanner.entries(store, path))
    .flatMap(({ path, isFolder }) => (isFolder ? databasesOfProject(scanner, store, path, query) : []));
}

export function databasesOfProject(scanner: Scanner, store: string, project: string, query: SessionQuery): string[] {
  return scanner
    .entries(store, project, (name) => isWantedId(query, name))
    .flatMap(({ path, isFolder }) => (isFolder ? scanner.entries(store, path, (name) => name === "store.db") : []))
    .map(({ path }) => path);
}

/** `candidates` are the directories against which the hash in a chat's path is tried. */
export async function cliChat(path: string, query: SessionQuery, candidates: readonly string[]): Promise<Found[]> {
  const folder = dirname(path);
  const meta = readSideJson(folder, join(folder, "meta.json"));
  const hash = basename(dirname(folder));
  const known = asString(meta.cwd) ?? candidates.find((cwd) => createHash("md5").update(cwd).digest("hex") === hash);
  if (known && !isInRoots(known, query)) return [{ id: basename(folder) }];

  return readDatabase(path, ACCESS, (queries): Found[] => {
    const store = openCliStore(queries);
    if (!store) throw unsupportedFormat("Cursor", path);
    const { id } = store;
    const subagentOf = store.origin && (asString(store.origin.parentAgentId ?? store.origin.parentComposerId) ?? null);
    const prompt = firstCliPrompt(store);
    if (prompt === undefined && store.history().next().done) return [];
    const name = asString(meta.title) || store.title;
    const title = name && !PLACEHOLDER_TITLE.test(name) ? name : (prompt ?? null);
    const cwd = known ?? store.folder ?? null;
    return [{ id, session: { provider: "cursor", id, cwd, path, title, updatedAt: lastWrite(path), subagentOf } }];
  });
}

/** Messages carry no time. An empty log is one that a reader or a checkpoint left, and no sign of a write. */
function lastWrite(path: string): string {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  return new Date(Math.max(statSync(path).mtimeMs, log?.size ? log.mtimeMs : 0)).toISOString();
}
