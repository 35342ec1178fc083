import { type Client, KEY, MODEL, todos } from "./client.ts";

export const crush: Client = {
  conda: "crush",
  program: "bin/crush",
  setUp(url) {
    const model = { provider: "scripted", model: MODEL };
    const models = [{ id: MODEL, name: MODEL, context_window: 200_000, default_max_tokens: 4000 }];
    return {
      env: { CRUSH_DISABLE_METRICS: "1", CRUSH_DISABLE_PROVIDER_AUTO_UPDATE: "1" },
      files: {
        ".config/crush/crush.json": {
          // Its database is in the project by default, and a fixture holds only a home.
          options: { data_directory: "/tmp/demo/home/crush-data" },
          providers: { scripted: { type: "openai-compat", base_url: `${url}/v1`, api_key: KEY, models } },
          models: { large: model, small: model },
        },
      },
    };
  },
  tools: {
    todo: (step) => ["todos", { todos: todos(step, (text) => ({ active_form: text })) }],
    read: ({ path }) => ["view", { file_path: path }],
    write: ({ path, content }) => ["write", { file_path: path, content }],
    edit: ({ path, from, to }) => ["edit", { file_path: path, old_string: from, new_string: to }],
    shell: ({ command }) => ["bash", { command, description: "Run a command" }],
  },
  prompt: (stage, text, id) => (id ? reopen(stage, (user) => user.ask(text)) : stage.run(["run", "--quiet", text])),
  compact: (stage) =>
    reopen(stage, async (user) => {
      await user.press("C-p");
      await user.type("Summarize");
      await user.see(/COMPACTION_SUMMARY/);
    }),
  id: /[0-9a-f-]{36}(?=user\[)/,
  keep: /^(?:crush-data\/crush\.db(?:-wal)?|\.local\/share\/crush\/projects\.json)$/,
  tables: ["sessions", "messages"],
};

/** Takes the newest session from its list. */
function reopen(stage, use) {
  return stage.inTerminal(["--yolo"], async (user) => {
    await user.see(new RegExp(MODEL));
    await user.press("C-s");
    await user.press("Enter");
    await use(user);
  });
}
