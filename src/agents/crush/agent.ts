import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "crush",
  label: "Crush",
  // This folder has only the list of projects. Each has a database of its own.
  stores(context) {
    const { env, home, platform } = context;
    const usual =
      platform === "win32" ? env.LOCALAPPDATA || join(home, "AppData", "Local") : join(home, ".local", "share");
    return [folderFromEnv(context, "CRUSH_GLOBAL_DATA") ?? join(env.XDG_DATA_HOME || usual, "crush")];
  },
  storesInWorktree: true,
  resumeCommand: ({ id }) => ["crush", "--session", id],
  // It takes a prompt only with `run`, where it approves every tool.
  startCommand: () => ["crush"],
  skillsFolder: ".agents/skills",
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
