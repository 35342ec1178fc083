import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

/** Left to itself, Cline approves every tool. */
const ASKING = ["cline", "--auto-approve", "false"];

export const agent: Agent = {
  name: "cline",
  label: "Cline",
  stores(context) {
    const data = folderFromEnv(context, "CLINE_DATA_DIR") ?? join(clineHome(context), "data");
    return [folderFromEnv(context, "CLINE_SESSION_DATA_DIR") ?? join(data, "sessions")];
  },
  homeFolders: (context) => [clineHome(context), ...agent.stores(context)],
  resumeCommand: ({ id }) => [...ASKING, "--id", id],
  startCommand: (prompt) => [...ASKING, "--tui", prompt],
  skillsFolder: ".agents/skills",
  userFiles: (context) => ({
    hooks: join(clineHome(context), "hooks", "TaskError.sh"),
    skills: join(context.home, ".agents", "skills"),
  }),
  reader: async () => (await import("./reader.ts")).createReader(agent, clineHome),
  hooks: async () => (await import("./hooks.ts")).hooks,
};

function clineHome(context: Context): string {
  return folderFromEnv(context, "CLINE_DIR") ?? join(context.home, ".cline");
}
