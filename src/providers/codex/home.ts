import { join, resolve } from "node:path";
import type { Context } from "../../core/context.ts";

export function codexHome({ cwd, env, home }: Context): string {
  return env.CODEX_HOME ? resolve(cwd, env.CODEX_HOME) : join(home, ".codex");
}

export function rolloutFolders(home: string): string[] {
  return [join(home, "sessions"), join(home, "archived_sessions")];
}
