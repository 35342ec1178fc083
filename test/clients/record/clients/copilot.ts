import { type Client, KEY, LINUX, MODEL } from "./client.ts";

const run = (stage, text: string, id?: string) =>
  stage.run(["--allow-all-tools", "--disable-client-telemetry", ...(id ? ["--continue"] : []), "-p", text]);

export const copilot: Client = {
  npm: "@github/copilot",
  program: `node_modules/@github/copilot-${LINUX}/copilot`,
  setUp: (url) => ({
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: MODEL,
    },
  }),
  tools: {
    todo({ items }) {
      const rows = items.map(
        ({ text, status }, at) => `('t${at}', '${text}', '${status.replace("completed", "done")}')`,
      );
      const query = `INSERT OR REPLACE INTO todos (id, title, status) VALUES ${rows.join(", ")}`;
      return ["sql", { description: "Track todos", query }];
    },
    read: ({ path }) => ["view", { path }],
    write: ({ path, content }) => ["create", { path, file_text: content }],
    edit: ({ path, from, to }) => ["edit", { path, old_str: from, new_str: to }],
    shell: ({ command }) => ["bash", { command, description: "Run a command" }],
  },
  prompt: run,
  compact: (stage, id) => run(stage, "/compact", id),
  keep: /^\.copilot\/session-state\/[^/]+\/(?:events\.jsonl|workspace\.yaml|session\.db)$/,
  tables: ["todos"],
};
