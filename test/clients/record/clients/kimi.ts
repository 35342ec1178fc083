import { hookCommand } from "../stage.ts";
import { type Client, KEY, MODEL } from "./client.ts";

const EVENTS = ["SessionStart", "UserPromptSubmit", "StopFailure", "PreCompact", "SessionEnd"];
const hook = (event: string) => `[[hooks]]\nevent = "${event}"\ncommand = ${JSON.stringify(hookCommand(event))}\n`;

export const kimi: Client = {
  npm: "@moonshot-ai/kimi-code",
  program: "node_modules/.bin/kimi",
  setUp: (url) => ({
    env: {
      KIMI_MODEL_NAME: MODEL,
      KIMI_MODEL_API_KEY: KEY,
      KIMI_MODEL_PROVIDER_TYPE: "openai",
      KIMI_MODEL_BASE_URL: `${url}/v1`,
      KIMI_DISABLE_TELEMETRY: "1",
      KIMI_CODE_NO_AUTO_UPDATE: "1",
      KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: "2",
    },
    files: { ".kimi-code/config.toml": EVENTS.map(hook).join("\n") },
  }),
  tools: {
    todo: ({ items }) => [
      "TodoList",
      { todos: items.map(({ text, status }) => ({ title: text, status: status === "completed" ? "done" : status })) },
    ],
    read: ({ name }) => ["Read", { path: name }],
    write: ({ name, content }) => ["Write", { path: name, content }],
    edit: ({ name, from, to }) => ["Edit", { path: name, old_string: from, new_string: to }],
    shell: ({ command }) => ["Bash", { command }],
    delegate: ({ task, prompt }) => ["Agent", { description: task, prompt }],
  },
  // Only the terminal interface knows slash commands.
  prompt: (stage, text, id) =>
    text.startsWith("/")
      ? reopen(stage, id, (user) => user.ask(text))
      : stage.run([...(id ? ["--session", id] : []), "-p", text]),
  compact: (stage, id) =>
    reopen(stage, id, async (user) => {
      await user.type("/compact");
      await user.see(/compaction complete|compacted/i);
    }),
  command: ".kimi-code/skills/review.md",
  id: /session_[0-9a-f-]{36}/,
  keep: /^\.kimi-code\/sessions\/.*\/(?:session_[\w-]+\/state\.json|wire\.jsonl)$/,
};

function reopen(stage, id: string, use) {
  return stage.inTerminal(["--session", id], async (user) => {
    await user.see(/trust|context: \d+%/i);
    if (/trust/i.test(stage.shown())) await user.press("Enter");
    await user.see(/context: \d+%/);
    await use(user);
  });
}
