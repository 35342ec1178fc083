import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Agent, AgentHooks, HookSetup } from "../../../agents/agent.ts";
import type { Context } from "../../../base/context.ts";
import type { Observation } from "../../../base/diagnosis.ts";
import { HandoffError } from "../../../base/errors.ts";
import { asObject } from "../../../base/json.ts";
import type { Project } from "../../../project/project.ts";
import { isExecutable, readBytes } from "../install/files.ts";
import { type Scope, userFolder } from "../install/scope.ts";
import { scopeOf } from "./command-line.ts";
import { detectAgents, SETUP_ORDER } from "./detect.ts";
import { agentShimPath, sharedHooksFile, skillPath } from "./edits.ts";
import { plainHooks } from "./plain-hooks.ts";
import { faultIn, missingEvents, narrowEvents, ourPaths, settingsIn } from "./settings-text.ts";

interface Place {
  scope: Scope;
  path: string;
  /** The script without which those hooks do nothing. */
  shim?: string;
}

/** What the settings files show, for each agent that is on this machine or has our hooks in this worktree. */
export async function diagnoseAgentHooks({ context, repository }: Project): Promise<Observation[]> {
  const root = repository?.root;
  if (!repository || !root) return [];
  const mainRoot = basename(repository.commonDir) === ".git" ? dirname(repository.commonDir) : root;
  const detected = detectAgents(context);
  const all: Observation[] = [];
  for (const agent of SETUP_ORDER) {
    const hooks = await agent.hooks?.();
    if (!hooks) continue;
    const { userOnly } = hooks.settings;
    const top = hooks.settings.inMainWorktree ? mainRoot : root;
    const path = join(top, hooks.settings.file);
    const userPath = agent.userFiles?.(context).hooks;
    const places: Place[] = [
      { scope: "local", path, shim: agentShimPath(repository) },
      { scope: "shared", path: join(top, sharedHooksFile(hooks)) },
      ...(userPath ? [{ scope: "global" as const, path: userPath, shim: agentShimPath(userFolder(context)) }] : []),
    ];
    const [local = [], ...others] = await Promise.all(
      places.map((place) =>
        userOnly && place.scope !== "global" ? [] : inspect(context, place, agent, hooks).catch(asFault),
      ),
    );
    const found = [...local, ...others.flat()];
    if (found.length === 0 && !detected.includes(agent)) continue;
    const absent: Observation = {
      state: "note",
      text: `There are no hooks in ${userOnly ? userPath : path}. The plugin's, if you use it, are not checked.`,
      fix: runInit(agent, userOnly ? "global" : "local"),
    };
    const observations = found.length > 0 ? [...found, ...missingSkill(root, agent, local)] : [absent];
    all.push(...observations.map((observation) => ({ ...observation, text: `${agent.label}: ${observation.text}` })));
  }
  return all;
}

/** Empty for a file that is sound, and has nothing of ours. */
async function inspect(
  context: Context,
  { scope, path, shim }: Place,
  agent: Agent,
  hooks: AgentHooks,
): Promise<Observation[]> {
  const [setup, fix] = [hooks.settings, runInit(agent, scope)];
  const text = readBytes(path)?.toString() ?? "";
  const plain = plainHooks(agent.name, hooks, scope);
  const fault = plain ? plain.faultIn(text) : faultIn(text, setup);
  // Of a file that `init` would not touch, only the agent is the judge.
  if (fault && scope !== "local" && scopeOf(text) !== scope) return [];
  if (fault) return [{ state: "fault", text: `${path} ${fault}.`, fix: `Fix the file. ${fix}` }];
  const positions = setup.events.flatMap((event) => {
    const [, , entry, , handler = 0] = ourPaths(text, setup, event, scope)[0] ?? [];
    return entry === undefined ? [] : { event, entry: Number(entry), handler: Number(handler) };
  });
  if (positions.length === 0 && !plain?.has(text)) return [];
  const lacking = plain?.missing(text) ?? missingEvents(text, agent.name, hooks, scope);
  const isNew = (event: string): boolean =>
    Boolean(setup.laterEvents?.includes(event)) && !positions.some((found) => found.event === event);
  const missing = lacking.filter((event) => !isNew(event)).join(", ");
  if (missing) return [{ state: "fault", text: `In ${path}, the hook is missing or altered for ${missing}.`, fix }];
  if (shim && !isExecutable(shim)) {
    return [
      {
        state: "note",
        text: `The hooks in ${path} do nothing ${scope === "local" ? "in this clone" : "on this machine"}.`,
        fix,
      },
    ];
  }
  const settings = settingsIn(text, setup);
  if (settings.disableAllHooks === true || asObject(settings.hooksConfig).enabled === false) {
    return [{ state: "note", text: `${path} switches all hooks off.`, fix: "Switch them on there." }];
  }
  const obstacles = (await hooks.diagnose?.(context, { path, positions })) ?? [];
  const gains = additions(lacking, narrowEvents(text, setup, scope), setup);
  if (gains) return [...obstacles, { state: "note", text: `The hooks are in ${path}, but not yet ${gains}.`, fix }];
  return obstacles.length > 0 ? obstacles : [{ state: "ok", text: `The hooks are in ${path}.` }];
}

/** What `init` would add to the hooks of an earlier release. */
function additions(lacking: readonly string[], narrow: readonly string[], { shell }: HookSetup): string {
  const ofShell = lacking.filter((event) => shell?.events.includes(event));
  const others = lacking.filter((event) => !ofShell.includes(event));
  return [
    others.length > 0 && `the one for ${others.join(", ")}, which tells an open session what others did`,
    ofShell.length > 0 && `those for ${ofShell.join(", ")}, which observe test runs`,
    narrow.length > 0 && `for each tool that runs tests (${shell?.matcher.replaceAll("|", ", ")})`,
  ]
    .filter(Boolean)
    .join(", nor ");
}

function asFault(error: unknown): Observation[] {
  if (error instanceof HandoffError) return [{ state: "fault", text: error.message, fix: error.hint }];
  throw error;
}

function missingSkill(root: string, agent: Agent, found: readonly Observation[]): Observation[] {
  const path = join(root, skillPath(agent.skillsFolder));
  if (found.length === 0 || found.some(({ state }) => state === "fault") || existsSync(path)) return [];
  return [{ state: "note", text: `There is no skill at ${path}.`, fix: runInit(agent) }];
}

function runInit({ name }: Agent, scope: Scope = "local"): string {
  return `Run \`git handoff init ${scope === "local" ? "" : `--${scope} `}--agents ${name}\`.`;
}
