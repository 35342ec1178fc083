import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { AGENTS } from "../../src/agents/index.ts";
import { withoutReasoning } from "../../src/agents/kit/message-text.ts";
import { test } from "../support/sandbox.ts";
import { eventsIn, listed } from "../support/session-logs.ts";

const RUNS = Number(process.env.HANDOFF_TEST_RUNS ?? 6);

function storeOf(sandbox, scenario) {
  const { session_id: id } = sandbox.plant(scenario);
  const provider = AGENTS.find(({ name }) => scenario.startsWith(`${name}/`));
  const files = fs
    .readdirSync(sandbox.home, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => [join(sandbox.home, name), fs.readFileSync(join(sandbox.home, name), "utf8").trim().split("\n")]);
  return {
    rewrite(replacer) {
      const respell = (line) => `${JSON.stringify(JSON.parse(line), replacer)}\n`;
      for (const [path, lines] of files) fs.writeFileSync(path, lines.map(respell).join(""));
    },
    async events() {
      const [session] = (await listed(sandbox, provider, { id })).sessions;
      return (await eventsIn(sandbox, provider, session)).filter(({ kind }) => kind !== "part");
    },
  };
}

// A line that is almost in the client's layout is the one that a fast path can misread.
test.for([
  "claude/limit",
  "claude/limit-old",
  "claude/rejected",
  "claude/rewind",
  "claude/plan-mode",
  "claude/subagent",
  "claude/compaction-old",
  "codex/limit",
  "codex/limit-old",
  "codex/plan-mode",
  "codex/shell-direct-tools",
  "codex/rollback-old",
])("%s gives the same events with some keys out of place", async (scenario, { sandbox }) => {
  const store = storeOf(sandbox, scenario);
  const recorded = await store.events();
  const check = async (dice) => {
    store.rewrite((key, value) => {
      // The order of a patch's files is that of its edits.
      if (value?.constructor !== Object || key === "changes" || dice.next().value % 3 > 0) return value;
      const entries = Object.entries(value);
      const moved = entries.splice(dice.next().value % (entries.length || 1), 1);
      return Object.fromEntries(entries.toSpliced(dice.next().value % (entries.length + 1), 0, ...moved));
    });
    expect(await store.events()).toEqual(recorded);
  };
  const dice = fc.noBias(fc.infiniteStream(fc.nat(9999)));
  await fc.assert(fc.asyncProperty(dice, check), { seed: 1, numRuns: RUNS, endOnFailure: true });
});

test.for([
  "claude/limit",
  "codex/limit",
  "gemini/limit-tui",
  "copilot/limit",
  "antigravity/limit",
  "qwen/limit",
  "pi/limit",
  "grok/limit",
  "droid/oneturn",
  "kimi/limit",
])("%s gives the same events with reasoning in the text of its replies", async (scenario, { sandbox }) => {
  const store = storeOf(sandbox, scenario);
  const recorded = await store.events();
  const replies = new Set(recorded.filter(({ kind }) => kind === "message").map(({ text }) => text));
  let changed = 0;
  store.rewrite((_, value) => (replies.has(value) && ++changed ? `<think>\nHm.\n</think>\n\n${value}` : value));
  expect(changed).toBeGreaterThan(0);
  expect(await store.events()).toEqual(recorded);
});

test.for([
  ["<thinking>a</thinking>\n<thought>b</thought> Done", "Done"],
  ["<think>cut off", ""],
  ["Let me see.\n</think>\n\nDone", "Done"],
  ["Strip <think>a</think> tags", "Strip <think>a</think> tags"],
  ["It prints:\n```\n</think>\n```", "It prints:\n```\n</think>\n```"],
])("without reasoning, %j is %j", ([message, expected]) => {
  expect(withoutReasoning(message)).toBe(expected);
});
