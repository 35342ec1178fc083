import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./agents.ts";
import { agentIn, canRun } from "./more-agents.ts";
import { DONE, OBJECTIVE } from "./steps.ts";

const PASSED = { cwd: ".", outcome: "passed", exit_code: 0 };
const FAILED = { cwd: "tools", outcome: "failed", exit_code: 3 };

function filesIn(shop, name: string) {
  const folder = join(shop.dir, ".git/handoff", name);
  return fs
    .readdirSync(folder)
    .sort()
    .map((file) => fs.readFileSync(join(folder, file), "utf8"));
}

// Claude Code's hooks are there too, because some of these also run those.
test.for(["gemini", "copilot", "qwen", "grok", "droid"].filter(canRun))(
  "each test run of %s is observed once, as its own",
  async (provider, { world }) => {
    const { shop } = world;
    const agent = agentIn(world, provider);
    await shop.commit("Add a silent check", { "tools/run-tests.sh": "exit 3\n" });
    await shop.handoff("init", "--agents", `claude,${provider}`);
    await agent.session(OBJECTIVE, [agent.shell("npm test"), agent.shell("cd tools && sh run-tests.sh"), DONE]);
    // Droid calls no hook after a command that fails.
    const expected = provider === "droid" ? [PASSED] : [PASSED, FAILED];
    expect(filesIn(shop, "runs").map((text) => JSON.parse(text))).toMatchObject(
      expected.map((run) => ({ ...run, session: { provider }, fingerprint: expect.any(String) })),
    );
  },
);

test.for(["claude,copilot", "claude"])("Copilot CLI gets one offer from the hooks of %s", async (agents, { world }) => {
  const { shop } = world;
  await shop.handoff("init", "--agents", agents);
  await shop.handoff("export", "--no-session", "--objective", OBJECTIVE);
  const [opening] = await agentIn(world, "copilot").session("Hello.", [DONE]);
  expect(opening.match(/earlier work on this branch was left open/g)).toHaveLength(1);
  expect(filesIn(shop, "offers")).toHaveLength(1);
});
