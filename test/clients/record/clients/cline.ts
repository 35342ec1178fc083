import { hookCommand } from "../stage.ts";
import { type Client, KEY, LINUX, MODEL } from "./client.ts";

const EVENTS = [
  "TaskStart",
  "TaskResume",
  "UserPromptSubmit",
  "TaskComplete",
  "TaskError",
  "PreCompact",
  "SessionShutdown",
];
const REPLY = '{"contextModification":"HOOK_INJECTED_CONTEXT"}';

export const cline: Client = {
  npm: "cline",
  program: `node_modules/@cline/cli-${LINUX}/bin/cline`,
  setUp(url) {
    const provider = "openai-compatible";
    const settings = { provider, apiKey: KEY, model: MODEL, baseUrl: `${url}/v1` };
    return {
      env: { CLINE_NO_AUTO_UPDATE: "1", CLINE_SESSION_BACKEND_MODE: "local" },
      files: {
        ".cline/data/settings/global-settings.json": { telemetryOptOut: true, autoUpdateEnabled: false },
        ".cline/data/settings/providers.json": {
          version: 1,
          lastUsedProvider: provider,
          providers: { [provider]: { settings, updatedAt: new Date(), tokenSource: "manual" } },
        },
        ...Object.fromEntries(EVENTS.map((event) => [`.cline/hooks/${event}.sh`, hookCommand(event, REPLY)])),
      },
    };
  },
  tools: {
    read: ({ path }) => ["read_files", { files: [{ path }] }],
    write: ({ path, content }) => ["editor", { path, new_text: content }],
    edit: ({ path, from, to }) => ["editor", { path, old_text: from, new_text: to }],
    shell: ({ command }) => ["run_commands", { commands: [command] }],
    delegate: ({ prompt }) => ["spawn_agent", { systemPrompt: "You help.", task: prompt }],
  },
  // It reopens a session only in a terminal.
  prompt: (stage, text, id) =>
    id ? reopen(stage, id, (user) => user.ask(text)) : stage.run(["--auto-approve", "true", "--act", text]),
  compact: (stage, id) =>
    reopen(stage, id, async (user) => {
      await user.type("/compact");
      await user.see(/compacted/i);
    }),
  command: ".cline/workflows/review.md",
  id: /\d{13}_\w{5}/,
  keep: /^\.cline\/data\/sessions\//,
};

async function reopen(stage, id: string, use) {
  await stage.inTerminal(["--auto-approve", "true", "--id", id], async (user) => {
    await user.see(new RegExp(MODEL));
    await use(user);
    await user.type("/quit");
  });
  // Its background service would send the next turn's questions to the terminal that is gone.
  await stage.run(["hub", "stop"]);
}
