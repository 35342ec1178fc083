import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../agent.ts";

export const agent: Agent = {
  name: "aider",
  label: "Aider",
  stores: ({ cwd }, roots = [topOf(cwd) ?? cwd]) => roots.map((root) => join(root, ".aider.chat.history.md")),
  storesInWorktree: true,
  homeFolders: ({ home }) => [join(home, ".aider")],
  // `--restore-chat-history` takes no id, and loads every session in the file.
  resumeCommand: () => undefined,
  // It cannot open a file by itself, and takes a first prompt only for a single turn.
  startCommand: (prompt, briefFile) => ["aider", "--read", briefFile, "--message", prompt],
  briefFolder: "any",
  skillsFolder: ".agents/skills",
  reader: async () => (await import("./reader.ts")).createReader(agent),
};

function topOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : topOf(dirname(folder));
}
