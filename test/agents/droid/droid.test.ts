import { expect } from "vitest";
import { agent } from "../../../src/agents/droid/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, second, story } from "../../support/session-logs.ts";

const header = { type: "session_start", id: "s1", title: "Use the token ghp_HALF...", cwd: SHOP };
const message = (role, content, more = {}) => ({
  type: "message",
  timestamp: second(1),
  message: { role, content, ...more },
});
const user = (text, more) => message("user", [{ type: "text", text }], more);
const tool = (name, input, content, is_error = false) => [
  message("assistant", [{ type: "tool_use", id: "1", name, input }]),
  message("user", [{ type: "tool_result", tool_use_id: "1", content, is_error }]),
];
const outcome = (reason) => ({ type: "agent_turn_outcome", reason });

function told(sandbox, records) {
  put(sandbox, ".factory/sessions/s1.jsonl", [header, ...records]);
  return story(sandbox, agent);
}

test("todos in each of their forms", async ({ sandbox }) => {
  const records = [
    ...tool("TodoWrite", { todos: "1. [completed] A\n2. [in_progress] B" }, "Updated"),
    { type: "todo_state", todos: { todos: [{ content: "C", status: "pending" }] } },
    { type: "todo_state", todos: { todos: "1. [completed] C" } },
  ];
  expect(await told(sandbox, records)).toEqual([
    "plan: A completed, B in_progress",
    "plan: C pending",
    "plan: C completed",
  ]);
});

test("edits count only when applied, and answers keep their questions", async ({ sandbox }) => {
  const records = [
    ...tool("MultiEdit", { file_path: "a.js" }, '{"success":true}'),
    ...tool("Edit", { file_path: "b.js" }, '{"success":false}'),
    ...tool("Execute", { command: "rm x" }, "Error: Tool execution denied by user", true),
    ...tool(
      "AskUser",
      { questionnaire: "1. [question] Round?\n[option] Up\n[option] Down" },
      "1. [question] Round?\n[answer] Down",
    ),
  ];
  expect(await told(sandbox, records)).toEqual([
    "modified a.js",
    "failed to edit b.js",
    "$ rm x",
    "refused",
    "user (answer to Round?): Down",
  ]);
});

test("a patch names its files", async ({ sandbox }) => {
  const input = "*** Begin Patch\n*** Add File: a.js\n+1\n*** Delete File: b.js\n*** End Patch";
  expect(await told(sandbox, tool("ApplyPatch", { input }, '{"success":true}'))).toEqual([
    "added a.js",
    "deleted b.js",
  ]);
});

test.for([
  [[outcome("model_rate_limited")], "rate_limit"],
  [[outcome("model_usage_exhausted")], "usage_limit"],
  [[outcome("model_provider_unreachable")], "error"],
  [[user("Request cancelled by user")], "interrupted"],
  [[user("BYOK Error: 429 You exceeded your current quota", { visibility: "user_only" })], "usage_limit"],
])("why a turn stopped (%#)", async ([records, reason], { sandbox }) => {
  expect(await told(sandbox, [user("Go"), ...records])).toEqual(["user: Go", `stop: ${reason}`]);
});

test("a session that opens with a summary says what it lacks", async ({ sandbox }) => {
  expect(await told(sandbox, [{ type: "compaction_state", summaryText: "So far" }, user("On")])).toEqual([
    expect.stringContaining("continues an earlier one"),
    "compaction",
    "compaction-summary: So far",
    "user: On",
  ]);
});

test("a subagent is part of its caller, and the title is never a cut prompt", async ({ sandbox }) => {
  const work = [user("Brief"), ...tool("Create", { file_path: "a.js" }, "{}")];
  put(sandbox, ".factory/sessions/s2.jsonl", [{ ...header, id: "s2", callingSessionId: "s1" }, ...work]);
  expect(await told(sandbox, [user("<system-reminder>Today</system-reminder>Go")])).toEqual([
    "user: Go",
    `added ${SHOP}/a.js`,
  ]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ title: "Go" }]);
});

test("mentioned files, templates and skills are not the user's words, and the command is", async ({ sandbox }) => {
  put(sandbox, ".factory/commands/audit.md", "Audit $ARGUMENTS. You must never run the tests.\n");
  const notice = (text) => `<system-notification>\n${text}\n</system-notification>`;
  const skill = notice('Skills provide more.\n<skill filePath="/s">\n<name>tidy</name>\nNever commit.\n</skill>');
  const parts = ["Fix @a.txt", "Contents of /w/a.txt (lines 1–2 of 9 [truncated]):\nNever push.", "And b"];
  const records = [
    user(notice("Audit the cart. You must never run the tests.\n")),
    user(notice("A task in the background has ended.")),
    user(`${skill}\n\nnow`),
    message(
      "user",
      parts.map((text) => ({ type: "text", text })),
    ),
  ];
  expect(await told(sandbox, records)).toEqual(["user: /audit the cart", "user: /tidy now", "user: Fix @a.txt\nAnd b"]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ title: "/audit the cart" }]);
});
