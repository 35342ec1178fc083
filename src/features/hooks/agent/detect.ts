import { existsSync } from "node:fs";
import type { Agent } from "../../../agents/agent.ts";
import { AGENTS } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { HandoffError } from "../../../base/errors.ts";
import { findProgram } from "../../../base/programs.ts";

/** Every agent, in the order in which `init` and `doctor` name their hooks. */
export const SETUP_ORDER = AGENTS.toSorted((a, b) => Number(b.setUpFirst ?? false) - Number(a.setUpFirst ?? false));

/** The agents that have a folder in the user's home, or their program on PATH. */
export function detectAgents(context: Context): Agent[] {
  return SETUP_ORDER.filter((agent) => {
    const folders = agent.homeFolders?.(context) ?? agent.stores(context);
    const [program = ""] = agent.startCommand("", "");
    return folders.some(existsSync) || findProgram(program, context) !== null;
  });
}

export function agentsNamed(names: readonly string[]): Agent[] {
  const known = SETUP_ORDER.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return SETUP_ORDER.filter(({ name }) => names.includes(name));
  throw new HandoffError("usage", `There is no agent "${unknown}".`, { hint: `Choose from ${known.join(", ")}.` });
}
