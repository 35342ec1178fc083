import type { Catalog, Command } from "./command.ts";

export const COMMAND_NAMES = [
  "demo",
  "sessions",
  "export",
  "list",
  "show",
  "run",
  "status",
  "resume",
  "push",
  "fetch",
  "pr",
  "init",
  "doctor",
  "hook",
  "forget",
  "mcp",
  "completion",
];

export async function loadCommand(name: string): Promise<Command | undefined> {
  try {
    return (await import(`./commands/${name}.ts`)).command;
  } catch {
    return undefined;
  }
}

export async function loadCatalog(): Promise<Catalog> {
  const commands = await Promise.all(COMMAND_NAMES.map(loadCommand));
  return new Map(COMMAND_NAMES.flatMap((name, index) => (commands[index] ? [[name, commands[index]]] : [])));
}
