// Every program is found and started here. Left to themselves, Windows looks in the current folder first, and any
// system follows a relative entry of PATH, so a repository or a handoff's files could stand in for git or an agent.
import { type SpawnOptions, type SpawnSyncOptions, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import crossSpawn from "cross-spawn";
import type { Environment } from "./context.ts";

export type { ChildProcess, ChildProcessWithoutNullStreams, SpawnOptions } from "node:child_process";

const IS_WINDOWS = process.platform === "win32";
const DEFAULT_PATH = IS_WINDOWS ? "" : "/usr/bin:/bin";
const DEFAULT_EXTENSIONS = ".COM;.EXE;.BAT;.CMD";

/** The whole path of a program. A bare name is looked for only in the folders that PATH names in full. */
export function findProgram(name: string, { cwd = ".", env }: { cwd?: string; env: Environment }): string | null {
  const paths = basename(name) === name ? pathFolders(env).map((folder) => join(folder, name)) : [resolve(cwd, name)];
  const extensions = extensionsFor(name, env);
  return paths.flatMap((path) => extensions.map((extension) => path + extension)).find(isProgram) ?? null;
}

/** As Node's `spawn`. The program gets an environment in which its own searches, such as for `node`, follow the rule. */
export const spawnProgram = ((name: string, args: readonly string[], options: SpawnOptions) =>
  spawnCheck(name, args, { ...options, env: guarded(options.env) })) as typeof spawn;

/** As `spawnProgram`, with the environment left as it is: a check runs the repository's code on purpose. */
export const spawnCheck = ((name: string, args: readonly string[], options: SpawnOptions) => {
  const { path, isScript } = locate(name, options);
  return (isScript ? crossSpawn : spawn)(path, args, options);
}) as typeof spawn;

export const spawnProgramSync = ((name: string, args: readonly string[], options: SpawnSyncOptions) => {
  const { path, isScript } = locate(name, options);
  return (isScript ? crossSpawn.sync : spawnSync)(path, args, { ...options, env: guarded(options.env) });
}) as typeof spawnSync;

/** Asks a program that the user may not have. The status is null if it did not start, or did not end in time. */
export function askProgram(
  name: string,
  args: readonly string[],
  options: Pick<SpawnOptions, "cwd" | "env" | "timeout">,
): Promise<{ status: number | null; stdout: string }> {
  const child = spawnProgram(name, args, { ...options, stdio: ["ignore", "pipe", "ignore"], windowsHide: true });
  let stdout = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
  });
  // What it started may outlive it, and hold its output open.
  child.on("exit", () => child.killed && child.stdout.destroy());
  return new Promise((done) => {
    child.on("error", () => done({ status: null, stdout })).on("close", (status) => done({ status, stdout }));
  });
}

/** Node cannot start a script on Windows, such as the `.cmd` files that npm installs. cross-spawn can. */
function locate(name: string, { cwd = ".", env = process.env }: SpawnSyncOptions): { path: string; isScript: boolean } {
  const found = findProgram(name, { cwd: String(cwd), env });
  // The system then says why it cannot be started, in the way that callers expect.
  const missing = basename(name) === name ? join(`${process.execPath}.missing`, name) : resolve(String(cwd), name);
  const isScript = IS_WINDOWS && found !== null && !/\.(?:exe|com)$/i.test(found);
  // Without this variable, which MCP clients drop, cross-spawn asks for a bare `cmd.exe`.
  if (isScript) process.env.ComSpec ||= join(process.env.SystemRoot ?? "C:\\Windows", "System32", "cmd.exe");
  return { path: found ?? missing, isScript };
}

function guarded(env: Environment = process.env): Environment {
  return {
    ...env,
    // An empty PATH means the current folder.
    [spelling("PATH", env)]: pathFolders(env).join(delimiter) || DEFAULT_PATH,
    ...(IS_WINDOWS && { NoDefaultCurrentDirectoryInExePath: "1" }),
  };
}

function pathFolders(env: Environment): string[] {
  const path = env[spelling("PATH", env)] ?? DEFAULT_PATH;
  return (IS_WINDOWS ? path.replaceAll('"', "") : path).split(delimiter).filter((folder) => isAbsolute(folder));
}

/** Beside `claude.cmd`, npm puts a `claude` for Git Bash, so a name as it stands comes last or not at all. */
function extensionsFor(name: string, env: Environment): string[] {
  if (!IS_WINDOWS) return [""];
  const known = (env[spelling("PATHEXT", env)] || DEFAULT_EXTENSIONS).toLowerCase().split(";").filter(Boolean);
  if (known.some((extension) => name.toLowerCase().endsWith(extension))) return [""];
  return basename(name) === name ? known : [...known, ""];
}

/** Windows ignores the case of a variable's name, but a copy of the environment does not. */
function spelling(name: string, env: Environment): string {
  return (IS_WINDOWS && !(name in env) && Object.keys(env).find((key) => key.toUpperCase() === name)) || name;
}

function isProgram(path: string): boolean {
  try {
    // The alias of an app from the Microsoft Store is a link that only starting it can follow.
    const stats = (IS_WINDOWS ? fs.lstatSync : fs.statSync)(path, { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) return false;
    if (!IS_WINDOWS) fs.accessSync(path, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
