import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "grok",
  label: "Grok",
  stores: (context) => [join(folderFromEnv(context, "GROK_HOME") ?? join(context.home, ".grok"), "sessions")],
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sessionId: (env) => env.GROK_SESSION_ID || undefined },
  resumeCommand: ({ id }) => ["grok", "--resume", id],
  startCommand: (prompt) => ["grok", prompt],
  reusesShell: true,
  skillsFolder: ".grok/skills",
  userFiles(context) {
    const [folder = ""] = agent.stores(context).map(dirname);
    return { hooks: join(folder, "hooks", "git-handoff.json"), skills: join(folder, "skills") };
  },
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
