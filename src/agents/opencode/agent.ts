import { join, resolve } from "node:path";
import type { Agent } from "../agent.ts";

export const agent: Agent = {
  name: "opencode",
  label: "OpenCode",
  stores({ env, home }) {
    // OpenCode follows the XDG layout on macOS and Windows too. A database's bare name lies in that folder.
    const folder = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
    return env.OPENCODE_DB && env.OPENCODE_DB !== ":memory:" ? [folder, resolve(folder, env.OPENCODE_DB)] : [folder];
  },
  exportedBy: "`opencode export`",
  caller: { sign: "OPENCODE" },
  resumeCommand: (session) => ["opencode", "--session", session.id],
  startCommand: (prompt) => ["opencode", "--prompt", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
