import { join } from "node:path";
import type { Context } from "../../core/context.ts";
import { folderFromEnv } from "../records/env-folder.ts";

export function codexHome(context: Context): string {
  return folderFromEnv(context, "CODEX_HOME") ?? join(context.home, ".codex");
}

export function rolloutFolders(home: string): string[] {
  return [join(home, "sessions"), join(home, "archived_sessions")];
}
