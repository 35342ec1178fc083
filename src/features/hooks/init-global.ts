import { chmodSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../base/context.ts";
import { askGit, git } from "../../git/run.ts";
import { SETUP_ORDER } from "./agent/detect.ts";
import { agentShimEdit, agentShimPath, hooksEdit, SKILL, skillEdit, skillPath } from "./agent/edits.ts";
import { type AgentSetup, chooseSetups, revertAll, setupsOf, stepsFor } from "./agent/install.ts";
import { applyEdit, attempt, type Change, editedFiles, type FileEdit, type InstallReport } from "./install/changes.ts";
import { EXECUTABLE, removeEmptyFolders } from "./install/files.ts";
import {
  eventsFor,
  type GitEvent,
  type Installation,
  installRunScript,
  removeRunScript,
  runScriptPath,
  throwawayWarning,
} from "./install/run-script.ts";
import { SWITCH_OFF, userFolder } from "./install/scope.ts";
import { configHookSettings, configHookState } from "./install/wiring.ts";

interface GlobalOptions {
  installation: Installation;
  /** Left out, the agents that are on this machine. */
  agents?: readonly string[] | undefined;
}

/** There is no pre-push: publishing is a choice for each clone. */
const EVENTS = eventsFor(false);

const OLD_GIT =
  "This git is older than 2.54, and has no hooks for all repositories that leave their own in place. Until you upgrade it, commits get handoffs only in clones where you run `git handoff init`.";
const PER_CLONE = `Nothing is published: \`git handoff init --publish\` chooses that for one clone. \`${SWITCH_OFF}\` switches the hooks off in one.`;

/** Sets up git and the agents for every repository of this user. It writes nothing into any of them. */
export async function installGlobal(context: Context, { installation, agents }: GlobalOptions): Promise<InstallReport> {
  const owner = userFolder(context);
  const setups = await chooseSetups(context, agents);
  // The scripts come first: if they cannot be written, no hook should name them.
  const scripts = [installRunScript(owner, installation), applyEdit(owner, agentShimEdit(owner, "global"))];
  chmodSync(agentShimPath(owner), EXECUTABLE);
  const report: InstallReport = { changes: scripts.flatMap((change) => change ?? []), steps: [] };
  await attempt(report, async () => {
    for (const event of EVENTS) report.changes.push(...(await addGitHook(context, event)));
    return null;
  });
  for (const edit of userEdits(context, setups)) await attempt(report, () => applyEdit(owner, edit));

  const perClone = setups.filter(({ agent, hooks }) => hooks && !agent.userFiles?.(context).hooks);
  const throwaway = throwawayWarning(installation, "git handoff init --global");
  report.steps.push(
    ...((await configHookState(context, "post-commit", "global")) === "unsupported" ? [OLD_GIT] : []),
    ...stepsFor(
      setups.map((setup) => (perClone.includes(setup) ? withPerCloneStep(setup) : setup)),
      { commonDir: ".git" },
      "global",
    ),
    ...(throwaway ? [`${throwaway.text} ${throwaway.fix}`] : []),
    PER_CLONE,
  );
  return report;
}

function withPerCloneStep({ agent, hooks }: AgentSetup): AgentSetup {
  const step = "its hooks are set up for one clone at a time, with `git handoff init`.";
  return { agent, hooks: hooks && { ...hooks, steps: () => [step] } };
}

/** Restores all that `installGlobal` changed. Handoffs stay, and so do the hooks of single clones. */
export async function removeGlobal(context: Context): Promise<InstallReport> {
  const owner = userFolder(context);
  const written = editedFiles(owner);
  const setups = await setupsOf(SETUP_ORDER);
  // A variable such as CODEX_HOME may have named another folder then. Settings may also be from another machine.
  const edits = setups.flatMap(({ agent, hooks }) => {
    if (!hooks) return [];
    const { what } = hooksEdit("", agent, hooks, "global");
    const paths = [agent.userFiles?.(context).hooks, ...written.map((file) => file.what === what && file.path)];
    return [...new Set(paths)].flatMap((path) => (path ? hooksEdit(path, agent, hooks, "global") : []));
  });
  const skills = written.filter(({ what }) => what === SKILL).map(({ path }) => skillEdit(owner, path));
  const report = await revertAll(owner, [agentShimEdit(owner, "global"), ...edits, ...skills]);
  for (const event of EVENTS) await attempt(report, () => removeGitHook(context, event));
  await attempt(report, () => removeRunScript(owner));
  removeEmptyFolders(runScriptPath(owner), 2);
  return report;
}

function userEdits(context: Context, setups: readonly AgentSetup[]): FileEdit[] {
  const skills = new Set(setups.flatMap(({ agent }) => agent.userFiles?.(context).skills ?? []));
  return [
    ...setups.flatMap(({ agent, hooks }) => {
      const path = agent.userFiles?.(context).hooks;
      return hooks && path ? hooksEdit(path, agent, hooks, "global") : [];
    }),
    ...[...skills].map((folder) => skillEdit(userFolder(context), resolve(skillPath(folder)))),
  ];
}

const GIT_CONFIG = "git config --global";

/** An older git ignores these settings, which begin to work once it is upgraded. */
async function addGitHook(context: Context, event: GitEvent): Promise<Change[]> {
  const changes: Change[] = [];
  for (const { key, value, what } of configHookSettings(event, "global")) {
    if ((await askGit(context, ["config", "--global", key])) === value) continue;
    await git(context, ["config", "--global", "--replace-all", key, value]);
    changes[0] = { path: GIT_CONFIG, action: "updated", what };
  }
  return changes;
}

async function removeGitHook(context: Context, event: GitEvent): Promise<Change[]> {
  const changes: Change[] = [];
  for (const { key, what } of configHookSettings(event, "global").toReversed()) {
    if ((await askGit(context, ["config", "--global", key])) === null) continue;
    await git(context, ["config", "--global", "--unset-all", key]);
    changes[0] = { path: GIT_CONFIG, action: "restored", what };
  }
  return changes;
}
