import { chmodSync, existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Agent, AgentHooks } from "../../../agents/agent.ts";
import type { Context } from "../../../base/context.ts";
import { HandoffError } from "../../../base/errors.ts";
import { isWithin } from "../../../base/paths.ts";
import type { Clone } from "../../../git/own-files.ts";
import { listWorktrees, type Repository, withoutGitLocation } from "../../../git/repository.ts";
import { askGit } from "../../../git/run.ts";
import {
  applyEdit,
  attempt,
  editedFiles,
  type FileEdit,
  holdsMore,
  type InstallReport,
  revertEdit,
} from "../install/changes.ts";
import { EXECUTABLE, isLink } from "../install/files.ts";
import type { Scope } from "../install/scope.ts";
import { agentsNamed, detectAgents, SETUP_ORDER } from "./detect.ts";
import {
  agentShimEdit,
  agentShimPath,
  excludedFiles,
  exclusionsEdit,
  hooksEdit,
  SKILL,
  skillEdit,
  skillPath,
} from "./edits.ts";
import { forgetTestCommands } from "./observable.ts";

export interface AgentSetup {
  agent: Agent;
  hooks: AgentHooks | undefined;
}

interface Part {
  edit: FileEdit;
  /** Never to be committed, even if it is the user's own file. */
  personal: boolean;
}

/** Puts the hooks and the skill into every worktree, for the named agents or else those on this machine. */
export async function installAgentHooks(
  context: Context,
  repository: Repository,
  agents: readonly string[] | undefined,
): Promise<InstallReport> {
  const setups = await chooseSetups(context, agents);
  const installed: InstallReport = { changes: [], steps: [] };
  const untracked: string[] = [];
  const roots = setups.length > 0 ? await worktreesOf(repository) : [];
  for (const root of roots) {
    for (const part of partsOf(repository, root, setups)) {
      await attempt(installed, async () => {
        untracked.push(...(await installPart(repository, root, part, installed)));
        return null;
      });
    }
  }
  const shared = [
    ...(setups.some(({ hooks }) => hooks) ? [agentShimEdit(repository, "local")] : []),
    ...(untracked.length > 0 ? [exclusionsEdit(repository, untracked)] : []),
  ];
  installed.changes.push(...shared.flatMap((edit) => applyEdit(repository, edit) ?? []));
  if (existsSync(agentShimPath(repository))) chmodSync(agentShimPath(repository), EXECUTABLE);
  const shown = await showEditedFiles(repository);
  return {
    changes: [...installed.changes, ...shown.changes],
    steps: [...installed.steps, ...shown.steps, ...stepsFor(setups, repository)],
  };
}

/** A pull or a checkout overwrites an ignored file without a word, so one stays ignored only while it is all ours. */
export async function showEditedFiles(repository: Repository): Promise<InstallReport> {
  const excluded = excludedFiles(repository);
  if (excluded.length === 0) return { changes: [], steps: [] };
  const written = new Set(editedFiles(repository).map(({ path }) => path));
  const setups = await setupsOf(SETUP_ORDER);
  const shown = new Set<string>();
  for (const root of await worktreesOf(repository)) {
    for (const { edit, personal } of partsOf(repository, root, setups)) {
      const name = nameIn(root, edit.path);
      if (personal || !excluded.includes(name) || !written.has(edit.path)) continue;
      if (holdsMore(repository, edit) && !(await isTrackedIn(repository, root, name))) shown.add(name);
    }
  }
  const change = shown.size > 0 ? applyEdit(repository, exclusionsEdit(repository, [], [...shown])) : null;
  return {
    changes: change ? [change] : [],
    steps: [...shown].map((name) => `git no longer ignores ${name}, so that no pull overwrites your edits to it.`),
  };
}

/** Takes out all that `installAgentHooks` put in, whichever agents are on this machine now. */
export async function removeAgentHooks(repository: Repository): Promise<InstallReport> {
  forgetTestCommands(repository.commonDir);
  const edited = new Set(editedFiles(repository).map(({ path }) => path));
  const setups = await setupsOf(SETUP_ORDER);
  // Hooks that a teammate committed are not this clone's to remove.
  const edits = (await worktreesOf(repository))
    .flatMap((root) => [...formerEdits(root, setups), ...partsOf(repository, root, setups).map(({ edit }) => edit)])
    .filter(({ path }) => edited.has(path));
  return revertAll(repository, [agentShimEdit(repository, "local"), exclusionsEdit(repository, []), ...edits]);
}

/** In reverse, so that the file that made a folder finds it empty. */
export async function revertAll(owner: Clone, edits: readonly FileEdit[]): Promise<InstallReport> {
  const report: InstallReport = { changes: [], steps: [] };
  for (const edit of edits.toReversed()) await attempt(report, () => revertEdit(owner, edit));
  const keptSkills = edits.filter(({ path, what }) => what === SKILL && existsSync(path));
  report.steps.push(...keptSkills.map(({ path }) => `${path} stays, because you have edited it.`));
  return report;
}

/** The named agents, or else those on this machine. */
export function chooseSetups(context: Context, agents: readonly string[] | undefined): Promise<AgentSetup[]> {
  return setupsOf(agents ? agentsNamed(agents) : detectAgents(context));
}

export function setupsOf(agents: readonly Agent[]): Promise<AgentSetup[]> {
  return Promise.all(agents.map(async (agent) => ({ agent, hooks: await agent.hooks?.() })));
}

/** What only the user may do: the tool never trusts a hook or widens a sandbox for them. */
export function stepsFor(setups: readonly AgentSetup[], { commonDir }: Clone, scope: Scope = "local"): string[] {
  if (setups.length === 0) return ["No agent was found on this machine. Name yours with `git handoff init --agents`."];
  return setups.flatMap(({ agent, hooks }) => {
    if (hooks?.settings.userOnly && scope !== "global") {
      return `${agent.label}: it has no hooks for one project, so run \`git handoff init --global --agents ${agent.name}\`.`;
    }
    const steps = hooks
      ? (hooks.steps?.(commonDir) ?? [])
      : ["it gets no hooks, so run `git handoff export` or `git handoff resume` yourself."];
    return steps.map((step) => `${agent.label}: ${step}`);
  });
}

function partsOf(repository: Repository, root: string, setups: readonly AgentSetup[]): Part[] {
  const skills = [...new Set(setups.map(({ agent }) => join(root, skillPath(agent.skillsFolder))))];
  return [
    ...setups.flatMap(({ agent, hooks }) =>
      hooks && !hooks.settings.userOnly
        ? {
            edit: hooksEdit(join(root, hooks.settings.file), agent, hooks, "local"),
            personal: hooks.settings.personal ?? false,
          }
        : [],
    ),
    ...skills.map((path) => ({ edit: skillEdit(repository, path), personal: false })),
  ];
}

function formerEdits(root: string, setups: readonly AgentSetup[]): FileEdit[] {
  return setups.flatMap(({ agent, hooks }) =>
    hooks?.settings.formerFile ? hooksEdit(join(root, hooks.settings.formerFile), agent, hooks, "local") : [],
  );
}

/** Resolves to the file's name if git should pass over it. */
async function installPart(
  repository: Repository,
  root: string,
  { edit, personal }: Part,
  { changes, steps }: InstallReport,
): Promise<string[]> {
  refuseWayOut(root, edit.path);
  const name = nameIn(root, edit.path);
  const isTracked = existsSync(edit.path) && (await isTrackedIn(repository, root, name));
  // Another worktree is another piece of work, whose diff must not grow unasked.
  if (isTracked && root !== repository.root) return [];
  const change = applyEdit(repository, edit);
  if (!change) return [];
  changes.push(change);
  if (isTracked)
    steps.push(`${name} is tracked. It is safe to commit: without \`git handoff init\` the hooks do nothing.`);
  return !isTracked && (personal || change.action === "created") ? [name] : [];
}

function nameIn(root: string, path: string): string {
  return relative(root, path).replaceAll("\\", "/");
}

async function isTrackedIn(repository: Repository, root: string, name: string): Promise<boolean> {
  const env = root === repository.root ? repository.env : withoutGitLocation(repository.env);
  return Boolean(await askGit({ cwd: root, env }, ["ls-files", "--", name]));
}

/** The worktrees that exist, this one first. An untracked file in one is not there in the others. */
async function worktreesOf(repository: Repository): Promise<string[]> {
  const listed = (await listWorktrees(repository)).filter((root) => existsSync(join(root, ".git")));
  return [...new Set([...(repository.root ? [repository.root] : []), ...listed.map((root) => realpathSync(root))])];
}

/** A repository can ship `.claude` as a link to the user's own settings, or to anything else. */
export function refuseWayOut(root: string, path: string): void {
  let existing = path;
  while (!existsSync(existing) && !isLink(existing)) existing = dirname(existing);
  const real = existsSync(existing) ? realpathSync(existing) : null;
  if (real !== null && isWithin(root, real) && !isWithin(join(root, ".git"), real)) return;
  throw new HandoffError("invalid-config", `${path} leads out of the worktree by a link, so it was left as it is.`, {
    hint: "Replace the link with a real file or folder, then run the command again.",
  });
}
