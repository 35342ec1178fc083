import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agent } from "../../../src/agents/cline/agent.ts";
import { test } from "../../support/sandbox.ts";
import { eventsIn, listed, put, SHOP, story } from "../../support/session-logs.ts";

const user = (text, metadata) => ({ role: "user", content: [{ type: "text", text }], metadata });
const typed = (text, mode = "act") => user(`<user_input mode="${mode}">${text}</user_input>`);
const call = (name, input, content, rest) => [
  { role: "assistant", content: [{ type: "tool_use", id: "c", name, input }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content, ...rest }] },
];

function told(sandbox, ...messages) {
  put(sandbox, ".cline/data/sessions/1_a/1_a.json", JSON.stringify({ cwd: SHOP }));
  const document = { version: 1, agent: "lead", sessionId: "1_a", messages: messages.flat() };
  put(sandbox, ".cline/data/sessions/1_a/1_a.messages.json", JSON.stringify(document, null, 2));
  return story(sandbox, agent);
}

test("only what was typed is the user's", async ({ sandbox }) => {
  expect(
    await told(
      sandbox,
      typed("<mode_notice>You may only plan.</mode_notice>\nWhat does </user_input> end?", "plan"),
      user("Call a tool to finish.", { kind: "completion_reminder" }),
      user("<hook_context>Be brief.</hook_context>", { displayRole: "system" }),
      typed("The user approved switching to act mode. Continue with the approved plan now."),
      typed('<user_command slash="ship">Never skip the tests.</user_command> to staging'),
      { role: "assistant", content: "Overloaded", metadata: { displayOnly: true, displayRole: "error" } },
    ),
  ).toEqual([
    "plan mode on",
    "user: What does </user_input> end?",
    "plan mode off",
    "user: /ship to staging",
    "follows ship: Never skip the tests.",
    "stop: error",
  ]);
});

test("each command of a call has its own end", async ({ sandbox }) => {
  const commands = ["ls", { command: "echo", args: ["a b"] }, "sleep 99", "npm start"];
  const results = [
    { result: "", success: true },
    { result: "", error: "Command exited with code 2", success: false },
    { result: "", error: "Command failed: Command timed out after 30000ms", success: false },
    { result: "[Command is still running. Output will continue in /tmp/log]", success: true },
  ];
  const refusal = JSON.stringify({ error: "This tool call was rejected by the user and not executed." });
  expect(
    await told(
      sandbox,
      call("run_commands", { commands }, results),
      call("run_commands", { commands: ["rm a", "rm b"] }, refusal, { is_error: true }),
      call("run_commands", { commands: "npm test" }, "a result of some other form"),
    ),
  ).toEqual([
    ...["$ ls", "$ echo 'a b'", "$ sleep 99", "$ npm start", "exit 0", "exit 2", "interrupted", "exit null"],
    ...["$ rm a", "$ rm b", "refused", "refused", "$ npm test", "exit null"],
  ]);
});

test("an answer keeps its question", async ({ sandbox }) => {
  const asked = call("ask_question", { question: "Round up?" }, "No");
  expect(await told(sandbox, asked)).toEqual(["user (answer to Round up?): No"]);
});

test("a subagent's file is not listed, names its parent, and has no words of the user's", async ({ sandbox }) => {
  const { session_id } = sandbox.plant("cline/compact");
  const folder = join(sandbox.home, ".cline/data/sessions", session_id);
  const file = fs.readdirSync(folder).find((name) => name.startsWith("agent_"));
  const session = await (await agent.reader()).openFile(sandbox.context(), join(folder, file));
  expect(session).toMatchObject({ subagentOf: session_id, cwd: SHOP });
  const kinds = (await eventsIn(sandbox, agent, session)).map(({ kind }) => kind);
  expect([kinds.includes("edit"), kinds.includes("prompt")]).toEqual([true, false]);
  expect((await listed(sandbox, agent)).sessions.map(({ id }) => id)).toEqual([session_id]);
});
