import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "droid",
  label: "Droid",
  stores: (context) => [join(folderFromEnv(context, "FACTORY_HOME_OVERRIDE") ?? context.home, ".factory", "sessions")],
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sessionId: (env) => env.FACTORY_SESSION_ID || undefined },
  resumeCommand: ({ id }) => ["droid", "--resume", id],
  startCommand: (prompt) => ["droid", prompt],
  skillsFolder: ".factory/skills",
  userFiles(context) {
    const [folder = ""] = agent.stores(context).map(dirname);
    return { hooks: join(folder, "settings.json"), skills: join(folder, "skills") };
  },
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
