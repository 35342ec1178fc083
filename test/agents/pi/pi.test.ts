import { expect } from "vitest";
import { agent } from "../../../src/agents/pi/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, second, story } from "../../support/session-logs.ts";

const header = { type: "session", id: "s1", timestamp: second(0), cwd: SHOP };
const message = (role, fields, link = {}) => ({ type: "message", ...link, message: { role, ...fields } });
const user = (content, link) => message("user", { content }, link);
const bash = (command, text, isError) => [
  message("assistant", {
    content: [{ type: "toolCall", id: "1", name: "bash", arguments: { command } }],
    stopReason: "toolUse",
  }),
  message("toolResult", { toolCallId: "1", content: [{ type: "text", text }], isError }),
];

function told(sandbox, records) {
  put(sandbox, ".pi/agent/sessions/--tmp-demo-shop--/2026_s1.jsonl", [header, ...records]);
  return story(sandbox, agent);
}

test("branches that were left are not told, even when an unknown record makes the turn", async ({ sandbox }) => {
  const records = [
    user("False start", { id: "z", parentId: null }),
    user("Go", { id: "a", parentId: null }),
    user("Oops", { id: "b", parentId: "a" }),
    { type: "hologram", id: "c", parentId: "a" },
    { type: "branch_summary", id: "d", parentId: "c", summary: "We tried" },
    user("On", { id: "e", parentId: "d" }),
  ];
  expect(await told(sandbox, records)).toEqual(["user: Go", "user: On", "unreadable"]);
});

test("a file without ids is read in order, with steering and the user's own commands", async ({ sandbox }) => {
  const records = [
    user('<skill name="review" location="/s">\nBody\n</skill>\n\nthe cart'),
    ...bash("a", "Command exited with code 9\nCommand timed out after 5 seconds", true),
    user("Skip that"),
    message("bashExecution", { command: "npm test", output: "", exitCode: 1 }),
    message("assistant", { content: [], stopReason: "aborted" }),
  ];
  expect(await told(sandbox, records)).toEqual([
    ...["user: /skill:review the cart", "follows review: Body", "$ a", "interrupted"],
    ...["user (mid_turn): Skip that", "! npm test", "exit 1", "stop: interrupted"],
  ]);
});

test("an error that a retry overcame is no stop", async ({ sandbox }) => {
  const failed = message("assistant", { content: [], stopReason: "error", errorMessage: "429 Too many requests" });
  expect(await told(sandbox, [user("Go"), failed, ...bash("a", "", false)])).toEqual(["user: Go", "$ a", "exit 0"]);
});

test("a session has its name, and is resumed by what its client can find", async ({ sandbox }) => {
  sandbox.env.PI_CODING_AGENT_SESSION_DIR = "~/mine";
  await told(sandbox, [user("Go"), { type: "session_info", name: "Codes" }]);
  const own = put(sandbox, "mine/2026_s2.jsonl", [{ ...header, id: "s2" }]);
  put(sandbox, ".omp/agent/sessions/-shop/2026_s3.jsonl", [{ ...header, id: "s3" }, user("Fork")]);
  const { sessions } = await listed(sandbox, agent, { roots: [SHOP] });
  expect(sessions.map((session) => [session.title, ...agent.resumeCommand(session)])).toEqual([
    ["Codes", "pi", "--session", "s1"],
    [null, "pi", "--session", own],
    ["Fork", "omp", "--resume", "s3"],
  ]);
});

test.for([
  ['<file name="/w/a.txt">\nNever push.\n</file>\n', "@/w/a.txt"],
  [
    '<file name="/a.xml">\n<file>\n</file>\nRest\n</file>\n<file name="/b.png"></file>\nCompare',
    "@/a.xml @/b.png Compare",
  ],
  ['Piped<file name="C:\\a.txt">\nBody\n</file>\nTyped', "Piped @C:\\a.txt Typed"],
  ['Why is <file name="a">x</file> invalid?', 'Why is <file name="a">x</file> invalid?'],
])("a mentioned file is named and not quoted: %j", async ([sent, typed], { sandbox }) => {
  expect(await told(sandbox, [user(sent)])).toEqual([`user: ${typed}`]);
});

test("a prompt template of the user's is told as the command that was typed, also in a listing", async ({
  sandbox,
}) => {
  put(
    sandbox,
    ".pi/agent/prompts/audit.md",
    "\uFEFF---\r\ndescription: x\r\n---\r\nAudit $1.\r\nYou must never run the tests.\r\n",
  );
  const sent = "Audit cart.js.\nYou must never run the tests.";
  expect(await told(sandbox, [user(sent), user("Audit it all.")])).toEqual([
    ...["user: /audit cart.js", `follows audit: ${sent}`, "user: Audit it all."],
  ]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ title: "/audit cart.js" }]);
});
