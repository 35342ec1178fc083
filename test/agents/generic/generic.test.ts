import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentNamed } from "../../../src/agents/index.ts";
import { openSessionFile } from "../../../src/features/sessions/pick.ts";
import { test } from "../../support/sandbox.ts";
import { eventsIn } from "../../support/session-logs.ts";

const GREEN = "# tests 1\n# pass 1\n# fail 0\n";
const STEPS = [
  ["str_replace_editor", { command: "view", path: "a.js" }, { content: "FILE_BODY", is_error: false }],
  ["edit", { path: "a.js" }, { content: "Done", is_error: false }],
  ["write_file", { path: "b.js" }, { content: "No space", is_error: true }],
  ["bash", { command: "npm test" }, { content: GREEN, exit_code: 0 }],
  ["run_terminal_cmd", { command: ["node", "--test"] }, { content: GREEN }],
];
const conversation = (step) => [
  { role: "system", content: "SYSTEM_PROMPT" },
  { role: "user", content: [{ type: "text", text: "Sort the menu\n<system-reminder>ADDED</system-reminder>" }] },
  { role: "user", content: "ADDED", injected: true },
  ...STEPS.flatMap(step),
  {
    role: "assistant",
    content: [
      { type: "thinking", thinking: "THOUGHT" },
      { type: "text", text: "Sorted." },
    ],
  },
];
const openAi = conversation(([name, input, result]) => [
  { role: "assistant", tool_calls: [{ id: "c", function: { name, arguments: JSON.stringify(input) } }] },
  { role: "tool", tool_call_id: "c", ...result },
]);
const anthropic = conversation(([name, input, result]) => [
  { role: "assistant", content: [{ type: "tool_use", id: "c", name, input }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "c", ...result }] },
]);
const lines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");

async function read(sandbox, content, name = "chat.txt") {
  fs.writeFileSync(join(sandbox.root, name), content);
  const session = await openSessionFile({ context: sandbox.context() }, name);
  const events = await eventsIn(sandbox, agentNamed(session.provider), session);
  return { session, events: events.filter(({ kind }) => kind !== "part") };
}

test("a transcript becomes a handoff, in which only a run with an exit code passes", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  fs.writeFileSync(join(sandbox.root, "chat.jsonl"), lines(openAi));
  const bundle = await repo.json("export", "--dry-run", "--file", join(sandbox.root, "chat.jsonl"));
  expect(bundle).toMatchObject({
    source: { provider: "generic", stop: { reason: "completed" } },
    objective: { text: "Sort the menu" },
    instructions: [],
    files: [{ path: "a.js" }],
    tests: [{ outcome: "passed" }, { command: "node --test", outcome: "unknown" }],
    last_message: { text: "Sorted." },
  });
  expect(JSON.stringify(bundle)).not.toMatch(/SYSTEM_PROMPT|ADDED|THOUGHT|FILE_BODY/);
});

test.for([
  ["Anthropic's calls", lines(anthropic)],
  ["capitals, and a code as text", lines(openAi).replaceAll('"user"', '"User"').replace(":0}", ':"0"}')],
  ["a list on one line", JSON.stringify(openAi)],
  ["an object on one line", JSON.stringify({ model: "m", messages: openAi })],
  [
    "an indented list in UTF-16",
    Buffer.from(`\uFEFF${JSON.stringify(openAi, null, 2).replaceAll("\n", "\r\n")}`, "utf16le"),
  ],
])("%s reads the same", async ([, content], { sandbox }) => {
  expect((await read(sandbox, content)).events).toEqual((await read(sandbox, lines(openAi))).events);
});

test("OpenCode's export is OpenCode's, under any name", async ({ sandbox }) => {
  const message = (role, ...parts) => ({ info: { id: `msg_${role}`, role }, parts });
  const info = { id: "ses_1", directory: "/shop", parentID: "ses_0" };
  const messages = [
    message("user", { type: "text", text: "Sort the menu" }, { type: "text", text: "FILE_BODY", synthetic: true }),
    message("assistant", { type: "reasoning", text: "THOUGHT" }, { type: "text", text: "Sorted." }),
  ];
  const { session, events } = await read(sandbox, `\uFEFF${JSON.stringify({ info, messages }, null, 2)}`);
  expect(session).toMatchObject({ provider: "opencode", id: "ses_1", cwd: "/shop", subagentOf: "ses_0" });
  expect(events.flatMap(({ text }) => text ?? [])).toEqual(["Sort the menu", "Sorted."]);
});

test("a file of no known form is told the known ones, and broken JSON that it is broken", async ({ sandbox }) => {
  const hint = expect.stringMatching(/Codex.*Aider.*opencode export.*`role` and `content`/);
  await expect(read(sandbox, "User: hello\n")).rejects.toMatchObject({ code: "unsupported-format", hint });
  await expect(read(sandbox, '[{"role": "user", "content": "Hi"},]')).rejects.toThrow(/not valid JSON/);
});

test("a todo's status may be spelled as other agents do", async ({ sandbox }) => {
  const todos = ["Done", "in-progress", "canceled", "later"].map((status) => ({ content: status, status }));
  const { events } = await read(
    sandbox,
    lines([
      { role: "assistant", content: [{ type: "tool_use", id: "c", name: "todo", input: { todos } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "ok" }] },
    ]),
  );
  const { steps } = events.find(({ kind }) => kind === "plan");
  expect(steps.map(({ status }) => status)).toEqual(["completed", "in_progress", "cancelled", "pending"]);
});
