import { expect, test } from "vitest";
import { agentNamed, readHookCall } from "../../../../src/agents/index.ts";
import { recordedCalls } from "./support.ts";

const meaning = (call) => call?.moment.occasion ?? call?.moment.kind;

async function callsOf(scenario: string) {
  const [provider] = scenario.split("/");
  const { events } = (await agentNamed(provider).hooks()).settings;
  const hooked = recordedCalls(scenario).filter(({ event }) => events.includes(event));
  return (await Promise.all(hooked.map(({ event, payload }) => readHookCall(provider, event, payload)))).filter(
    Boolean,
  );
}

test.for([
  ["claude/hooks", "start return compaction compacted limit session_end"],
  ["codex/hooks", "start return compaction compacted limit session_end"],
  ["gemini/limit-tui", "start turn_end session_end return"],
  ["grok/limit", "session_end limit"],
  ["grok/compact", "session_end compaction"],
  ["copilot/limit", "start session_end return turn_end"],
  ["copilot/compact", "start session_end compaction return"],
  ["qwen/compact", "start return compaction compacted"],
  ["droid/oneturn", "start turn_end session_end"],
  ["cline/limit", "turn_end"],
])("the real payloads of %s mean: %s", async ([scenario, expected]) => {
  const calls = await callsOf(scenario);
  const meanings = calls.map(meaning).filter((kind) => kind !== "command");
  expect([...new Set(meanings)].join(" ")).toBe(expected);
  // Each recording also resumes or compacts its one session.
  expect(meanings.lastIndexOf("start")).toBeLessThan(1);
  expect(new Set(calls.map(({ session, cwd }) => `${session.provider} ${cwd}`))).toEqual(
    new Set([`${scenario.split("/")[0]} /tmp/demo/shop`]),
  );
});

test.for([
  ["claude/hooks", 1, undefined],
  ["codex/hooks", null, "start"],
])("a failing test in %s has the exit code %s", async ([scenario, exitCode, cut]) => {
  const [before, after] = (await callsOf(scenario)).flatMap(({ moment }) =>
    moment.command === "npm test" ? moment : [],
  );
  expect(before).toMatchObject({ callId: after.callId, result: null });
  expect(after.result).toEqual({ exitCode, cut, output: expect.stringContaining("# fail") });
});

test("an agent that runs another agent's hook is known by its payload", async () => {
  const grok = recordedCalls("grok/limit").find(({ event }) => event === "StopFailure").payload;
  expect((await readHookCall("claude", "StopFailure", grok)).session).toEqual({ provider: "grok", id: grok.sessionId });
  const cursor = { conversation_id: "c1", cursor_version: "2.0", workspace_roots: ["/shop"], user_email: "a@b.c" };
  expect(await readHookCall("claude", "SessionStart", cursor)).toEqual({
    session: { provider: "cursor", id: "c1" },
    cwd: "/shop",
    moment: { kind: "start" },
  });
});

test("Antigravity is offered a handoff at its first model call, and saved when a turn fails", async () => {
  const read = async (event, more) =>
    meaning(await readHookCall("antigravity", event, { conversationId: "c1", ...more }));
  expect([
    await read("PreInvocation", { invocationNum: 0 }),
    await read("PreInvocation", { invocationNum: 5 }),
  ]).toEqual(["start", undefined]);
  expect([await read("Stop", { error: "RESOURCE_EXHAUSTED" }), await read("Stop", { error: "" })]).toEqual([
    "turn_end",
    undefined,
  ]);
});

test.for([undefined, 7, "", "--file=x", "../other", "a b", "x".repeat(200)])(
  "%j is no session id",
  async (session_id) => {
    expect(await readHookCall("claude", "SessionEnd", { session_id })).toBeNull();
  },
);

test("a hook that is wired up by hand, for an agent that has none, is read in the standard dialect", async () => {
  expect(await readHookCall("opencode", "SessionEnd", { session_id: "s1" })).toEqual({
    session: { provider: "opencode", id: "s1" },
    moment: { kind: "save", occasion: "session_end" },
  });
});
