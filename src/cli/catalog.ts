import type { Catalog, Command } from "./command.ts";

/** In the order of the help. A run loads only its own. */
const LOADERS = new Map<string, () => Promise<{ command: Command }>>([
  ["demo", () => import("./commands/demo.ts")],
  ["sessions", () => import("./commands/sessions.ts")],
  ["export", () => import("./commands/export.ts")],
  ["list", () => import("./commands/list.ts")],
  ["show", () => import("./commands/show.ts")],
  ["run", () => import("./commands/run.ts")],
  ["status", () => import("./commands/status.ts")],
  ["resume", () => import("./commands/resume.ts")],
  ["push", () => import("./commands/push.ts")],
  ["fetch", () => import("./commands/fetch.ts")],
  ["pr", () => import("./commands/pr.ts")],
  ["init", () => import("./commands/init.ts")],
  ["doctor", () => import("./commands/doctor.ts")],
  ["hook", () => import("./commands/hook.ts")],
  ["forget", () => import("./commands/forget.ts")],
  ["mcp", () => import("./commands/mcp.ts")],
  ["completion", () => import("./commands/completion.ts")],
]);

export const COMMAND_NAMES = [...LOADERS.keys()];

export async function loadCommand(name: string): Promise<Command | undefined> {
  return (await LOADERS.get(name)?.())?.command;
}

export async function loadCatalog(): Promise<Catalog> {
  return new Map(await Promise.all([...LOADERS].map(async ([name, load]) => [name, (await load()).command] as const)));
}
