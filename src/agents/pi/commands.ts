import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import type { CommandSources } from "../kit/slash-commands.ts";

export const commandsOf = (agent: Agent): CommandSources => ({
  inProject: [".pi/prompts", ".omp/commands"],
  ofUser: (context) =>
    agent.stores(context).flatMap((store) => ["prompts", "commands"].map((name) => join(dirname(store), name))),
});
