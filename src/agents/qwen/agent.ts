import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "qwen",
  label: "Qwen Code",
  stores(context) {
    const moved = folderFromEnv(context, "QWEN_RUNTIME_DIR") ?? folderFromEnv(context, "QWEN_HOME");
    // Earlier versions kept the same files under `tmp`, in folders named by a hash.
    return ["projects", "tmp"].map((name) => join(moved ?? join(context.home, ".qwen"), name));
  },
  homeFolders: (context) => agent.stores(context).map(dirname),
  caller: { sign: "QWEN_CODE", sessionId: (env) => env.QWEN_CODE_SESSION_ID || undefined },
  resumeCommand: ({ id }) => ["qwen", "--resume", id],
  startCommand: (prompt) => ["qwen", "-i", prompt],
  skillsFolder: ".qwen/skills",
  userFiles(context) {
    const folder = folderFromEnv(context, "QWEN_HOME") ?? join(context.home, ".qwen");
    return { hooks: join(folder, "settings.json"), skills: join(folder, "skills") };
  },
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
