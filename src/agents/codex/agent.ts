import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { codexHome, rolloutFolders } from "./home.ts";

export const agent: Agent = {
  name: "codex",
  label: "Codex",
  stores: (context) => rolloutFolders(codexHome(context)),
  homeFolders: (context) => [codexHome(context)],
  // In a subagent the thread id is its own, and the session id is that of the thread that the user talks to.
  caller: { sessionId: (env) => env.CODEX_SESSION_ID || env.CODEX_THREAD_ID || undefined },
  resumeCommand: ({ id }) => ["codex", "resume", id],
  startCommand: (prompt) => ["codex", prompt],
  briefFolder: "any",
  skillsFolder: ".agents/skills",
  userFiles: (context) => ({
    hooks: join(codexHome(context), "hooks.json"),
    skills: join(context.home, ".agents", "skills"),
  }),
  reader: async () => (await import("./reader.ts")).reader,
  hooks: async () => (await import("./hooks.ts")).hooks,
};
