import { existsSync } from "node:fs";
import type { Observation } from "../../../base/diagnosis.ts";
import { plural } from "../../../base/text.ts";
import { age } from "../../../base/time.ts";
import type { Clone } from "../../../git/own-files.ts";
import type { Repository } from "../../../git/repository.ts";
import { waitingSince } from "../../../project/hook-queue.ts";
import type { Project } from "../../../project/project.ts";
import { isExecutable, readBytes } from "../install/files.ts";
import {
  eventsFor,
  type GitEvent,
  type Installation,
  runScriptPath,
  runScriptTarget,
  runScriptText,
  throwawayWarning,
} from "../install/run-script.ts";
import { isSwitchedOff, SWITCHED_OFF, userFolder } from "../install/scope.ts";
import { configHookState, findHookFolder, findWiring, type HookFolder, type Wiring } from "../install/wiring.ts";
import { hookLogPath, readHookLog } from "../log.ts";

const RUN_INIT = "Run `git handoff init`.";
const NOT_SET_UP: Observation = {
  state: "note",
  text: "They are not set up in this clone. Everything else works without them.",
  fix: RUN_INIT,
};
const ONLY_NEW_GIT: Observation = {
  state: "note",
  text: "A git older than 2.54, which an editor or a GUI may bring, runs no hook that is in git's config.",
  fix: "If you commit with one, run `git handoff init --hook-files`.",
};
const STUCK_MS = 5 * 60_000;
const ERRORS_SHOWN = 5;

export async function checkGitHooks(
  { context, settings }: Project,
  repository: Repository,
  installation: Installation,
): Promise<Observation[]> {
  if (repository.root === null) return [];
  const folder = await findHookFolder(repository);
  const events = eventsFor(settings.publishOnPush);
  const wirings = await Promise.all(events.map((event) => findWiring(repository, folder, event)));
  const isByHand = wirings.every((wiring) => wiring === null || wiring.through === "own-call") && wirings.some(Boolean);
  const hasRunScript = existsSync(runScriptPath(repository));
  const isLocal = hasRunScript || isByHand;
  const isGlobal = existsSync(runScriptPath(userFolder(context)));
  const observations: Observation[] = [
    ...(hasRunScript ? [checkRunScript(repository, installation, "git handoff init")] : []),
    ...(isGlobal ? [checkRunScript(userFolder(context), installation, "git handoff init --global")] : []),
    ...(isLocal ? events.map((event, index) => describeWiring(event, wirings[index] ?? null, folder)) : []),
    ...(wirings.some((wiring) => wiring?.through === "config") ? [ONLY_NEW_GIT] : []),
    ...(isLocal ? [] : isGlobal ? await checkGlobalWiring(repository, events) : [NOT_SET_UP]),
  ];
  if (await isSwitchedOff(repository)) observations.push({ state: "note", ...SWITCHED_OFF });
  if (context.env.HANDOFF === "0") {
    observations.push({ state: "note", text: "HANDOFF=0 is set, which turns all hooks off.", fix: "Unset it." });
  }
  const stuck = waitingSince(repository).filter((time) => context.now().getTime() - time.getTime() > STUCK_MS);
  if (stuck.length > 0) {
    const text = `${plural(stuck.length, "event")} from over five minutes ago never reached a worker.`;
    observations.push({ state: "fault", text, fix: "Run `git handoff hook queued`, then `git handoff init`." });
  }
  return observations;
}

/** Errors of the past are notes: whatever still fails is found by the other checks. */
export function checkHookLog(repository: Repository, now: Date): Observation[] {
  const errors = readHookLog(repository);
  if (errors.length === 0) return [{ state: "ok", text: "No hook has logged an error." }];
  const path = hookLogPath(repository);
  return [
    {
      state: "note",
      text: `${path} holds ${plural(errors.length, "error")}.`,
      fix: "Delete it once they are dealt with.",
    },
    ...errors.slice(-ERRORS_SHOWN).map(({ at, event, code, message }): Observation => {
      const retry = /push/.test(event) ? "git handoff push" : "git handoff export --dry-run";
      const text = `${age(at, now)}, ${event}: ${code}${message ? `: ${message}` : ""}`;
      return { state: "note", text, fix: `\`${retry}\` shows whether it still fails, and why.` };
    }),
  ];
}

function checkRunScript(repository: Clone, installation: Installation, init: string): Observation {
  const fix = `Run \`${init}\`.`;
  const path = runScriptPath(repository);
  const target = runScriptTarget(repository);
  const fault = (text: string): Observation => ({ state: "fault", text, fix });
  if (!target || !isExecutable(path)) return fault(`${path} is damaged or not executable, so no hook does anything.`);
  if (!existsSync(target.program)) {
    return fault(`Hooks call ${target.program}, which is gone, so they work only where git-handoff is on PATH.`);
  }
  if (!isExecutable(target.node)) return fault(`${target.node} is gone, so hooks work only where node is on PATH.`);
  const throwaway = throwawayWarning(target, init);
  if (throwaway) return { state: "note", ...throwaway };
  const text = `The hooks of \`${init}\` call ${target.program} with ${target.node}`;
  return readBytes(path)?.toString() === runScriptText({ ...installation, node: target.node })
    ? { state: "ok", text: `${text}.` }
    : { state: "note", text: `${text}, as another copy or release of the tool set up.`, fix };
}

async function checkGlobalWiring(repository: Repository, events: readonly GitEvent[]): Promise<Observation[]> {
  const states = await Promise.all(events.map((event) => configHookState(repository, event, "global")));
  if (states.includes("unsupported")) {
    const text = "This git is older than 2.54, and ignores the hooks of `init --global`. Commits here get no handoffs.";
    return [{ state: "note", text, fix: "Upgrade git, or run `git handoff init` in this clone." }];
  }
  const found = events.map((event, index): Observation => {
    if (states[index] === "on") return { state: "ok", text: `${event} is in your own git config.` };
    const init = event === "pre-push" ? "git handoff init --publish" : "git handoff init --global";
    return { state: "fault", text: `${event} is missing from git's config, or switched off.`, fix: `Run \`${init}\`.` };
  });
  return [...found, ONLY_NEW_GIT];
}

function describeWiring(event: GitEvent, wiring: Wiring | null, folder: HookFolder): Observation {
  if (wiring) return { state: "ok", text: `${event} is in ${wiring.path}.` };
  if (folder.kind === "off") {
    const fix = "Unset it or use git 2.54 or newer, then run `git handoff init`.";
    return { state: "fault", text: `${event} does not run, because \`core.hooksPath\` names no folder.`, fix };
  }
  if (folder.kind === "husky" && !existsSync(folder.path)) {
    const fix = "Run `npx husky`, then `git handoff init`.";
    return { state: "fault", text: `${event} does not run, because husky is not set up in this worktree.`, fix };
  }
  return {
    state: "fault",
    text: `${event} in ${folder.path} is missing, switched off, or does not call us.`,
    fix: RUN_INIT,
  };
}
