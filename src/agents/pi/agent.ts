import { basename, dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { folderFromEnv } from "../kit/paths.ts";

export const agent: Agent = {
  name: "pi",
  label: "Pi",
  stores: (context) => [
    ...new Set([
      join(folderFromEnv(context, "PI_CODING_AGENT_DIR") ?? join(context.home, ".pi", "agent"), "sessions"),
      ...[folderFromEnv(context, "PI_CODING_AGENT_SESSION_DIR") ?? []].flat(),
      join(context.home, ".omp", "agent", "sessions"),
    ]),
  ],
  caller: { sign: "PI_CODING_AGENT", sessionId: (env) => env.PI_SESSION_ID || undefined },
  resumeCommand({ id, path }) {
    if (/[\\/]\.omp[\\/]/.test(path)) return ["omp", "--resume", id];
    // Pi finds an id only in its folders for projects.
    return ["pi", "--session", basename(dirname(path)).startsWith("--") ? id : path];
  },
  startCommand: (prompt) => ["pi", prompt],
  skillsFolder: ".agents/skills",
  userFiles: ({ home }) => ({ skills: join(home, ".agents", "skills") }),
  reader: async () => (await import("./reader.ts")).createReader(agent),
};
