import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { dataFolderAndDatabase } from "../kit/data-folder.ts";

export const agent: Agent = {
  name: "kilo",
  label: "Kilo Code",
  stores: (context) => dataFolderAndDatabase(context, "kilo", context.env.KILO_DB),
  caller: { sign: "KILO" },
  resumeCommand: (session) => ["kilo", "--session", session.id],
  startCommand: (prompt) => ["kilo", "--prompt", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
