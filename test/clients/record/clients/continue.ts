import { HOME } from "../scenarios.ts";
import { type Client, KEY, MODEL } from "./client.ts";

const FLAGS = ["--config", `${HOME}/.continue/config.yaml`, "--auto"];

export const continueCli: Client = {
  npm: "@continuedev/cli",
  program: "node_modules/.bin/cn",
  setUp: (url) => ({
    env: { CONTINUE_METRICS_ENABLED: "0", CONTINUE_CLI_ENABLE_TELEMETRY: "0", CONTINUE_CLI_AUTO_UPDATED: "1" },
    files: {
      ".continue/config.yaml": {
        name: "scripted",
        version: "1.0.0",
        schema: "v1",
        models: [
          {
            name: MODEL,
            provider: "openai",
            model: MODEL,
            apiBase: `${url}/v1`,
            apiKey: KEY,
            capabilities: ["tool_use"],
          },
        ],
      },
    },
  }),
  tools: {
    todo: ({ items }) => [
      "Checklist",
      { checklist: items.map(({ text, status }) => `- [${status === "completed" ? "x" : " "}] ${text}`).join("\n") },
    ],
    read: ({ path }) => ["Read", { filepath: path }],
    write: ({ path, content }) => ["Write", { filepath: path, content }],
    edit: ({ path, from, to }) => ["Edit", { file_path: path, old_string: from, new_string: to }],
    shell: ({ command }) => ["Bash", { command }],
  },
  // Without a terminal, it does not store a turn that fails.
  prompt: (stage, text, id) => (id ? reopen(stage, (user) => user.ask(text)) : stage.run([...FLAGS, "-p", text])),
  compact: (stage) =>
    reopen(stage, async (user) => {
      await user.type("/compact");
      await user.see(/compacted/i);
    }),
  keep: /^\.continue\/sessions\//,
  notOnDisk(truth) {
    const known = {
      commands: truth.commands.map(({ command }) => ({ command, exit_code: null })),
      test_runs: truth.test_runs.map((run) => (run.outcome === "passed" ? { ...run, outcome: "unknown" } : run)),
      plan: truth.plan.map(({ text, status }) => ({ text, status: status.replace("in_progress", "pending") })),
    };
    if (truth.compactions === 0) return { ...known, stop_reason: "unknown" };
    // A compaction deletes the first turn.
    const [, ...later] = truth.user_messages;
    const turn = { commands: known.commands.slice(2), files_changed: ["src/cart.js"], plan: [], test_runs: [] };
    return { ...turn, objective: later[0], user_messages: later };
  },
};

function reopen(stage, use) {
  return stage.inTerminal([...FLAGS, "--resume"], async (user) => {
    await user.see(/Ask anything/);
    await use(user);
  });
}
