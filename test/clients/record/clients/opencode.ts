import { type Client, KEY, LINUX, MODEL, todos } from "./client.ts";

/** Kilo is OpenCode under other names. */
function named(name: string, npm: string): Client {
  const switches = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
  const env = Object.fromEntries(switches.map((what) => [`${name.toUpperCase()}_DISABLE_${what}`, "1"]));
  return {
    npm,
    program: `node_modules/${npm}/bin/${name}`,
    setUp: (url) => ({
      env: { ...env, KILO_TELEMETRY_LEVEL: "off", npm_config_offline: "true", npm_config_fetch_retries: "0" },
      files: {
        [`.config/${name}/${name}.json`]: {
          model: `scripted/${MODEL}`,
          permission: "allow",
          // On a busy machine, Kilo stops to ask whether to wait for one.
          snapshot: name !== "kilo",
          provider: {
            scripted: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: KEY },
              models: { [MODEL]: { reasoning: true } },
            },
          },
        },
      },
    }),
    tools: {
      todo: (step) => ["todowrite", { todos: todos(step, () => ({ priority: "high" })) }],
      read: ({ path }) => ["read", { filePath: path }],
      write: ({ path, content }) => ["write", { filePath: path, content }],
      edit: ({ path, from, to }) => ["edit", { filePath: path, oldString: from, newString: to }],
      shell: ({ command }) => ["bash", { command, description: "Run a command" }],
      delegate: ({ task, prompt }) => ["task", { description: task, prompt, subagent_type: "general" }],
    },
    // As an argument, a prompt would be stored in quotes.
    prompt: (stage, text, id) => stage.run(["run", ...(id ? ["--session", id] : [])], text),
    compact: (stage, id) =>
      stage.inTerminal(["--session", id], async (user) => {
        await user.see(/still to do/);
        await user.type("/compact");
        await user.see(/COMPACTION_SUMMARY/);
      }),
    id: /ses_[0-9A-Za-z]{26}/,
    keep: new RegExp(`^\\.local/share/${name}/${name}\\.db(?:-wal)?$`),
    tables: ["session", "message", "part"],
  };
}

export const opencode = named("opencode", `opencode-${LINUX}`);
export const kilo = named("kilo", `@kilocode/cli-${LINUX}`);
