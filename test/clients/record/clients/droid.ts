import { type Client, KEY, LINUX, MODEL } from "./client.ts";

export const droid: Client = {
  npm: `@factory/cli-${LINUX}`,
  program: `node_modules/@factory/cli-${LINUX}/bin/droid`,
  setUp: (url) => ({
    env: { FACTORY_API_KEY: KEY, FACTORY_DROID_AUTO_UPDATE_ENABLED: "false", OTEL_SDK_DISABLED: "true" },
    files: {
      ".factory/settings.json": {
        cloudSessionSync: false,
        customModels: [
          {
            model: MODEL,
            displayName: "scripted",
            baseUrl: `${url}/v1`,
            apiKey: KEY,
            provider: "generic-chat-completion-api",
          },
        ],
      },
    },
  }),
  tools: {
    read: ({ path }) => ["Read", { file_path: path }],
    write: ({ path, content }) => ["Create", { file_path: path, content }],
    edit: ({ path, from, to }) => ["Edit", { file_path: path, old_str: from, new_str: to }],
    shell: ({ command }) => [
      "Execute",
      { command, summary: "Run a command", riskLevel: "low", riskLevelReason: "Local." },
    ],
  },
  prompt: (stage, text) => stage.run(["exec", "--auto", "high", "-m", "custom:scripted-0", text]),
  scenarios: ["oneturn"],
  keep: /^\.factory\/sessions\/.*\.jsonl?$/,
};
