import { expect } from "vitest";
import { agent } from "../../../src/agents/qwen/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, second, story } from "../../support/session-logs.ts";

const PROJECT = ".qwen/projects/-tmp-demo-shop";
const said = (type, parts, more = {}) => ({ type, message: { parts }, ...more });
const user = (text, more) => said("user", [{ text }], more);
const reply = (text, more) => said("assistant", [{ text }], more);
const system = (subtype, systemPayload, more = {}) => ({ type: "system", subtype, systemPayload, ...more });
const apiError = (status_code, error_message) =>
  system("ui_telemetry", { uiEvent: { "event.name": "qwen-code.api_error", status_code, error_message } });
const tool = (name, args, output, toolCallResult = { status: "success" }) => [
  said("assistant", [{ functionCall: { id: "1", name, args } }]),
  said("tool_result", [{ functionResponse: { id: "1", name, response: { output } } }], { toolCallResult }),
];
const chained = (records) =>
  records.map((record, index) => {
    const envelope = {
      uuid: `${index}`,
      parentUuid: index ? `${index - 1}` : null,
      timestamp: second(index),
      cwd: SHOP,
    };
    return typeof record === "string" ? record : { ...envelope, ...record };
  });

function told(sandbox, records) {
  put(sandbox, `${PROJECT}/chats/s1.jsonl`, chained(records));
  return story(sandbox, agent);
}

test("the live branch survives a rewind, a torn record and a replay", async ({ sandbox }) => {
  const rewind = system("rewind", {}, { parentUuid: "0" });
  const replay = user("Go", { uuid: "0", parentUuid: null });
  expect(
    await told(sandbox, [user("Go"), user("Oops"), rewind, user("On"), '{"uuid":"4', user("Last"), replay]),
  ).toEqual(["user: Go", "user: On", "user: Last", "unreadable"]);
});

test("only what the user typed is a prompt", async ({ sandbox }) => {
  const records = [
    user("Go, with a hook's text", { systemPayload: { displayText: "Go" } }),
    user("[User message received during tool execution]: Faster", { subtype: "mid_turn_user_message" }),
    user("A task ended", { subtype: "notification" }),
    user("Keep going", { provenance: "goal_runtime" }),
    user("A subagent's brief", { isSidechain: true }),
  ];
  expect(await told(sandbox, records)).toEqual(["user: Go", "user (mid_turn): Faster"]);
});

test.for([
  [[apiError(429, "Slow down")], "stop: rate_limit"],
  [[apiError(429, "Slow down"), ...tool("read_file", {}, "")], "user: Go"],
  [[reply("Done"), apiError(500, "No title")], "stop: completed"],
  [[system("chat_compression", { info: { compressionStatus: 2 } })], "user: Go"],
])("a failure counts only while it stands (%#)", async ([records, last], { sandbox }) => {
  expect((await told(sandbox, [user("Go"), ...records])).at(-1)).toBe(last);
});

test("earlier shell results, background commands, answers and plans", async ({ sandbox }) => {
  const records = [
    ...tool("run_shell_command", { command: "a" }, "Command: a\nOutput: Exit Code: 0\nError: (none)\nExit Code: 3"),
    ...tool("run_shell_command", { command: "b", is_background: true }, "Output: started\nExit Code: 0"),
    ...tool(
      "ask_user_question",
      { questions: [{ question: "Round?" }] },
      "User has provided the following answers:\n\n**Mode**: Down",
    ),
    ...tool("exit_plan_mode", { plan: "Use cents" }, "User has approved your plan."),
  ];
  expect(await told(sandbox, records)).toEqual([
    ...["$ a", "exit 3", "$ b", "exit null"],
    ...["user (answer to Round?): Down", "approved: Use cents", "plan mode off"],
  ]);
});

test("a subagent's edit is resolved against its own directory", async ({ sandbox }) => {
  const work = [user("Brief"), ...tool("edit", { file_path: "a.js" }, ""), reply("Report")];
  put(
    sandbox,
    `${PROJECT}/subagents/s1/agent-1.jsonl`,
    chained(work.map((each) => ({ ...each, agentId: "1", cwd: `${SHOP}/src` }))),
  );
  expect(await told(sandbox, [user("Go")])).toEqual(["user: Go", `modified ${SHOP}/src/a.js`]);
});

test("the records decide the project, whatever the folder's name", async ({ sandbox }) => {
  put(sandbox, `${PROJECT}/chats/twin.jsonl`, chained([user("Go", { cwd: "/tmp/demo-shop" })]));
  const records = [user("Go"), system("custom_title", { customTitle: "Codes" }, { cwd: `${SHOP}/src` })];
  put(sandbox, ".qwen/tmp/0f3a/chats/hashed.jsonl", chained(records));
  put(sandbox, ".qwen/projects/-other/chats/broken.jsonl", "not ours to report");
  expect(await listed(sandbox, agent, { roots: [SHOP] })).toMatchObject({
    sessions: [{ id: "hashed", title: "Codes", lastCwd: `${SHOP}/src`, updatedAt: second(1) }],
    problems: [],
  });
});

test("a slash command is told as it was typed, by its record, its file or its known text", async ({ sandbox }) => {
  put(sandbox, ".qwen/commands/git/audit.toml", 'prompt = "Audit {{args}}. You must never run the tests."');
  put(sandbox, ".qwen/commands/broken.toml", "prompt = ");
  const invoked = (rawCommand, sentToModel) =>
    system("slash_command", { phase: "invocation", rawCommand, sentToModel });
  const records = [
    ...[invoked("/gone now", true), user("A template whose file is gone"), invoked("/model", false), user("Mine")],
    user("Audit the cart. You must never run the tests."),
    user(
      "Base directory for this skill: /s/tidy\nImportant: paths.\n\nBody\n\n/tidy a\n\nMore\n<skill-args>a</skill-args>",
    ),
    user("\nYou are Qwen Code, an interactive CLI agent. Analyze the current directory and generate a file."),
  ];
  expect((await told(sandbox, records)).filter((line) => line.startsWith("user"))).toEqual(
    ["/gone now", "Mine", "/git:audit the cart", "/tidy a", "/init"].map((text) => `user: ${text}`),
  );
});
