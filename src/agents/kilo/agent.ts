import { join, resolve } from "node:path";
import type { Agent } from "../agent.ts";

export const agent: Agent = {
  name: "kilo",
  label: "Kilo Code",
  stores({ env, home }) {
    const folder = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "kilo");
    return env.KILO_DB && env.KILO_DB !== ":memory:" ? [folder, resolve(folder, env.KILO_DB)] : [folder];
  },
  caller: { sign: "KILO" },
  resumeCommand: (session) => ["kilo", "--session", session.id],
  startCommand: (prompt) => ["kilo", "--prompt", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
