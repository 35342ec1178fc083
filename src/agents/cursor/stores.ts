import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Session, SessionQuery } from "../agent.ts";
import { configHome } from "../kit/paths.ts";
import type { Access } from "../kit/sqlite/queries.ts";

// Where the editor's database, the CLI's databases and the transcripts lie, and what their listings share.

/** The folders that may hold the CLI's `chats/` and the transcripts in `projects/`. */
export function agentFolders({ env, home }: Context): string[] {
  const folders = [
    env.CURSOR_DATA_DIR,
    env.CURSOR_CONFIG_DIR,
    join(home, ".cursor"),
    join(configHome({ env, home }), "cursor"),
  ];
  return [...new Set(folders.flatMap((folder) => folder || []))];
}

export const GLOBAL_HEADERS_KEY = "composer.composerHeaders";
export const WORKSPACE_HEADERS_KEY = "composer.composerData";

/** For the editor's databases and the CLI's. `ItemTable` also holds the login tokens. */
export const ACCESS: Access = {
  tables: ["composerHeaders", "cursorDiskKV", "meta", "blobs"],
  keys: { ItemTable: [GLOBAL_HEADERS_KEY, WORKSPACE_HEADERS_KEY] },
};

/** A chat in a database. Without `session` it is a subagent's or another project's, and so is its transcript. */
export interface Found {
  id: string;
  session?: Session;
}

/** The stores do not agree on the case of an id. */
export function isWantedId({ id: prefix = "" }: SessionQuery, id: string): boolean {
  return id.toLowerCase().startsWith(prefix.toLowerCase());
}
