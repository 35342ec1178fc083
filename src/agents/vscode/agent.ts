import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { editorFolders } from "../kit/paths.ts";

const PRODUCTS = ["Code", "Code - Insiders", "VSCodium"];

export const agent: Agent = {
  name: "vscode",
  label: "VS Code",
  stores: (context) =>
    PRODUCTS.flatMap((product) => editorFolders(context, product)).map((user) => join(user, "workspaceStorage")),
  exportedBy: "VS Code's Export Chat",
  resumeCommand: () => undefined,
  startCommand: (prompt) => ["code", "chat", "--mode", "agent", prompt],
  startsDetached: true,
  reusesShell: true,
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({
    hooks: join(home, ".copilot", "hooks", "git-handoff-vscode.json"),
    skills: join(home, ".agents", "skills"),
  }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
