import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Agent, AgentHooks } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import { quoteWords } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import { SETUP_ORDER } from "./agent/detect.ts";
import { agentShimPath, exclusionsEdit, hooksEdit, sharedHooksFile } from "./agent/edits.ts";
import { type AgentSetup, chooseSetups, installAgentHooks, refuseWayOut, setupsOf, stepsFor } from "./agent/install.ts";
import { hasInstructions, INSTRUCTIONS_FILE, instructionsEdit } from "./agent/instructions.ts";
import { plainHooks } from "./agent/plain-hooks.ts";
import { hasHooks } from "./agent/settings-text.ts";
import { applyEdit, attempt, type Change, editedFiles, type InstallReport, revertEdit } from "./install/changes.ts";
import { readBytes } from "./install/files.ts";
import { type Scope, SWITCH_OFF } from "./install/scope.ts";

type Worktree = Repository & { root: string };

interface SharedHooks {
  agent: Agent;
  hooks: AgentHooks;
  /** From the top of the worktree. */
  name: string;
}

const IN_EACH_CLONE = `The agents' hooks then work in every clone where the tool is installed, and publish nothing. \`${SWITCH_OFF}\` switches them off in one. git's own hooks cannot be committed: those need \`git handoff init\`, or \`init --global\`.`;

const BEFORE_PULLING =
  "A teammate who has just edited such a file of their own should run `git handoff init` before pulling: git overwrites files that it ignores.";

/** Writes the files with which a fresh clone needs no `init`. Committing them is left to the user. */
export async function installShared(
  context: Context,
  repository: Worktree,
  agents: readonly string[] | undefined,
): Promise<InstallReport> {
  const { root } = repository;
  const setups = await chooseSetups(context, agents);
  const report: InstallReport = { changes: [], steps: [] };
  await attempt(report, () => {
    refuseWayOut(root, join(root, INSTRUCTIONS_FILE));
    return applyEdit(repository, instructionsEdit(root));
  });
  for (const shared of sharedHooksOf(setups)) await attempt(report, () => share(repository, shared));

  const names = report.changes.map(({ path }) => relative(root, path).replaceAll("\\", "/"));
  await attempt(report, () => showToGit(repository, names));
  if (names.length > 0) {
    const isIgnored = (await askGit(repository, ["check-ignore", "--", ...names])) !== null;
    const paths = names.map((name) => relative(context.cwd, join(root, name)));
    const add = quoteWords(["git", "add", ...(isIgnored ? ["--force"] : []), ...paths]);
    report.steps.push(`Run \`${add}\`, and commit. ${IN_EACH_CLONE}`, BEFORE_PULLING);
  }
  return { ...report, steps: [...report.steps, ...stepsFor(setups, repository)] };
}

/** Takes the team's hooks and paragraph out of this worktree's files, whoever put them in. */
export async function removeShared(context: Context, repository: Worktree): Promise<InstallReport> {
  const { root } = repository;
  const report: InstallReport = { changes: [], steps: [] };
  const replaced: SharedHooks[] = [];
  for (const shared of sharedHooksOf(await setupsOf(SETUP_ORDER))) {
    const { agent, hooks, name } = shared;
    const path = join(root, name);
    await attempt(report, () => {
      if (!holdsHooks(path, shared, "shared")) return null;
      refuseWayOut(root, path);
      if (name === hooks.settings.file) replaced.push(shared);
      return revertEdit(repository, hooksEdit(path, agent, hooks, "shared"));
    });
  }
  await attempt(report, () => {
    const edit = instructionsEdit(root);
    if (!hasInstructions(textOf(edit.path))) return null;
    refuseWayOut(root, edit.path);
    const change = revertEdit(repository, edit);
    if (!change) report.steps.push(`The paragraph in ${INSTRUCTIONS_FILE} stays, because it has been edited.`);
    return change;
  });
  if (existsSync(agentShimPath(repository))) await restoreLocalHooks(context, repository, replaced, report);
  return report;
}

export async function hasSharedHooks(root: string): Promise<boolean> {
  const all = sharedHooksOf(await setupsOf(SETUP_ORDER));
  return all.some((shared) => holdsHooks(join(root, shared.name), shared, "shared"));
}

function sharedHooksOf(setups: readonly AgentSetup[]): SharedHooks[] {
  return setups.flatMap(({ agent, hooks }) =>
    hooks && !hooks.settings.userOnly ? { agent, hooks, name: sharedHooksFile(hooks) } : [],
  );
}

/** Where an agent has one file for both, the team's hooks take the place of the clone's. */
function share(repository: Worktree, { agent, hooks, name }: SharedHooks): Change | null {
  const path = join(repository.root, name);
  refuseWayOut(repository.root, path);
  if (holdsHooks(path, { agent, hooks }, "local")) revertEdit(repository, hooksEdit(path, agent, hooks, "local"));
  return applyEdit(repository, hooksEdit(path, agent, hooks, "shared"));
}

/** `init` keeps the files that it made untracked. Another worktree's copy still needs that. */
function showToGit(repository: Worktree, names: readonly string[]): Change | null {
  const elsewhere = editedFiles(repository)
    .filter(({ path }) => existsSync(path) && !names.some((name) => path === join(repository.root, name)))
    .map(({ path }) => path.replaceAll("\\", "/"));
  const shown = names.filter((name) => !elsewhere.some((path) => path.endsWith(`/${name}`)));
  const edit = exclusionsEdit(repository, [], shown);
  const text = textOf(edit.path);
  return edit.strip(text) === text ? null : applyEdit(repository, edit);
}

/** Gives a clone that ran `init` its own hooks back. In a tracked file they would be committed with the removal. */
async function restoreLocalHooks(
  context: Context,
  repository: Worktree,
  replaced: readonly SharedHooks[],
  report: InstallReport,
): Promise<void> {
  const agents: string[] = [];
  for (const { agent, name } of replaced) {
    if (!(await askGit(repository, ["ls-files", "--", name]))) agents.push(agent.name);
  }
  if (agents.length > 0) report.changes.push(...(await installAgentHooks(context, repository, agents)).changes);
  if (agents.length < replaced.length) {
    report.steps.push(
      "Once this is committed, run `git handoff init` in each clone that is to keep the agents' hooks.",
    );
  }
}

function textOf(path: string): string {
  return readBytes(path)?.toString() ?? "";
}

function holdsHooks(path: string, { agent, hooks }: Omit<SharedHooks, "name">, scope: Scope): boolean {
  const text = textOf(path);
  return plainHooks(agent.name, hooks, scope)?.has(text) ?? hasHooks(text, hooks.settings, scope);
}
