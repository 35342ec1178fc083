import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";

export const agent: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  stores: ({ env, home }) => [join(env.COPILOT_HOME || join(home, ".copilot"), "session-state")],
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sessionId: (env) => env.COPILOT_AGENT_SESSION_ID || undefined },
  resumeCommand: (session) => ["copilot", `--resume=${session.id}`],
  startCommand: (prompt) => ["copilot", "-i", prompt],
  reusesShell: true,
  skillsFolder: ".agents/skills",
  userFiles(context) {
    const [folder = ""] = agent.stores(context).map(dirname);
    return { hooks: join(folder, "hooks", "git-handoff.json"), skills: join(context.home, ".agents", "skills") };
  },
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
