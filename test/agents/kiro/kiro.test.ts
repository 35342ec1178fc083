import { expect } from "vitest";
import { agent } from "../../../src/agents/kiro/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, story } from "../../support/session-logs.ts";

const text = (data) => ({ kind: "text", data });
const record = (kind, content, message_id?) => ({ version: "v1", kind, data: { message_id, content } });
const prompt = (words) => record("Prompt", [text(words)], words);
const reply = (words) => record("AssistantMessage", [text(words)]);
const call = (name, input, content, status) => [
  record("AssistantMessage", [{ kind: "toolUse", data: { toolUseId: "t", name, input } }]),
  record("ToolResults", [{ kind: "toolResult", data: { toolUseId: "t", content: [content], status } }]),
];

function plant(sandbox, records, state = {}, id = "k1") {
  put(sandbox, `.kiro/sessions/cli/${id}.jsonl`, records);
  put(sandbox, `.kiro/sessions/cli/${id}.json`, [{ cwd: SHOP, ...state }]);
}

test("only the project's own sessions are listed", async ({ sandbox }) => {
  plant(sandbox, [prompt("Ours")], { session_created_reason: "subagent" });
  plant(sandbox, [prompt("Delegated")], { parent_session_id: "k1" }, "k2");
  plant(sandbox, ["broken"], { cwd: "/tmp/other" }, "k3");
  expect(await listed(sandbox, agent, { roots: [SHOP] })).toMatchObject({
    sessions: [{ title: "Ours" }],
    problems: [],
  });
});

test("a rewind drops the later turns, and a prompt that is written again counts once", async ({ sandbox }) => {
  plant(sandbox, [prompt("A"), reply("a"), prompt("B"), reply("b"), prompt("A"), reply("a"), prompt("C")]);
  expect(await story(sandbox, agent)).toEqual(["user: A", "agent: a", "stop: completed", "user: C"]);
});

test("calls that did not end well, and the client's words in the agent's name", async ({ sandbox }) => {
  plant(sandbox, [
    prompt("Go"),
    ...call("write", { command: "strReplace", path: "a.js" }, text("No match"), "error"),
    ...call("shell", { command: "make" }, { kind: "json", data: { stdout: "ok" } }, "success"),
    ...call("shell", { command: "rm a" }, text("Tool use was denied by the user."), "error"),
    ...call("shell", { command: "sleep 9" }, text("Tool use was cancelled by the user"), "error"),
    reply("Tool uses were interrupted, waiting for the next user prompt"),
  ]);
  expect((await story(sandbox, agent)).join("|")).toBe(
    "user: Go|failed to edit a.js|$ make|exit null|$ rm a|refused|$ sleep 9|interrupted|stop: interrupted",
  );
});

test.for([
  ["Go", ["user: Go", "stop: rate_limit"]],
  ["An earlier turn", ["user: Go"]],
])("the file beside the log tells how the turn of %j ended", async ([id, expected], { sandbox }) => {
  const turn = { message_ids: [id], end_reason: "Error", result: { Err: { Stream: { kind: "Throttling" } } } };
  plant(sandbox, [prompt("Go")], { session_state: { conversation_metadata: { user_turn_metadatas: [turn] } } });
  expect(await story(sandbox, agent)).toEqual(expected);
});

test("the session that a rewind makes has a parent, and is the user's all the same", async ({ sandbox }) => {
  plant(sandbox, [prompt("Again")], { parent_session_id: "k0", session_created_reason: "rewind" });
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ title: "Again", subagentOf: undefined }]);
});

test("a saved prompt is not the user's words", async ({ sandbox }) => {
  const template = "Review the code. Never approve a change without tests.";
  put(sandbox, ".kiro/prompts/review.md", template);
  plant(sandbox, [prompt(template)]);
  expect(await story(sandbox, agent)).toEqual(["user: /review", `follows review: ${template}`]);
});
