import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { projectsFolder } from "./folders.ts";

export const agent: Agent = {
  name: "claude",
  label: "Claude Code",
  stores: (context) => [projectsFolder(context)],
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sessionId: (env) => env.CLAUDE_CODE_SESSION_ID || undefined },
  resumeCommand: (session) => ["claude", "--resume", session.id],
  startCommand: (prompt) => ["claude", prompt],
  skillsFolder: ".claude/skills",
  userFiles(context) {
    const [folder = ""] = agent.stores(context).map(dirname);
    return { hooks: join(folder, "settings.json"), skills: join(folder, "skills") };
  },
  setUpFirst: true,
  reader: async () => (await import("./reader.ts")).reader,
  hooks: async () => (await import("./hooks.ts")).hooks,
};
