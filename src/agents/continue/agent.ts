import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "continue",
  label: "Continue",
  stores: (context) => [
    join(folderFromEnv(context, "CONTINUE_GLOBAL_DIR") ?? join(context.home, ".continue"), "sessions"),
  ],
  homeFolders: (context) => agent.stores(context).map(dirname),
  // `--resume` takes no id, and opens the newest session of any project.
  resumeCommand: ({ id }) => ["cn", "--fork", id],
  startCommand: (prompt) => ["cn", prompt],
  skillsFolder: ".continue/skills",
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
