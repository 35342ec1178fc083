import { existsSync } from "node:fs";
import type { Context } from "../../base/context.ts";
import { relativeTo } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";

/**
 * Git Bash takes an argument that starts with a slash for a path, and rewrites it before a Windows program sees it:
 * `/c` becomes `C:/`, and `/nologo` a file of its own installation. What was typed can only be guessed, so this warns.
 */
export function rewrittenArgumentWarnings(command: readonly string[], { env, platform }: Context): string[] {
  if (platform !== "win32" || !env.MSYSTEM || env.MSYS_NO_PATHCONV || env.MSYS2_ARG_CONV_EXCL === "*") return [];
  const installation = /^(.+)[\\/]\w+[\\/]libexec[\\/]git-core$/.exec(env.GIT_EXEC_PATH ?? "")?.[1];
  return command.flatMap((arg) => {
    const value = arg.replace(/^[\w-]+=/, "");
    const inside = installation && !existsSync(value) ? relativeTo(installation, value) : undefined;
    const typed = /^([A-Z]):\/$/.exec(value)?.[1]?.toLowerCase() ?? inside;
    if (typed === undefined) return [];
    return `Git Bash may have rewritten /${oneLine(typed, 100)} as ${oneLine(value, 200)}. If so, put MSYS_NO_PATHCONV=1 before \`git handoff\`.`;
  });
}
