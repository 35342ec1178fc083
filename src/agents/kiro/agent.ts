import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

const homeOf = (context: Context): string => folderFromEnv(context, "KIRO_HOME") ?? join(context.home, ".kiro");

export const agent: Agent = {
  name: "kiro",
  label: "Kiro CLI",
  stores: (context) => [join(homeOf(context), "sessions", "cli")],
  homeFolders: (context) => [homeOf(context)],
  resumeCommand: ({ id }) => ["kiro-cli", "chat", "--resume-id", id],
  startCommand: (prompt) => ["kiro-cli", "chat", prompt],
  skillsFolder: ".kiro/skills",
  userFiles: (context) => ({ skills: join(homeOf(context), "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent, homeOf),
};
