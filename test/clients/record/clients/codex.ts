import { type Client, KEY } from "./client.ts";

const call = (tool: string, input: unknown): [string, string] => [
  "exec",
  `text(await tools.${tool}(${JSON.stringify(input)}));`,
];
const patch = (body: string) => call("apply_patch", `*** Begin Patch\n${body}\n*** End Patch`);
const marked = (mark: string, text: string) => text.trimEnd().replace(/^/gm, mark);

export const codex: Client = {
  npm: "@openai/codex",
  program: "node_modules/@openai/codex/bin/codex.js",
  setUp: (url) => ({
    env: { SCRIPTED_KEY: KEY },
    files: {
      ".codex/config.toml": `model_provider = "scripted"
features = { plugins = false, apps = false }
analytics = { enabled = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY" }
`,
    },
  }),
  tools: {
    write: ({ name, content }) => patch(`*** Add File: ${name}\n${marked("+", content)}`),
    edit: ({ name, from, to }) => patch(`*** Update File: ${name}\n@@\n${marked("-", from)}\n${marked("+", to)}`),
    shell: ({ command }) => call("exec_command", { cmd: command, login: false, yield_time_ms: 30_000 }),
  },
  prompt: (stage, text, id) => stage.run(["exec", "--sandbox", "workspace-write", ...(id ? ["resume", id] : []), text]),
  scenarios: ["limit"],
  keep: /^\.codex\/sessions\//,
};
