import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { dataFolderAndDatabase } from "../kit/data-folder.ts";

export const agent: Agent = {
  name: "opencode",
  label: "OpenCode",
  // OpenCode follows the XDG layout on macOS and Windows too.
  stores: (context) => dataFolderAndDatabase(context, "opencode", context.env.OPENCODE_DB),
  exportedBy: "`opencode export`",
  caller: { sign: "OPENCODE" },
  resumeCommand: (session) => ["opencode", "--session", session.id],
  startCommand: (prompt) => ["opencode", "--prompt", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
