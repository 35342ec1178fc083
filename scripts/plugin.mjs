// Writes the plugin from the agents' own hook definitions and the skill, into the project or the given folder.
// It is committed, because the agents install it from a git repository and run no build.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { importSources } from "./import-sources.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = process.argv[2] ?? root;

const { withHooks, ...agents } = await importSources(
  root,
  `
    export { withHooks } from "./src/features/hooks/agent/settings-text.ts";
    export { hooks as claude } from "./src/agents/claude/hooks.ts";
    export { hooks as codex } from "./src/agents/codex/hooks.ts";
    export { hooks as copilot } from "./src/agents/copilot/hooks.ts";
    export { hooks as gemini } from "./src/agents/gemini/hooks.ts";`,
);
const hooksOf = (agent) => withHooks("", agent, agents[agent], "plugin");

const { name, version, description, license } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const author = { name };
const server = { command: "git", args: ["handoff", "mcp"] };
const partsFor = (agent, manifest, handoff = server) => {
  const [hooks, mcpServers] = [`./hooks/${agent}.json`, `./mcp/${agent}.json`];
  return {
    [`plugin/${manifest}/plugin.json`]: { name, version, description, author, license, hooks, mcpServers },
    [join("plugin", hooks)]: hooksOf(agent),
    [join("plugin", mcpServers)]: { mcpServers: { handoff } },
  };
};
const skill = readFileSync(join(root, "skill/SKILL.md"), "utf8");

const files = {
  ".claude-plugin/marketplace.json": {
    name,
    description,
    owner: author,
    plugins: [{ name, description, source: "./plugin" }],
  },
  // Each agent prefers its own manifest, and so gets its own events.
  ...partsFor("claude", ".claude-plugin"),
  ...partsFor("codex", ".codex-plugin"),
  // Copilot CLI starts a server in the plugin's folder, and takes "." for the project's. Codex does the opposite.
  ...partsFor("copilot", ".github/plugin", { ...server, cwd: "." }),
  [`plugin/skills/${name}/SKILL.md`]: skill,
  // Gemini CLI reads only hooks/hooks.json, which Claude Code would load too.
  "plugin/gemini/gemini-extension.json": { name, version, description, mcpServers: { handoff: server } },
  "plugin/gemini/hooks/hooks.json": hooksOf("gemini"),
  [`plugin/gemini/skills/${name}/SKILL.md`]: skill,
};

for (const [path, content] of Object.entries(files)) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
}
