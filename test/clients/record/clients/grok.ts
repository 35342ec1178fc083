import fs from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { SUMMARY } from "../scenarios.ts";
import { type Client, KEY, LINUX, MODEL, todos } from "./client.ts";

const run = (stage, text: string, id?: string) =>
  stage.run(["--always-approve", ...(id ? ["--continue"] : []), "-p", text]);

export const grok: Client = {
  npm: "@xai-official/grok",
  unpack(folder) {
    const packed = fs.readFileSync(join(folder, `node_modules/@xai-official/grok-${LINUX}/bin/grok.br`));
    fs.writeFileSync(join(folder, "grok"), brotliDecompressSync(packed), { mode: 0o755 });
  },
  program: "grok",
  setUp: (url) => ({
    env: { XAI_API_KEY: KEY, GROK_TELEMETRY_ENABLED: "0", GROK_DISABLE_AUTOUPDATER: "1" },
    files: {
      ".grok/config.toml": `models = { default = "scripted", max_retries = 1 }
model.scripted = { model = "${MODEL}", base_url = "${url}/v1", api_key = "${KEY}" }
`,
    },
  }),
  tools: {
    todo: (step) => ["todo_write", { merge: false, todos: todos(step, (_text, id) => ({ id })) }],
    read: ({ name }) => ["read_file", { target_file: name }],
    write: ({ path, content }) => ["write", { file_path: path, content }],
    edit: ({ name, from, to }) => ["search_replace", { file_path: name, old_string: from, new_string: to }],
    shell: ({ command }) => ["run_terminal_command", { command, description: "Run a command" }],
  },
  prompt: run,
  compact: (stage, id) => run(stage, "/compact", id),
  summary: `<summary>${SUMMARY}${" The README is still to do.".repeat(20)}</summary>`,
  keep: /^\.grok\/sessions\/.*\/(?:summary\.json|updates\.jsonl|events\.jsonl|compaction_checkpoints\/.*)$/,
};
