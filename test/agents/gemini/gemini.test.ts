import { createHash } from "node:crypto";
import { expect } from "vitest";
import { agent } from "../../../src/agents/gemini/agent.ts";
import { test } from "../../support/sandbox.ts";
import { listed, put, SHOP, second, story } from "../../support/session-logs.ts";

const ID = "31ecba82-0000";
const CHATS = ".gemini/tmp/shop/chats";
const hash = (path) => createHash("sha256").update(path).digest("hex");
const header = { sessionId: ID, projectHash: hash(SHOP), startTime: second(0), lastUpdated: second(0), kind: "main" };
const user = (id, text, more = {}) => ({ id, type: "user", content: [{ text }], ...more });
const reply = (id, content, ...toolCalls) => ({ id, type: "gemini", content, model: "m", toolCalls });
const call = (name, args, output, status = "success") => ({
  id: name,
  name,
  args,
  status,
  result: [{ functionResponse: { response: { output } } }],
});
const edit = (file_path) => call("replace", { file_path }, "Successfully modified");
const npmTest = call("run_shell_command", { command: "npm test" }, "Output: ok\nProcess Group PGID: 7");
const at = (count, message) => ({ ...message, timestamp: second(count) });

function told(sandbox, records) {
  put(sandbox, `${CHATS}/session-1-31ecba82.jsonl`, [header, ...records]);
  return story(sandbox, agent);
}

test("a message keeps its first place and its last text, and each call counts once", async ({ sandbox }) => {
  const copies = [
    reply("g", ""),
    reply("g", "Test", { ...npmTest, status: "scheduled" }),
    reply("g", "Testing", npmTest),
  ];
  const again = { $set: { messages: [reply("g", [{ text: "Hm", thought: true }, { text: "Testing" }], npmTest)] } };
  expect(await told(sandbox, [user("u", "Go"), ...copies, user("v", "More"), again])).toEqual([
    "user: Go",
    "agent: Testing",
    "$ npm test",
    "exit 0",
    "user: More",
  ]);
});

test("the user's rewind drops turns; the client's rollback keeps the prompt, once", async ({ sandbox }) => {
  const records = [
    ...[user("a", "Go"), reply("b", "Done"), user("c", "Wrong turn"), reply("d", "", edit("x.js")), { $rewindTo: "c" }],
    ...[user("e", "Again"), { $rewindTo: "e" }, user("f", "Again"), { $rewindTo: "f" }, { $rewindTo: "c" }],
  ];
  expect(await told(sandbox, records)).toEqual(["user: Go", "agent: Done", "stop: completed", "user: Again"]);
});

test("what a compaction writes again is not told twice", async ({ sandbox }) => {
  const summary = user("s", "<state_snapshot>So far</state_snapshot>");
  const rewritten = [
    summary,
    { id: "t", type: "gemini", content: [{ text: "Got it." }] },
    user("a2", "Go"),
    reply("b2", "Done"),
  ];
  const records = [
    user("a", "Go"),
    reply("b", "Done"),
    ...rewritten,
    { $patch: { removeIds: ["a", "b"] } },
    user("c", "Go"),
  ];
  expect(await told(sandbox, records)).toEqual([
    "user: Go",
    "agent: Done",
    "stop: completed",
    "compaction",
    "compaction-summary: So far",
    "user: Go",
  ]);
});

test("a rewind to a message that is already gone takes nothing more", async ({ sandbox }) => {
  const turn = (id) => [user(id, `Do ${id}`), reply(`${id}2`, "", edit(id))];
  const records = [...turn("a"), { $rewindTo: "a" }, ...turn("b"), { $rewindTo: "a" }];
  expect(await told(sandbox, records)).toEqual(["user: Do b", "modified b"]);
});

test("only what the user typed is a prompt", async ({ sandbox }) => {
  const steering = { text: "User steering update:\n<user_input>\nTests only\n</user_input>\nInternal instruction: …" };
  const records = [
    user("a", "/src/a.js is broken, see @b\n--- Content from referenced files ---\nSECRET"),
    user("b", "/stats"),
    user("c", "System: Please continue."),
    user("d", "A long expansion", { displayContent: [{ text: "/review now" }] }),
    { id: "e", type: "user", content: [steering, { functionResponse: {} }] },
    user("f", "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na\n```"),
    { id: "g", type: "info", content: "Request cancelled." },
    { id: "h", type: "hologram" },
  ];
  expect(await told(sandbox, records)).toEqual([
    "user: /src/a.js is broken, see @b",
    "user: /review now",
    "user (mid_turn): Tests only",
    "! ls",
    "exit null",
    "stop: interrupted",
    "unreadable",
  ]);
});

test("answers, plans and what the user said of them", async ({ sandbox }) => {
  const file_path = "/home/dev/.gemini/tmp/shop/plans/p.md";
  const records = [
    user("a", "Go"),
    reply(
      "b",
      "",
      call("ask_user", { questions: [{ question: "Round?" }, { question: "Log?" }] }, '{"answers":{"0":"Down"}}'),
    ),
    reply("c", "", call("write_file", { file_path, content: "Use floats" }, "Successfully created")),
    reply("d", "", call("exit_plan_mode", {}, "Plan rejected. User feedback: No floats\n\nThe plan is stored at: p")),
    reply("e", "", call("replace", { file_path, old_string: "floats", new_string: "cents" }, "")),
    reply("f", "", call("exit_plan_mode", {}, "Plan approved.")),
  ];
  expect((await told(sandbox, records)).slice(1)).toEqual([
    "user (answer to Round?): Down",
    "question: Log?",
    "proposed: Use floats",
    "user (refusal to the proposed plan): No floats",
    "plan mode on",
    "approved: Use cents",
    "plan mode off",
  ]);
});

test("subagents' work is woven in by time, unless its turn was rewound", async ({ sandbox }) => {
  const subagent = (name, start, ...messages) =>
    put(sandbox, `${CHATS}/${ID}/${name}.jsonl`, [
      { ...header, kind: "subagent", lastUpdated: second(start) },
      ...messages,
    ]);
  subagent(
    "kept",
    2,
    at(2, user("a", "Brief")),
    at(3, reply("b", "Chat", edit("a.js"))),
    at(5, reply("c", "", edit("b.js"))),
  );
  subagent("rewound", 7, at(7, reply("a", "", edit("gone.js"))));
  const rewound = [at(6, user("c", "Oops")), at(8, reply("d", "Did it")), { $rewindTo: "c" }];
  expect(await told(sandbox, [at(1, user("a", "Go")), at(4, reply("b", "", npmTest)), ...rewound])).toEqual([
    "user: Go",
    "modified a.js",
    "$ npm test",
    "exit 0",
    "modified b.js",
  ]);
});

test.for([2, 4, "\t", 0])("a document indented by %j is read", async (indent, { sandbox }) => {
  const messages = [user("a", "Go"), reply("b", "Done },")];
  put(sandbox, `${CHATS}/session-1.json`, JSON.stringify({ ...header, messages, summary: "Codes" }, null, indent));
  expect(await story(sandbox, agent)).toEqual(["user: Go", "agent: Done },", "stop: completed"]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ title: "Codes" }]);
});

test("a document that was cut short gives the messages before the cut", async ({ sandbox }) => {
  const text = JSON.stringify({ ...header, messages: [user("a", "Go"), reply("b", "Done")] }, null, 2);
  put(sandbox, `${CHATS}/session-1.json`, text.slice(0, text.indexOf("Done")));
  expect(await story(sandbox, agent)).toEqual(["user: Go", "unreadable"]);
});

test("a migrated document and a subagent's are not listed", async ({ sandbox }) => {
  const document = (more) =>
    JSON.stringify({ ...header, kind: undefined, messages: [user("a", "Old")], ...more }, null, 2);
  put(sandbox, `${CHATS}/session-1-31ecba82.json`, document({}));
  put(
    sandbox,
    `${CHATS}/session-2.json`,
    document({ sessionId: "other" }).replace(/\n}$/, ',\n  "kind": "subagent"\n}'),
  );
  expect(await told(sandbox, [user("a", "New")])).toEqual(["user: New"]);
});

test("a folder named by a hash is matched against the roots, never guessed", async ({ sandbox }) => {
  put(sandbox, `.gemini/tmp/${hash(SHOP)}/chats/session-1.jsonl`, [header, user("a", "Go")]);
  expect((await listed(sandbox, agent, { roots: [SHOP] })).sessions).toMatchObject([{ cwd: SHOP }]);
  expect((await listed(sandbox, agent, { roots: ["/tmp/other"] })).sessions).toEqual([]);
  expect((await listed(sandbox, agent)).sessions).toMatchObject([{ cwd: null }]);
});

test("the registry names a project that was started in a subfolder on Windows", async ({ sandbox }) => {
  put(sandbox, ".gemini/projects.json", [{ projects: { "c:\\dev\\shop\\src": "shop" } }]);
  await told(sandbox, [user("a", "Go")]);
  expect((await listed(sandbox, agent, { roots: ["C:/Dev/Shop"] })).sessions).toHaveLength(1);
});

test("a document with a blank line after its opening brace is read", async ({ sandbox }) => {
  const text = JSON.stringify({ ...header, messages: [user("a", "Go")] }, null, 2);
  put(sandbox, `${CHATS}/session-1.json`, text.replace("{\n", "{\n  \n"));
  expect(await story(sandbox, agent)).toEqual(["user: Go"]);
});

test("editor context, hook context and the client's fillers are nobody's words", async ({ sandbox }) => {
  const hooked = (text) => `<hook_context>Never push.</hook_context>\n\n${text}`;
  const records = [
    user("a", "Here is the user's editor context as a JSON object. This is for your information only.\n{}"),
    user("b", hooked("Fix @a\n--- Content from referenced files ---\nx"), {
      displayContent: [{ text: hooked("Fix @a") }],
    }),
    { id: "c", type: "gemini", content: [{ text: "[The previous response was interrupted before it completed.]" }] },
    user("d", "Here is a summary of changes in the user's editor context, in JSON format.\n{}"),
    user("e", "User has manually exited Plan Mode. Switching to Default mode."),
    user("f", hooked("/audit the cart")),
  ];
  expect(await told(sandbox, records)).toEqual(["user: Fix @a", "user: /audit the cart"]);
});
