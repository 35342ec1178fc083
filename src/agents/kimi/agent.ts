import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "kimi",
  label: "Kimi Code",
  stores: (context) => [join(kimiHome(context), "sessions")],
  homeFolders: (context) => [kimiHome(context)],
  resumeCommand: ({ id }) => ["kimi", "--session", id],
  // It takes a prompt only with `-p`, where it approves every tool.
  startCommand: () => ["kimi"],
  skillsFolder: ".agents/skills",
  userFiles: (context) => ({
    hooks: join(kimiHome(context), "config.toml"),
    skills: join(context.home, ".agents", "skills"),
  }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};

function kimiHome(context: Context): string {
  return folderFromEnv(context, "KIMI_CODE_HOME") ?? join(context.home, ".kimi-code");
}
