import { posix } from "node:path";

// A session may have been recorded on another system than the one that reads it, so nothing here asks the platform.

const WINDOWS_ROOT = /^(?:[A-Za-z]:(?:[\\/]|$)|\\\\)/;

export function isAbsolutePath(path: string): boolean {
  return path.startsWith("/") || WINDOWS_ROOT.test(path);
}

/** Without the extended-length prefix `\\?\`, which programs written in Rust leave on a Windows path. */
export function plainPath(path: string): string {
  return path.replace(/^\\\\\?\\UNC\\/, "\\\\").replace(/^\\\\\?\\/, "");
}

/** Forward slashes, a capital drive letter, no extended-length prefix, no `..` and no trailing slash. */
export function normalizePath(path: string): string {
  const portable = WINDOWS_ROOT.test(path)
    ? plainPath(path)
        .replaceAll("\\", "/")
        .replace(/^[a-z]:/, (drive) => drive.toUpperCase())
    : path;
  const normal = posix.normalize(portable);
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

export function resolvePath(base: string, path: string): string {
  if (!isAbsolutePath(path)) return normalizePath(`${base}/${path}`);
  // Git Bash, in which agents run commands on Windows, writes `C:\` as `/c/`.
  return normalizePath(WINDOWS_ROOT.test(base) ? path.replace(/^\/([A-Za-z])(?:\/|$)/, "$1:/") : path);
}

/** The path from `root`, `.` for the root itself, or undefined for a path outside it. */
export function relativeTo(root: string, path: string): string | undefined {
  const [from, to] = [normalizePath(root), normalizePath(path)];
  const comparable = WINDOWS_ROOT.test(from) ? (text: string) => text.toLowerCase() : (text: string) => text;
  if (comparable(from) === comparable(to)) return ".";
  const prefix = from.endsWith("/") ? from : `${from}/`;
  return comparable(to).startsWith(comparable(prefix)) ? to.slice(prefix.length) : undefined;
}

export function isWithin(root: string, path: string): boolean {
  return relativeTo(root, path) !== undefined;
}

/** Such as /dev/null or /dev/stdout. /dev/shm is an ordinary folder. */
export function isDevicePath(path: string): boolean {
  return /^\/dev\/(?!shm\/)/.test(path);
}
