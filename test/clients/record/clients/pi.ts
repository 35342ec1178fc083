import { type Client, KEY, MODEL } from "./client.ts";

export const pi: Client = {
  npm: "@mariozechner/pi-coding-agent",
  program: "node_modules/.bin/pi",
  setUp: (url) => ({
    env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
    files: {
      ".pi/agent/models.json": {
        providers: {
          scripted: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: KEY,
            models: [{ id: MODEL, reasoning: true }],
          },
        },
      },
      ".pi/agent/settings.json": {
        defaultProvider: "scripted",
        defaultModel: MODEL,
        retry: { maxRetries: 1, baseDelayMs: 100 },
        compaction: { keepRecentTokens: 50 },
      },
    },
  }),
  tools: {
    read: ({ name }) => ["read", { path: name }],
    write: ({ name, content }) => ["write", { path: name, content }],
    edit: ({ name, from, to }) => ["edit", { path: name, edits: [{ oldText: from, newText: to }] }],
    shell: ({ command }) => ["bash", { command }],
  },
  prompt: (stage, text, id) => stage.run([...(id ? ["--continue"] : []), "-p", text]),
  compact: (stage) =>
    stage.inTerminal(["--continue"], async (user) => {
      await user.see(new RegExp(MODEL));
      await user.type("/compact");
      await user.see(/Compacted from/);
    }),
  keep: /^\.pi\/agent\/sessions\//,
};
