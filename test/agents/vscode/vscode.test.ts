import fs from "node:fs";
import { expect } from "vitest";
import { hookDialect, readHookCall } from "../../../src/agents/index.ts";
import { agent } from "../../../src/agents/vscode/agent.ts";
import { MIB, RECORD_BYTES } from "../../../src/base/limits.ts";
import { judgeRun } from "../../../src/core/checks/judge.ts";
import { test } from "../../support/sandbox.ts";
import { eventsIn, listed, put, SHOP, story } from "../../support/session-logs.ts";

const request = (text, response = [], more = {}) => ({ message: { text }, response, ...more });
const start = (...requests) => ({ kind: 0, v: { version: 3, requests } });
const uri = (name) => ({ scheme: "file", path: `${SHOP}/${name}` });
const tool = (toolId, more) => ({ kind: "toolInvocationSerialized", toolId, isConfirmed: { type: 1 }, ...more });
const terminal = (data, more = {}) =>
  tool("run_in_terminal", {
    toolSpecificData: { kind: "terminal", commandLine: { original: "npm test" }, ...data },
    ...more,
  });

function plant(
  sandbox,
  lines,
  { product = "Code", workspace = "w", names = { folder: `file://${SHOP}` }, file = "c1.jsonl" } = {},
) {
  const folder = `.config/${product}/User/workspaceStorage/${workspace}`;
  put(sandbox, `${folder}/workspace.json`, [names]);
  return put(sandbox, `${folder}/chatSessions/${file}`, lines);
}

async function eventsOf(sandbox, ...parts) {
  plant(sandbox, [start(request("Go", parts))]);
  return (await eventsIn(sandbox, agent, (await listed(sandbox, agent)).sessions[0])).slice(3);
}

test("chats are found in each build, once, and only for their folder", async ({ sandbox }) => {
  plant(sandbox, [start(request("Stable"))]);
  plant(sandbox, [{ responderUsername: "", requests: [request("Left behind")] }], { file: "c1.json" });
  plant(sandbox, [start(request("Stable"))], {
    workspace: "saved",
    names: { workspace: `file://${SHOP}/a.code-workspace` },
  });
  plant(sandbox, [start(request("Insiders"))], { product: "Code - Insiders", file: "c2.jsonl" });
  plant(sandbox, [start(request("Codium"))], {
    product: "VSCodium",
    file: "c3.jsonl",
    names: { folder: `file://${SHOP}/a%20b` },
  });
  plant(sandbox, "broken", { workspace: "other", names: { folder: "file:///tmp/other" } });
  const { sessions, problems } = await listed(sandbox, agent, { roots: [SHOP] });
  expect(problems).toEqual([]);
  expect(sessions.map(({ id, title, cwd }) => [id, title, cwd]).sort()).toEqual([
    ["c1", "Stable", SHOP],
    ["c2", "Insiders", SHOP],
    ["c3", "Codium", `${SHOP}/a b`],
  ]);
});

test("a change that makes no sense is counted, and harms nothing", async ({ sandbox }) => {
  plant(sandbox, [
    start(request("Go", [{ value: "Old" }], { modelState: { value: 2 } })),
    { kind: 1, k: ["__proto__", "polluted"], v: true },
    { kind: 1, k: ["requests", 0, "modelState", "__proto__", "polluted"], v: true },
    { kind: 1, k: ["requests", 4e9], v: request("Far") },
    { kind: 9, k: ["requests"] },
    { kind: 2, k: ["requests", 0, "response"], i: 0 },
    { kind: 3, k: ["requests", 0, "modelState"] },
    '{"kind":2,"k":["requests"],"v":[{"mess',
  ]);
  expect(await story(sandbox, agent)).toEqual(["user: Go", "unreadable", "unreadable", "unreadable"]);
  expect({}.polluted).toBeUndefined();
});

test("buttons, notifications, undone turns and errors are nobody's words", async ({ sandbox }) => {
  const edit = (name) => ({ kind: "textEditGroup", uri: uri(name) });
  plant(sandbox, [
    start(
      request("/review the cart", [{ kind: "progressMessage", content: { value: "Working" } }, { value: "Looking" }]),
      request('@agent Continue: "Go on?"', [], {
        confirmation: "Continue",
        result: { errorDetails: { message: "Slow down", isRateLimited: true } },
      }),
      request("[Terminal ended]", [{ value: "Built" }], { isSystemInitiated: true, modelState: { value: 1 } }),
      request("Two files", [edit("a"), { kind: "undoStop", id: "u" }, edit("b")], {
        shouldBeRemovedOnSend: { afterUndoStop: "u" },
      }),
      request("Undone", [edit("c")], { shouldBeRemovedOnSend: { requestId: "r" } }),
    ),
  ]);
  expect(await story(sandbox, agent)).toEqual([
    "user: /review the cart",
    "agent: Looking",
    "stop: rate_limit",
    "agent: Built",
    "stop: completed",
    "user: Two files",
    `modified ${SHOP}/a`,
  ]);
});

test("only a command that ended with a code can pass", async ({ sandbox }) => {
  const green = { terminalCommandOutput: { text: "# tests 2\n# pass 2\n# fail 0\n" } };
  const ended = { ...green, terminalCommandState: { exitCode: 0 } };
  const events = await eventsOf(
    sandbox,
    terminal({ ...ended, commandLine: { original: "rm -r .", userEdited: "npm test" } }),
    terminal(green),
    terminal({ ...ended, isBackground: true }),
    terminal(ended, { isConfirmed: { type: 5 } }),
    terminal(ended, { isConfirmed: false }),
  );
  expect(events.map(({ command, result }) => judgeRun(command, result, []).outcome).join()).toBe(
    "passed,unknown,unknown,unknown,unknown",
  );
});

test("tools are told from what the user was shown", async ({ sandbox }) => {
  const events = await eventsOf(
    sandbox,
    tool("copilot_readFile", { invocationMessage: { value: "Reading [](file:///c%3A/a%20b.js#3-9), lines 3 to 9" } }),
    tool("copilot_findTextInFiles", { invocationMessage: "Searching text for `total`", subAgentInvocationId: "s" }),
    tool("runSubagent", { toolSpecificData: { kind: "subagent", description: "Survey", result: "Two callers" } }),
    tool("mcp_forge_create_issue", {
      source: { type: "mcp" },
      resultDetails: { input: '{"repo":"shop","title":"Bug"}' },
    }),
    { kind: "workspaceEdit", edits: [{ oldResource: uri("old.js") }] },
    {
      kind: "questionCarousel",
      questions: [
        { id: "a", title: "Round?" },
        { id: "b", title: "Tax?" },
      ],
      data: { a: { selectedValue: "Down" } },
    },
    { kind: "planReview", content: "Rewrite it", data: { rejected: true, feedback: "Smaller" } },
  );
  expect(events).toMatchObject([
    { kind: "read", path: "c:/a b.js", lines: { start: 3, end: 9 } },
    { kind: "search", pattern: "total", bySubagent: true },
    { kind: "report", task: "Survey", text: "Two callers" },
    { kind: "outside-call", outward: true, address: "shop", posted: "Bug" },
    { kind: "edit", path: `${SHOP}/old.js`, change: "deleted" },
    { kind: "prompt", via: "answer", inReplyTo: "Round?", text: "Down" },
    { kind: "question", text: "Tax?" },
    { kind: "proposal", approved: false },
    { kind: "prompt", via: "refusal", text: "Smaller" },
  ]);
});

test.for([
  ["c1.jsonl", '{"kind":0,"v":{"version":3,"requests":["', "32 MiB"],
  ["c1.json", '{"version":3,"initialLocation":"panel","requests":["', "32 MiB"],
])("%s past the limit is refused with it", async ([file, opening, limit], { sandbox }) => {
  const path = plant(sandbox, opening, { file });
  fs.truncateSync(path, RECORD_BYTES + 1);
  await expect((await agent.reader()).openFile(sandbox.context(), path)).rejects.toMatchObject({
    code: "too-large",
    message: expect.stringContaining(limit),
  });
  expect((await listed(sandbox, agent)).problems).toMatchObject([{ path, code: "too-large" }]);
});

test("a chat that was rewritten as one line may be over 16 MiB, but no single turn of it", async ({ sandbox }) => {
  const turn = (text, mib) => request(text, [{ value: 'a "}" \\' }], { variableData: "x".repeat(mib * MIB) });
  const texts = ['"requests":[{', "é", "C", "D", "E"];
  const snapshot = start(...texts.map((text) => turn(text, 3.4)));
  plant(sandbox, [
    { ...snapshot, v: { ...snapshot.v, customTitle: "Late" } },
    { kind: 2, k: ["requests"], v: [request("F")] },
  ]);
  const [session] = (await listed(sandbox, agent)).sessions;
  const told = (await eventsIn(sandbox, agent, session)).filter(({ kind }) => /prompt|message|unreadable/.test(kind));
  expect(session.title).toBe("Late");
  expect(told.map(({ text }) => text)).toEqual([...texts.flatMap((text) => [text, 'a "}" \\']), "F"]);
  plant(sandbox, [start(turn("A", 16))]);
  expect((await listed(sandbox, agent)).problems).toMatchObject([
    { code: "too-large", message: expect.stringContaining("16 MiB") },
  ]);
});

const payload = {
  timestamp: "2026-12-25T09:00:00.000Z",
  hook_event_name: "SessionStart",
  session_id: "c1",
  cwd: SHOP,
  source: "new",
  transcript_path: "/home/ann/.config/Code/User/workspaceStorage/w/GitHub.copilot-chat/transcripts/c1.jsonl",
};

test.for([
  ["vscode", "SessionStart"],
  ["claude", "SessionStart"],
  ["copilot", "sessionStart"],
])("it is known, and answered in its own way, in the hook of %s", async ([installedFor, event]) => {
  const call = await readHookCall(installedFor, event, payload);
  expect(call).toEqual({ session: { provider: "vscode", id: "c1" }, cwd: SHOP, moment: { kind: "start" } });
  const documented = { timestamp: payload.timestamp, cwd: SHOP, sessionId: "c1", hookEventName: "SessionStart" };
  expect(await readHookCall(installedFor, event, documented)).toEqual(call);
  expect(JSON.parse((await hookDialect("vscode")).reply("Hello", event))).toEqual({
    hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: "Hello" },
  });
});

test("Copilot CLI, which runs the same file, is not taken for it", async () => {
  const transcript_path = "/home/ann/.copilot/session-state/c1/events.jsonl";
  expect(await readHookCall("vscode", "Stop", { ...payload, transcript_path })).toBeNull();
  expect((await readHookCall("vscode", "Stop", payload)).moment).toEqual({ kind: "save", occasion: "turn_end" });
});
