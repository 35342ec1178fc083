import type { Command } from "./command.ts";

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
];

export async function loadCommand(name: string): Promise<Command | undefined> {
  return import(`./commands/${name}.ts`).then(
    (module) => module.command,
    () => undefined,
  );
}
