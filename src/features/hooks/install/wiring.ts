import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../../base/paths.ts";
import type { Repository } from "../../../git/repository.ts";
import { type GitContext, gitText, tryGit } from "../../../git/run.ts";
import { isExecutable, readBytes } from "./files.ts";
import type { GitSetting } from "./git-settings.ts";
import { hasLefthookCommand, isLefthookScript, localConfigPath } from "./lefthook.ts";
import { type GitEvent, runScriptCall, userRunScriptCall } from "./run-script.ts";
import { hasBlock } from "./script-block.ts";

/** Where git looks for this worktree's hooks. */
export interface HookFolder {
  path: string;
  /**
   * `clone`: inside the git folder. `project`: in the worktree, so teammates may get its files. `husky`: generated, and
   * calls the project's scripts in the folder above. `shared`: elsewhere, so other repositories may use it too.
   * `off`: no folder, as with `core.hooksPath=/dev/null`.
   */
  kind: "clone" | "project" | "husky" | "shared" | "off";
}

export async function findHookFolder(repository: Repository): Promise<HookFolder> {
  const named = await gitText(repository, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]).catch(
    // git refuses to make an empty `core.hooksPath` absolute.
    () => null,
  );
  if (named === null) return { path: "", kind: "off" };
  const path = existsSync(named) ? realpathSync(named) : named;
  return { path, kind: kindOf(repository, path) };
}

function kindOf({ root, commonDir }: Repository, path: string): HookFolder["kind"] {
  if (existsSync(path) && !statSync(path).isDirectory()) return "off";
  if (isWithin(commonDir, path)) return "clone";
  if (basename(path) === "_" && (basename(dirname(path)) === ".husky" || existsSync(join(path, "h")))) return "husky";
  return root && isWithin(root, path) ? "project" : "shared";
}

/** The file in which the user's own commands for an event belong. */
export function scriptPath({ path, kind }: HookFolder, event: string): string {
  return join(kind === "husky" ? dirname(path) : path, event);
}

/** How an event reaches us in this worktree. */
export interface Wiring {
  through: "config" | "block" | "lefthook" | "own-call";
  /** The file that holds the call. */
  path: string;
}

export async function findWiring(repository: Repository, folder: HookFolder, event: GitEvent): Promise<Wiring | null> {
  if ((await configHookState(repository, event)) !== "on") return findScriptWiring(repository, folder, event);
  return { through: "config", path: join(repository.commonDir, "config") };
}

/** The same for a git that knows only hook files. */
export function findScriptWiring(repository: Repository, folder: HookFolder, event: GitEvent): Wiring | null {
  if (folder.kind === "off" || !isExecutable(join(folder.path, event))) return null;
  const path = scriptPath(folder, event);
  const text = readBytes(path)?.toString() ?? "";
  if (hasBlock(text)) return { through: "block", path };
  if (/handoff\W{1,8}hook\b/.test(text)) return { through: "own-call", path };
  const { root } = repository;
  return root && isLefthookScript(text) && hasLefthookCommand(root, event)
    ? { through: "lefthook", path: localConfigPath(root) }
    : null;
}

type GitScope = "local" | "global";

const UNKNOWN_SUBCOMMAND = 129;

/** Whether git runs our config hook for an event. Before 2.54 it ignores such hooks without a word. */
export async function configHookState(
  repository: GitContext,
  event: GitEvent,
  scope: GitScope = "local",
): Promise<"on" | "off" | "unsupported"> {
  const { status, stdout } = await tryGit(repository, ["hook", "list", event]);
  if (status === UNKNOWN_SUBCOMMAND) return "unsupported";
  return stdout.toString().split("\n").includes(configHookName(event, scope)) ? "on" : "off";
}

export function configHookSettings(event: GitEvent, scope: GitScope = "local"): GitSetting[] {
  const name = configHookName(event, scope);
  const command = scope === "local" ? runScriptCall(event) : userRunScriptCall(event);
  const what = `the ${event} hook`;
  // The command comes first, because git fails on a hook that has an event and no command.
  return [
    { key: `hook.${name}.command`, value: command, what },
    { key: `hook.${name}.event`, value: event, what },
  ];
}

function configHookName(event: GitEvent, scope: GitScope): string {
  return scope === "local" ? `handoff-${event}` : `handoff-global-${event}`;
}
