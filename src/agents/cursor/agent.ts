import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { editorFolders } from "../kit/paths.ts";
import { agentFolders } from "./stores.ts";

export const agent: Agent = {
  name: "cursor",
  label: "Cursor",
  stores: (context) => [...editorFolders(context, "Cursor"), ...agentFolders(context)],
  caller: { sign: "CURSOR_AGENT", sessionId: (env) => env.CURSOR_CONVERSATION_ID || undefined },
  // The editor cannot open a chat by its id, and the CLI knows only those in its own database.
  resumeCommand: ({ id, path }) => (/[\\/]store\.db$/.test(path) ? ["cursor-agent", "--resume", id] : undefined),
  startCommand: (prompt) => ["cursor-agent", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ hooks: join(home, ".cursor", "hooks.json"), skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(),
  hooks: async () => (await import("./hooks.ts")).hooks,
};
