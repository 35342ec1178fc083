import { SUMMARY } from "../scenarios.ts";
import { type Client, KEY, MODEL, todos } from "./client.ts";

const QUIET = { general: { enableAutoUpdate: false, maxAttempts: 2 }, privacy: { usageStatisticsEnabled: false } };

export const gemini: Client = {
  npm: "@google/gemini-cli",
  program: "node_modules/.bin/gemini",
  setUp: (url) => ({
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: { ".gemini/settings.json": { ...QUIET, security: { auth: { selectedType: "gemini-api-key" } } } },
  }),
  tools: {
    todo: ({ items }) => ["write_todos", { todos: items.map(({ text, status }) => ({ description: text, status })) }],
    read: ({ name }) => ["read_file", { file_path: name }],
    write: ({ name, content }) => ["write_file", { file_path: name, content }],
    edit: ({ name, from, to }) => [
      "replace",
      { file_path: name, instruction: "Edit.", old_string: from, new_string: to },
    ],
    shell: ({ command }) => ["run_shell_command", { command }],
  },
  prompt: (stage, text, id) =>
    stage.run(["-m", "gemini-2.5-pro", "--yolo", ...(id ? ["--resume", id] : []), "-p", text]),
  scenarios: ["limit"],
  keep: /^\.gemini\/(?:projects\.json|tmp\/[^/]+\/(?:\.project_root|chats\/))/,
  // Only its terminal interface records an error.
  notOnDisk: () => ({ stop_reason: "unknown" }),
};

const runQwen = (stage, text: string, id?: string) =>
  stage.run(["--yolo", ...(id ? ["--resume", id] : []), "-p", text]);

export const qwen: Client = {
  npm: "@qwen-code/qwen-code",
  program: "node_modules/.bin/qwen",
  setUp: (url) => ({
    env: { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: MODEL },
    files: {
      ".qwen/settings.json": {
        ...QUIET,
        security: { auth: { selectedType: "openai" } },
        model: { generationConfig: { maxRetries: 0 } },
        memory: { enableManagedAutoMemory: false },
        tools: { todoWrite: { enabled: true } },
      },
    },
  }),
  tools: {
    todo: (step) => ["todo_write", { todos: todos(step, (_text, id) => ({ id })) }],
    read: ({ path }) => ["read_file", { file_path: path }],
    write: ({ path, content }) => ["write_file", { file_path: path, content }],
    edit: ({ path, from, to }) => ["edit", { file_path: path, old_string: from, new_string: to }],
    shell: ({ command }) => ["run_shell_command", { command, is_background: false }],
  },
  prompt: runQwen,
  compact: (stage, id) => runQwen(stage, "/compress", id),
  summary: `<state_snapshot>${SUMMARY}${" The README is still to do.".repeat(20)}</state_snapshot>`,
  keep: /^\.qwen\/projects\/[^/]+\/chats\/.*\.jsonl$/,
};
