import type { AgentHooks } from "../../../agents/agent.ts";
import { type Scope, userScript } from "../install/scope.ts";

// Codex trusts a hook by the hash of its definition. A change to a command makes every user review it again.

/** `safe.bareRepository` keeps a tracked folder that poses as a bare repository from supplying a shim of its own. */
const REV_PARSE = "git -c safe.bareRepository=explicit rev-parse";
const CLONE_SHIM = `"$(${REV_PARSE} --git-common-dir)/handoff/agent"`;

/**
 * It names no path of this machine, and does nothing where the tool is not set up. The outer `sh` is for agents that
 * use the login shell, which may be fish.
 */
export function hookCommand(name: string, { settings, reply }: AgentHooks, event: string, scope: Scope): string {
  const isUsers = scope === "global" || scope === "plugin";
  const start = (isUsers ? settings.userCommandPrefix : undefined) ?? settings.commandPrefix ?? "";
  const otherwise = reply(null) ? `echo "${reply(null)}"` : "cat >/dev/null";
  return `sh -c 'exec 2>/dev/null; ${start}${callOf(scope, `${name} ${event}`)} || ${otherwise}'`;
}

function callOf(scope: Scope, args: string): string {
  if (scope === "local") return `${CLONE_SHIM} ${args}`;
  if (scope === "global") return `${userScript("agent")} ${args} ${scope}`;
  // These need no `init`. A shim that one has left starts faster than the program, and needs nothing on PATH.
  const ways = [CLONE_SHIM, userScript("agent"), "git handoff hook agent"].map((way) => `${way} ${args} ${scope}`);
  return `${REV_PARSE} && { ${ways.join(" || ")}; }`;
}

/** Undefined for a command that is not ours. */
export function scopeOf(command: string): string | undefined {
  const found = /\/handoff\/agent"? (?:\S+ \S+ (shared|global|plugin) )?/.exec(command);
  return found ? (found[1] ?? "local") : undefined;
}

const SECONDS = 30;
/** The most that Codex allows. */
const SESSION_END_SECONDS = 3;

export function secondsFor(event: string): number {
  return /^sessionEnd$/i.test(event) ? SESSION_END_SECONDS : SECONDS;
}
