import fs from "node:fs";
import { describe, expect } from "vitest";
import { agent } from "../../../src/agents/cursor/agent.ts";
import { sentAt, spokenText, typedText } from "../../../src/agents/cursor/messages.ts";
import { test } from "../../support/sandbox.ts";
import { onlySession, story } from "../kit/sqlite/databases.ts";
import { plantCli, plantEditor, plantTranscript, query } from "./stores.ts";

const read = (sandbox) => onlySession(agent, sandbox.context(), { roots: ["/shop"] });
const storyOf = async (sandbox) => story(await read(sandbox));
const at = (second) => new Date(1e12 + second * 1000).toISOString();

describe("the editor", () => {
  const tool = (name, params, result, more = {}) => ({
    type: 2,
    toolFormerData: { name, status: "completed", params: JSON.stringify(params), result, ...more },
  });

  test.for([
    [{ notInterrupted: true }, {}, " => 0"],
    [{ notInterrupted: true, exitCode: 2 }, {}, " => 2"],
    [{ exitCodeV2: 0 }, {}, " => 0"],
    [{ output: "listening" }, {}, " => null"],
    [{ notInterrupted: true, isRunningInBackground: true }, {}, " => null"],
    [{ notInterrupted: true }, { additionalData: { status: "error" } }, " => null"],
    [{ notInterrupted: true }, { additionalData: { blockReason: "Not allowed" } }, " => 0"],
    [{ notInterrupted: true, rejected: true }, {}, " => refused"],
    ["", { status: "cancelled" }, " => refused"],
    [{ output: "1 passed" }, { status: "cancelled" }, " => interrupted"],
    ["", { status: "loading" }, ""],
  ])("a command with %j and %j", async ([result, more, outcome], { sandbox }) => {
    plantEditor(sandbox, [{ bubbles: [tool("run_terminal_command_v2", { command: "make" }, result, more)] }]);
    expect(await storyOf(sandbox)).toEqual([`$ make${outcome}`]);
  });

  test("a command starts where the last one left the shell, and one without a code is unfinished", async ({
    sandbox,
  }) => {
    const shell = (command, result) => tool("run_terminal_cmd", { command }, result);
    const moved = shell("cd ../other", { exitCodeV2: 0, resultingWorkingDirectory: "/other" });
    plantEditor(sandbox, [{ bubbles: [moved, shell("make", { output: "ok" })] }]);
    const commands = (await read(sandbox)).filter(({ kind }) => kind === "command");
    expect(commands.map(({ shellCwd, result }) => [shellCwd, result.unfinished])).toEqual([
      [undefined, undefined],
      ["/other", true],
    ]);
  });

  test("of the rows without a header, only errors and summaries count", async ({ sandbox }) => {
    const errorDetails = JSON.stringify({ message: "Error", error: { error: "ERROR_RATE_LIMITED" } });
    const bubbles = [
      { type: 1, text: "Go", createdAt: at(1) },
      { type: 1, text: "More", createdAt: at(4) },
      { type: 1, text: "Edited away", createdAt: at(2), unlisted: true },
      { type: 2, errorDetails, createdAt: at(5), unlisted: true },
      { type: 2, capabilityType: 22, createdAt: at(3), unlisted: true },
    ];
    plantEditor(sandbox, [{ bubbles }]);
    expect(await storyOf(sandbox)).toEqual(["user: Go", "compaction", "user: More", "stop: rate_limit"]);
  });

  test("a very old chat has its bubbles inline", async ({ sandbox }) => {
    const conversation = [{ type: 1, text: "Go" }, { type: 2, text: "hidden", isThought: true }, { type: 9 }];
    plantEditor(sandbox, [{ conversation }]);
    expect(await storyOf(sandbox)).toEqual(["user: Go", "unreadable"]);
  });

  test("a subagent's work comes at its call, and goes away with a rewind", async ({ sandbox }) => {
    const child = (composerId, toolCallId) => ({
      composerId,
      subagentInfo: { parentComposerId: "chat", toolCallId },
      bubbles: [{ type: 1, text: "Task" }, tool("delete_file", { relativeWorkspacePath: composerId })],
    });
    const bubbles = [{ type: 1, text: "Go" }, tool("task_v2", {}, {}, { toolCallId: "t1" }), { type: 2, text: "Done" }];
    plantEditor(sandbox, [{ bubbles }, child("kept", "t1"), child("rewound", "t0")]);
    expect(await storyOf(sandbox)).toEqual(["user: Go", "deleted kept", "agent: Done"]);
  });

  test("an answer keeps its question", async ({ sandbox }) => {
    const questions = [
      { id: "q1", prompt: "Round?", options: [{ id: "b", label: "Down" }] },
      { id: "q2", prompt: "Log?" },
    ];
    const answers = [{ questionId: "q1", selectedOptionIds: ["b"] }];
    plantEditor(sandbox, [{ bubbles: [tool("ask_question", { questions }, { answers })] }]);
    expect(await storyOf(sandbox)).toEqual(["user: Down (answer to Round?)", "asks: Log?"]);
  });

  test("typing a draft, or work in another chat, changes no event", async ({ sandbox }) => {
    const bubbles = [{ type: 1, text: "Go" }];
    plantEditor(sandbox, [{ bubbles }]);
    const before = await read(sandbox);
    plantEditor(sandbox, [
      { composerId: "other", folder: "/blog", bubbles },
      { bubbles, text: "A draft" },
    ]);
    expect(await read(sandbox)).toEqual(before);
  });

  test.for([{ status: "success" }, { status: "error", error: "You've hit your hard limit" }])(
    "the end of an earlier turn is not the end of this one: %j",
    async (end, { sandbox }) => {
      plantEditor(sandbox, [{ bubbles: [{ type: 1, text: "Go", createdAt: at(5) }] }]);
      fs.utimesSync(plantTranscript(sandbox, [{ type: "turn_ended", ...end }]), 1e9, 1e9);
      expect(await storyOf(sandbox)).toEqual(["user: Go"]);
    },
  );
});

describe("the CLI", () => {
  const call = (toolCallId, toolName, args, result, output = { success: {} }) => [
    { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, args }] },
    ...[result ?? []].flat().map((text) => ({
      role: "tool",
      content: [{ type: "tool-result", toolCallId, result: text }],
      providerOptions: { cursor: { highLevelToolCallResult: { output } } },
    })),
  ];

  test("tools", async ({ sandbox }) => {
    const todos = [
      { id: "1", content: "One", status: "pending" },
      { id: "2", content: "Two", status: "pending" },
    ];
    const messages = [
      {
        role: "user",
        content: [{ type: "text", text: "<system_reminder>injected</system_reminder>" }, ...query("Go")],
      },
      ...call("a", "TodoWrite", { todos }, "ok"),
      ...call("b", "TodoWrite", { merge: true, todos: [{ id: "1", status: "completed" }] }, "ok"),
      ...call("c", "ApplyPatch", "*** Begin Patch\n*** Update File: a.js\n*** End Patch", "ok"),
      ...call("d", "Write", { path: "no.js" }, "No", { rejected: {} }),
      ...call("e", "Shell", { command: "serve" }, "Moved to the background"),
      ...call("f", "Shell", { command: "make" }),
      ...call("g", "Write", { path: "pending.js" }),
    ];
    plantCli(sandbox, { messages });
    expect(await storyOf(sandbox)).toEqual([
      "user: Go",
      "plan: One pending, Two pending",
      "plan: One completed, Two pending",
      "modified a.js",
      "$ serve => null",
      "$ make",
    ]);
  });

  test("a subagent has a database of its own", async ({ sandbox }) => {
    const messages = [...call("t", "Task", {}, "ok"), ...call("s", "Shell", { command: "make" }, "Exit code: 0")];
    plantCli(sandbox, { messages });
    const subagentInfo = { parentAgentId: "chat", toolCallId: "t" };
    plantCli(sandbox, { id: "child", subagentInfo, messages: call("w", "Write", { path: "a.js" }, "ok") });
    expect(await storyOf(sandbox)).toEqual(["modified a.js", "$ make => 0"]);
  });
});

describe("a transcript", () => {
  const user = { role: "user", message: { content: query("Go") } };
  const uses = (name, input) => ({ role: "assistant", message: { content: [{ type: "tool_use", name, input }] } });
  const aborted = { type: "turn_ended", status: "error", error: "User aborted request" };

  test("tells why it stopped only in its last line", async ({ sandbox }) => {
    plantTranscript(sandbox, [user, aborted]);
    expect(await storyOf(sandbox)).toEqual(["user: Go", "stop: interrupted"]);
    plantTranscript(sandbox, [user, aborted, user]);
    expect(await storyOf(sandbox)).toEqual(["user: Go", "user: Go"]);
  });

  test("does not let a test run seem newer than a subagent's edit", async ({ sandbox }) => {
    plantTranscript(sandbox, [user, uses("Task", {}), uses("Shell", { command: "make" }), uses("Task", {})]);
    const work = [user, uses("Write", { path: "a.js" }), uses("Shell", { command: "make check" })];
    plantTranscript(sandbox, work, { name: "chat/subagents/child.jsonl" });
    expect(await storyOf(sandbox)).toEqual(["user: Go", "$ make => null", "modified? a.js"]);
  });

  test("in plain text gives the user's words, and that a reply came", async ({ sandbox }) => {
    const text = "user:\n<user_query>\nGo\n\n- now\n</user_query>\n\nassistant:\n[Thinking] hidden\n\nstill hidden\n";
    plantTranscript(sandbox, text, { name: "chat.txt" });
    expect(await storyOf(sandbox)).toEqual(["user: Go\n\n- now", "agent: "]);
  });
});

test.for([
  ["<attached_files><user_query>from a file</user_query></attached_files>\n<user_query>Go</user_query>", "Go"],
  ["<attached_files>\na.js\n</attached_files>\nGo", "Go"],
  ["<user_query>Why </user_query> twice?</user_query>", "Why </user_query> twice?"],
  ["<div>Go</div> is broken", "<div>Go</div> is broken"],
  ["<system_reminder>cut short", ""],
])("the user's words in %j", ([message, words]) => {
  expect(typedText(message)).toBe(words);
});

test.for([
  ["Done.\n\n[REDACTED]", "Done."],
  ["<think>hidden</think>\nDone.", "Done."],
  ["<think>hidden", ""],
  ["The log shows [REDACTED] there.", "The log shows [REDACTED] there."],
])("the agent's words in %j", ([text, words]) => {
  expect(spokenText(text)).toBe(words);
});

test.for([
  ["10:00 AM (UTC)", "2026-12-20T10:00:00.000Z"],
  ["12:05 AM (UTC-5)", "2026-12-20T05:05:00.000Z"],
  ["3:00 PM (UTC+5:30)", "2026-12-20T09:30:00.000Z"],
  ["10:00 AM (CET)", undefined],
])("a prompt sent at %s", ([time, expected]) => {
  expect(sentAt(`<timestamp>Sunday, Dec 20, 2026, ${time}</timestamp>`)).toBe(expected);
});
