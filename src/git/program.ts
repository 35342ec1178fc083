import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../core/context.ts";

/** What to start for git. Windows looks in the working directory first, where a repository could hold a `git.exe`. */
export function gitProgram(env: Environment, platform = process.platform): string {
  if (platform !== "win32") return "git";
  const [, path = ""] = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH") ?? [];
  const folders = path.split(delimiter).map((folder) => folder.replaceAll('"', ""));
  const candidates = folders.filter(isAbsolute).map((folder) => join(folder, "git.exe"));
  // A whole path that does not exist fails just as a missing git does.
  return candidates.find((candidate) => existsSync(candidate)) ?? candidates[0] ?? join(process.execPath, "git.exe");
}
