import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { test } from "./agents.ts";
import { agentIn, canRun } from "./more-agents.ts";
import { DONE, OBJECTIVE } from "./steps.ts";

const NAMES = ["claude", "codex", "gemini", "copilot", "qwen", "opencode", "pi"].filter(canRun);
const PLACES = { "the root": "shop", "a subfolder": "shop/src", "a worktree": "linked tree" };
/** Enough to fill a brief. */
const NOTES = ["--next", "--decision", "--blocker", "--constraint"].flatMap((flag, list) =>
  Array.from({ length: 10 }, (_, item) => [
    flag,
    `Look at canary${list}x${item} ${"and at the rest ".repeat(15)}`,
  ]).flat(),
);

// No key is ever pressed, so an agent that asks for anything never sends the brief to its model.
test.for(NAMES.flatMap((name) => Object.keys(PLACES).map((place) => [name, place])))(
  "%s, started in %s, reads the whole brief unasked",
  async ([name, place], { world, sandbox }) => {
    const { shop, stage } = world;
    await shop.git("worktree", "add", "-q", "-b", "linked", "../linked tree");
    const folder = sandbox.folder(PLACES[place]);
    const agent = agentIn(world, name, [shop.dir, sandbox.folder("linked tree").dir]);
    fs.symlinkSync(agent.program, join(sandbox.bin, name));
    await folder.json("export", "--no-session", "--objective", OBJECTIVE, ...NOTES);
    const { brief, status } = await folder.json("resume");
    const parts = brief.match(/canary\dx\d|End of handoff \w+/g);
    expect(parts.length).toBeGreaterThan(10);

    const read = (request) => agent.read(/the handoff in (.+?) describes/.exec(JSON.stringify(request))[1]);
    stage.model.script = [read, DONE];
    const tmux = (...args: string[]) =>
      folder.run("nsenter", stage.jail.enter(folder, ["tmux", "-S", join(sandbox.root, "tmux"), ...args]), {
        env: { ...agent.env, LANG: "C.UTF-8" },
      });
    await tmux("new-session", "-d", "-x", "120", "-y", "50", "sh", "-c", `git handoff resume --in ${name}; cat`);
    await vi
      .waitUntil(() => stage.model.requests[1], { timeout: 120_000, interval: 250 })
      .catch(async () => expect.fail(`It waits at:\n${(await tmux("capture-pane", "-p")).stdout}`));

    const request = JSON.stringify(stage.model.requests[1]);
    expect([OBJECTIVE, ...parts].filter((part) => !request.includes(part))).toEqual([]);
    // The agent is still open, so its brief is too.
    await folder.git("add", "--all");
    expect(await folder.git("status", "--porcelain")).toBe("");
    expect([status.state, (await folder.json("status")).state]).toEqual(["fresh", "fresh"]);
  },
);
