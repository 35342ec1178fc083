import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { buildGate } from "../../../../scripts/build/command.mjs";
import { AGENTS } from "../../../../src/agents/index.ts";
import { PROJECT, test } from "../../../support/sandbox.ts";
import { callHook } from "./support.ts";

test("the shim passes on, whole, only the calls that need the real hook", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await callHook(repo, ["codex", "SessionStart"]);
  const gate = join(sandbox.bin, "agent-gate.cjs");
  fs.copyFileSync(join(PROJECT, "dist/agent-gate.cjs"), gate);
  const template = fs.readFileSync(join(PROJECT, "hooks/agent"), "utf8");
  const shim = join(sandbox.bin, "agent");
  fs.writeFileSync(shim, template.replace("@NODE@", `'${process.execPath}'`).replace("@GATE@", `'${gate}'`));
  fs.writeFileSync(join(sandbox.bin, "run"), '#!/bin/sh\necho "$@"; cat\n', { mode: 0o755 });

  const isPassedOn = async (event: string, payload: object) => {
    const input = JSON.stringify({ session_id: "s1", cwd: repo.dir, ...payload });
    const { status, stdout, stderr } = await repo.run("sh", [shim, "codex", event], { input });
    expect([status, stderr]).toEqual([0, ""]);
    expect(["", `agent codex ${event}\n${input}`]).toContain(stdout);
    return stdout !== "";
  };
  const bash = (command, more = {}) => ({ tool_name: "Bash", tool_use_id: "t", tool_input: { command }, ...more });
  expect(await isPassedOn("PreToolUse", bash("cat test/cart.test.js"))).toBe(false);
  expect(await isPassedOn("PostToolUse", bash("npm test"))).toBe(false);
  sandbox.folder("bin").write("started-runs/one", "");
  expect(await isPassedOn("PostToolUse", bash("npm test", { tool_response: "é %s \\n $(x)\n".repeat(20_000) }))).toBe(
    true,
  );
  expect(await isPassedOn("PostModelRequest", { status: "completed" })).toBe(false);
  expect(await isPassedOn("PostModelRequest", { status: "failed" })).toBe(true);
  fs.rmSync(gate);
  expect(await isPassedOn("PreToolUse", bash("ls"))).toBe(true);
});

test("the gate holds every agent's hooks, and no reader or library", async ({ sandbox }) => {
  const { metafile } = await buildGate(PROJECT, sandbox.bin);
  const inputs = Object.keys(metafile.inputs);
  const ofAgents = inputs.filter((path) => /^src\/agents\/.+\//.test(path) && !path.endsWith("/agent.ts"));
  const hooked = [...AGENTS.filter(({ hooks }) => hooks).map(({ name }) => name), "kit"];
  const expected = [
    ...hooked.map((name) => `src/agents/${name}/hooks.ts`),
    ...["cut-output", "shell-report", "events", "message-text"].map((name) => `src/agents/kit/${name}.ts`),
  ];
  expect(ofAgents.sort()).toEqual(expected.sort());
  expect(inputs.filter((path) => !path.startsWith("src/"))).toEqual([]);
  expect(fs.statSync(join(sandbox.bin, "agent-gate.cjs")).size).toBeLessThan(40_000);
});
