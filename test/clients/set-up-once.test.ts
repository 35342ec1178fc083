import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT } from "../support/sandbox.ts";
import { test } from "./agents.ts";
import { agentIn } from "./more-agents.ts";
import { DONE, OBJECTIVE, storedBy } from "./steps.ts";

const NAMES = ["claude", "codex", "copilot", "gemini"];
const PLUGIN = "git-handoff@git-handoff";
/** Codex lists a skill by its path alone. */
const SKILL = /Leave or take over a handoff|git-handoff\/SKILL\.md/;
const OFFER = /earlier work on this branch was left open/g;

/** The commands that the manual gives, for a package in `folder`. */
const installCommands = (name: string, folder: string) =>
  name === "gemini"
    ? [["extensions", "install", "--consent", join(folder, "plugin/gemini")]]
    : [
        ["plugin", "marketplace", "add", folder],
        ["plugin", name === "codex" ? "add" : "install", PLUGIN],
      ];

async function withPlugin(name: string, world) {
  const { sandbox } = world.stage;
  const { dir } = sandbox.folder("package");
  const agent = agentIn(world, name, [world.shop.dir, dir]);
  const home = sandbox.folder("home");
  home.write(".codex/config.toml", home.read(".codex/config.toml").replace("plugins = false", "plugins = true"));
  home.write(".claude/settings.json", home.read(".claude/settings.json").replace("mcp__", "mcp__plugin_git-handoff_"));
  for (const part of ["plugin", ".claude-plugin"]) fs.cpSync(join(PROJECT, part), join(dir, part), { recursive: true });
  for (const args of installCommands(name, dir)) expect(await agent.run(args)).toMatchObject({ status: 0 });
  await agent.trustHooks?.();
  return agent;
}

/** Each hook that has reached the program, such as `codex:plugin`. */
function callersIn(shop) {
  const folder = join(shop.dir, ".git/handoff/calls");
  const calls = fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name), "utf8"));
  return [...new Set(calls.join("").match(/^\S+/gm))].sort();
}

const readHandoff = {
  claude: () => ({ tool: "mcp__plugin_git-handoff_handoff__read_handoff", input: {} }),
  codex: () => ({ tool: "exec", input: "text(await tools.mcp__handoff__read_handoff({}));" }),
  copilot: () => ({ tool: "handoff-read_handoff", input: {} }),
  gemini: () => ({ tool: "mcp_handoff_read_handoff", input: {} }),
};

test.for(NAMES)("%s installs the plugin, whose hooks, skill and server work with no init", async (name, { world }) => {
  const { shop } = world;
  const agent = await withPlugin(name, world);
  await shop.handoff("export", "--no-session", "--objective", OBJECTIVE);
  const [opening, afterCall] = await agent.session("What was left to do?", [readHandoff[name](), DONE]);
  expect(opening.match(OFFER)).toHaveLength(1);
  expect(opening, "the skill").toMatch(SKILL);
  expect(afterCall.split(OBJECTIVE).length, "the server's answer").toBeGreaterThan(opening.split(OBJECTIVE).length);
  expect(await storedBy(shop, name)).toMatchObject({ trigger: "session_end" });
  expect(callersIn(shop)).toEqual([`${name}:plugin`]);
  expect(await shop.git("status", "--porcelain")).toBe("");
});

test.for(NAMES)("%s, with every kind of setup at once, is told once and saves once", async (name, { world }) => {
  const { shop } = world;
  const agent = await withPlugin(name, world);
  for (const flags of [["--global"], [], ["--shared"]]) await shop.git("handoff", "init", ...flags, "--agents", name);
  await agent.trustHooks?.();
  await shop.handoff("export", "--no-session", "--objective", OBJECTIVE);
  const [opening] = await agent.session("Hello.", [DONE]);
  expect(opening.match(OFFER)).toHaveLength(1);
  await storedBy(shop, name);
  expect(await shop.git("rev-list", "--count", "refs/handoff/store")).toBe("2");
  // The others have one file for the clone and the team.
  const scopes = ["global", ...(name === "claude" ? ["local"] : []), "plugin", "shared"];
  expect(callersIn(shop)).toEqual(scopes.map((scope) => `${name}:${scope}`));
});

test.for(NAMES)("%s needs only init --global, which one repository can switch off", async (name, { world }) => {
  const { shop, stage } = world;
  const agent = agentIn(world, name);
  await stage.sandbox.folder("home").git("handoff", "init", "--global", "--agents", name);
  await agent.trustHooks?.();
  await shop.handoff("export", "--no-session", "--objective", OBJECTIVE);
  await shop.git("config", "hook.handoff.enabled", "false");
  expect((await agent.session("Hello.", [DONE]))[0]).not.toContain(OBJECTIVE);

  await shop.git("config", "hook.handoff.enabled", "true");
  const [opening] = await agent.session("Hello again.", [DONE], stage.sandbox.folder("shop/src"));
  expect(opening).toContain(OBJECTIVE);
  expect(opening, "the skill").toMatch(SKILL);
  expect((await storedBy(shop, name)).objective.text).toBe("Hello again.");
  expect(await shop.git("rev-list", "--count", "refs/handoff/store")).toBe("2");
});
