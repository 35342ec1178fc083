import { join, resolve } from "node:path";
import type { Context } from "../../base/context.ts";
import { normalizePath, resolvePath } from "../../base/paths.ts";

const FILE_SCHEME = "file://";

/** Nearly every command of a session names the same folder. */
let latest = { url: "", path: "" };

/** The folder that an environment variable names, where no shell has expanded a leading `~`. */
export function folderFromEnv({ env, home, cwd }: Context, name: string): string | undefined {
  const value = env[name];
  if (!value) return undefined;
  return /^~(?:[\\/]|$)/.test(value) ? join(home, value.slice(1)) : resolve(cwd, value);
}

export function configHome({ env, home }: Pick<Context, "env" | "home">): string {
  return env.XDG_CONFIG_HOME || join(home, ".config");
}

/** A recorded path, made absolute where `cwd` is known: a subagent's starts from another directory than its parent's. */
export function pathFrom(cwd: string | undefined, path: string): string {
  if (!path.startsWith(FILE_SCHEME)) return cwd === undefined ? path : resolvePath(cwd, path);
  if (latest.url !== path) {
    latest = { url: path, path: normalizePath(pathOfFileUrl(path) ?? path.slice(FILE_SCHEME.length)) };
  }
  return latest.path;
}

/**
 * The path in a `file://` URL from any system, or undefined for anything else. Node's `fileURLToPath` goes by the
 * platform that reads, and takes no option for another before 20.13.
 */
export function pathOfFileUrl(url: unknown): string | undefined {
  if (typeof url !== "string" || !url.startsWith(FILE_SCHEME)) return undefined;
  try {
    const { host, pathname } = new URL(url);
    const path = decodeURIComponent(pathname);
    return host ? `\\\\${host}${path.replaceAll("/", "\\")}` : path.replace(/^\/(?=[A-Za-z]:)/, "");
  } catch {
    return undefined;
  }
}

/** The `User` folder of VS Code or a fork on Linux, macOS and Windows. All are probed, since a home folder may be shared. */
export function editorFolders({ env, home }: Context, product: string): string[] {
  const parents = [
    configHome({ env, home }),
    join(home, "Library", "Application Support"),
    env.APPDATA || join(home, "AppData", "Roaming"),
  ];
  return [...new Set(parents)].map((parent) => join(parent, product, "User"));
}
