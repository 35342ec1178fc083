import { dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

const store = (context: Context): string =>
  join(folderFromEnv(context, "GEMINI_CLI_HOME") ?? context.home, ".gemini", "tmp");

export const agent: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  stores: (context) => [store(context)],
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sign: "GEMINI_CLI", sessionId: (env) => env.GEMINI_SESSION_ID || undefined },
  resumeCommand: ({ id }) => ["gemini", "--resume", id],
  startCommand: (prompt) => ["gemini", "-i", prompt],
  // In the workspace it refuses `.git` and all that git ignores, and it asks before it trusts an added folder.
  briefFolder: async (context) => (await import("./project-folder.ts")).projectFolder(context, store(context)),
  skillsFolder: ".agents/skills",
  userFiles(context) {
    const [folder = ""] = agent.stores(context).map(dirname);
    return { hooks: join(folder, "settings.json"), skills: join(folder, "..", ".agents", "skills") };
  },
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
