import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { HandoffError } from "../../../base/errors.ts";
import { removeFile } from "../../../base/files.ts";
import type { Repository } from "../../../git/repository.ts";
import { applyEdit, type Change, editedFiles, type InstallReport, revertEdit } from "./changes.ts";
import { isExecutable, isLink, isPresent, readBytes, replaceFile, writing } from "./files.ts";
import { addSettings, revertSettings } from "./git-settings.ts";
import { isLefthookScript, joinLefthook, leaveLefthook } from "./lefthook.ts";
import { GIT_EVENTS, type GitEvent, type Installation, runScriptPath } from "./run-script.ts";
import { blockEdit, blockRemoval, hasBlock, isShellScript } from "./script-block.ts";
import { hasKeptHook, isLinkedTo, keptPath, putBack, setAside } from "./set-aside.ts";
import {
  configHookSettings,
  configHookState,
  findHookFolder,
  findScriptWiring,
  type HookFolder,
  scriptPath,
} from "./wiring.ts";

interface HookTarget {
  repository: Repository;
  installation: Installation;
  folder: HookFolder;
  /** Use hook files even if this git has config hooks, for the sake of an older one. */
  inFiles: boolean;
}

/** Makes git's events reach the run script, beside whatever hooks there are. One that cannot be joined becomes a step. */
export async function joinHooks(
  repository: Repository,
  installation: Installation,
  events: readonly GitEvent[],
  inFiles = false,
): Promise<InstallReport> {
  const folder = await findHookFolder(repository);
  const changes: Change[] = [];
  const steps = new Set<string>();
  for (const event of events) {
    try {
      const made = await joinEvent({ repository, installation, folder, inFiles }, event);
      changes.push(...made.flatMap((change) => change ?? []));
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      steps.add(`${error.message} ${error.hint}`);
    }
  }
  const editedScripts = changes.some(({ path }) => events.some((event) => path === scriptPath(folder, event)));
  if (editedScripts && (folder.kind === "husky" || folder.kind === "project")) {
    steps.add(
      "The hooks are files of the project. They are safe to commit: without `git handoff init` the added lines do nothing.",
    );
  }
  if (editedScripts && folder.kind === "husky" && !existsSync(folder.path)) {
    steps.add("husky is not set up in this worktree, so no hook runs here yet. Run `npx husky`.");
  }
  return { changes, steps: [...steps] };
}

async function joinEvent(target: HookTarget, event: GitEvent): Promise<(Change | null)[]> {
  const { repository, folder, inFiles } = target;
  const wiring = findScriptWiring(repository, folder, event);
  const settings = configHookSettings(event);
  const state = await configHookState(repository, event);
  // A file that an older git needed works for a newer one too. One that a teammate committed may be on this branch only.
  const isInClone = wiring !== null && (state === "off" || folder.kind === "clone");
  if (!inFiles && !isInClone && state !== "unsupported") return addSettings(repository, settings);
  const changes = wiring && wiring.through !== "block" ? [] : await joinFile(target, event);
  // With both, a newer git would call us twice.
  return [
    ...changes,
    ...(await revertSettings(
      repository,
      settings.map(({ key }) => key),
    )),
  ];
}

async function joinFile(target: HookTarget, event: GitEvent): Promise<(Change | null)[]> {
  const { repository, folder } = target;
  if (folder.kind === "off") {
    throw new HandoffError("invalid-config", "`core.hooksPath` turns git's hooks off, so commits get no handoffs.", {
      hint: "Unset it or use git 2.54 or newer, then run `git handoff init` again.",
    });
  }
  if (repository.root && isLefthookScript(readBytes(scriptPath(folder, event))?.toString() ?? "")) {
    return joinLefthook(repository, repository.root, event);
  }
  return [...joinScript(target, event), folder.kind === "shared" ? joinSharedFolder(repository, folder.path) : null];
}

function joinScript({ repository, installation, folder }: HookTarget, event: GitEvent): (Change | null)[] {
  const path = scriptPath(folder, event);
  // husky gives every script to sh. Anywhere else, one that is not executable is switched off, and has to stay so.
  const runsInShell = folder.kind === "husky" || (isExecutable(path) && isShellScript(readBytes(path) ?? Buffer.of()));
  if (!isPresent(path) || (runsInShell && !isLink(path))) {
    return [applyEdit(repository, blockEdit(installation, event, path, false))];
  }
  if (folder.kind === "project" || folder.kind === "husky" || isLinkedTo(path)) {
    throw new HandoffError("invalid-config", `${path} cannot take lines of sh or be moved, so it was left as it is.`, {
      hint: `Have it run \`git handoff hook ${event}\` with its arguments and its input, and ignore a failure.`,
    });
  }
  const moved = setAside(path);
  try {
    const wrapper = applyEdit(repository, blockEdit(installation, event, path, true));
    return [moved, wrapper && { ...wrapper, action: "updated" }];
  } catch (error) {
    putBack(path);
    throw error;
  }
}

/** Takes our lines out of every hook that this clone put them in, wherever `core.hooksPath` points by now. */
export async function leaveHooks(repository: Repository): Promise<InstallReport> {
  const current = await findHookFolder(repository);
  const edited = editedFiles(repository).flatMap(({ path }) => (isEvent(basename(path)) ? [path] : []));
  // In the project's own files, lines that a teammate committed are not this clone's to remove.
  const outsideProject = [join(repository.commonDir, "hooks"), ...(current.kind === "shared" ? [current.path] : [])];
  const outcome: InstallReport = { changes: [], steps: [] };
  for (const folder of new Set([...outsideProject, ...edited.map(dirname)])) {
    const { others, change } = leaveSharedFolder(repository, folder);
    if (change) outcome.changes.push(change);
    if (others.length > 0) {
      outcome.steps.push(`The hooks in ${folder} stay, because ${others.join(", ")} still use them.`);
      continue;
    }
    for (const event of GIT_EVENTS) {
      const path = join(folder, event);
      const isOurs = outsideProject.includes(folder) && hasBlock(readBytes(path)?.toString() ?? "");
      if (isOurs || edited.includes(path)) outcome.changes.push(...restore(repository, event, path));
      if (hasKeptHook(path))
        outcome.steps.push(`${path} has changed, so your earlier hook stays at ${keptPath(path)}.`);
    }
  }
  outcome.changes.push(...leaveLefthook(repository));
  return outcome;
}

function restore(repository: Repository, event: GitEvent, path: string): Change[] {
  // lefthook gives this name to a hook that it replaces.
  const replaced = `${path}.old`;
  const isReplaced = hasBlock(readBytes(replaced)?.toString() ?? "");
  const stripped = revertEdit(repository, blockRemoval(event, path));
  return [putBack(path) ?? stripped, isReplaced ? revertEdit(repository, blockRemoval(event, replaced)) : null].flatMap(
    (change) => change ?? [],
  );
}

function isEvent(name: string): boolean {
  return GIT_EVENTS.some((event) => event === name);
}

// A global `core.hooksPath` serves many clones. Our lines stay in its hooks until the last of them has left.

const CLONE_LIST = "the list of clones that use these hooks";

function joinSharedFolder({ commonDir }: Repository, folder: string): Change | null {
  const clones = clonesOf(folder);
  if (clones.includes(commonDir)) return null;
  replaceFile(listPath(folder), `${[...clones, commonDir].join("\n")}\n`);
  return { path: listPath(folder), action: clones.length > 0 ? "updated" : "created", what: CLONE_LIST };
}

/** `others` are the clones that still need the folder's hooks. */
function leaveSharedFolder({ commonDir }: Repository, folder: string): { others: string[]; change: Change | null } {
  const path = listPath(folder);
  const clones = clonesOf(folder);
  const others = clones.filter((clone) => clone !== commonDir && existsSync(runScriptPath({ commonDir: clone })));
  if (others.length === clones.length) return { others, change: null };
  if (others.length > 0) replaceFile(path, `${others.join("\n")}\n`);
  else writing(path, () => removeFile(path));
  return { others, change: { path, action: others.length > 0 ? "updated" : "removed", what: CLONE_LIST } };
}

function clonesOf(folder: string): string[] {
  return (readBytes(listPath(folder))?.toString() ?? "").split("\n").filter(Boolean);
}

function listPath(folder: string): string {
  return join(folder, ".handoff-clones");
}
