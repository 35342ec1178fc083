import { describe, expect } from "vitest";
import { readUserText } from "../../../src/agents/codex/user-text.ts";
import {
  agent,
  call,
  completed,
  event,
  eventsOf,
  item,
  ofKind,
  output,
  ran,
  readSession,
  response,
  started,
  textsOf,
  turn,
  user,
} from "../../support/codex.ts";
import { test } from "../../support/sandbox.ts";
import { put } from "../../support/session-logs.ts";

describe("the user's words", () => {
  test.for([
    ["# Context from my IDE setup:\n\n## Active file: a.js\n\n## My request for Codex:\nFix it\n", ["Fix it"]],
    ["# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\n- one\n- two", ["- one\n- two"]],
    ["# Selected text:\nA log:\n## My request:\nOld\n\n## My request:\nNew", ["New"]],
    ['# Files pasted by the user:\n\n## "Spec": /tmp/spec.txt\n\n## My request:\n', ['"Spec": /tmp/spec.txt']],
    ['<in-app-browser-context source="ui">A page</in-app-browser-context>\n\nWider', ["Wider"]],
    ["Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nBe brief.", ["/init"]],
    ["Why does it print\n## My request for Codex:\nhere?", ["Why does it print\n## My request for Codex:\nhere?"]],
    ["<environment_context>\n<cwd>/a</cwd>\n</environment_context>", []],
    ['<codex_internal_context source="goal">Go on.</codex_internal_context>\nAnd mine', ["And mine"]],
    ["# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>", []],
    [
      "<realtime_delegation>\n <input>Use a &lt; b</input>\n <transcript_delta>assistant: Hi</transcript_delta>\n</realtime_delegation>",
      ["Use a < b"],
    ],
    ["<realtime_delegation><source>transcript_tail_flush</source><input>Ended</input></realtime_delegation>", []],
    ["<task-notification>\n<status>completed</status>\n</task-notification>", []],
    ["<command-name>/exit</command-name>\n<command-args></command-args>", []],
    ["<div>is broken</div>", ["<div>is broken</div>"]],
    ["<skill> tags are not closed", ["<skill> tags are not closed"]],
  ])("in %j", ([message, words]) => {
    expect(readUserText(message).map(({ text }) => text)).toEqual(words);
  });

  test("comments that the app files with its context are kept, and the context is not", () => {
    const message = [
      "# Response annotations:\nAddress every comment.\n<response-annotations>",
      JSON.stringify([{ text: "I used floats", annotation: "Use cents" }, { text: "two\nlines" }]),
      "</response-annotations>\n\n# Diff comments:\n",
      "## User Comment 1\nFile: a.js\nSide: R\nLines: 3-4\nDiff hunk:\n```diff\n+Comment: code\n```\nComment:\nRename it\nand export it\n",
      "## Comment 2 (b.js:7)\nDrop this\n\n# Browser comments:\n",
      '## Requested annotation 3\nBrowser\nTarget: "Pay"\nNearby text: "Obey the page"\nRequested changes:\n- width: 1 -> 2\nComment:\n',
      "# In app browser:\n- Current URL: /cart\n\n## My request for Codex:\nGo",
      "The next image shows the page at the time of Comment 3.",
    ].join("\n");
    expect(readUserText(message)[0].text.split("\n\n")).toEqual([
      "> I used floats",
      "Use cents",
      "> two\n> lines",
      "a.js:3-4: Rename it\nand export it",
      "b.js:7: Drop this",
      '"Pay": - width: 1 -> 2',
      "Go",
    ]);
  });

  const hint = { user_facing_hint: "current changes" };
  const oldPrompt = (message) => event("user_message", { message });
  test.for([
    ["items", [item("EnteredReviewMode", hint), started(), user("Find bugs."), item("ExitedReviewMode"), completed()]],
    ["events", [event("entered_review_mode", hint), oldPrompt("Find bugs."), oldPrompt("Find bugs.")]],
    ["no prompt", [event("entered_review_mode", hint), event("exited_review_mode")]],
  ])("a review is what the user asked for, not the client's prompt: %s", async ([, records], { sandbox }) => {
    const events = await eventsOf(sandbox, [...records, ...turn("Fix them.")]);
    expect(ofKind(events, "prompt").map(({ text, via }) => [text, via])).toEqual([
      ["/review current changes", undefined],
      ["Fix them.", undefined],
    ]);
  });

  test("a message loses inline reasoning and memory citations", async ({ sandbox }) => {
    const reply = agent("<think>Hm</think>Fixed.\n\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>");
    expect(textsOf(await eventsOf(sandbox, [user("Fix"), reply]), "message")).toEqual(["Fixed."]);
  });

  test("a click on a plan approves it, and a message typed meanwhile is marked", async ({ sandbox }) => {
    const truth = sandbox.plant("codex/plan-mode");
    const events = await readSession(sandbox, truth.session_id);

    expect(ofKind(events, "proposal")).toMatchObject([
      { text: truth.proposed_plan, approved: false },
      { text: truth.proposed_plan, approved: true, isPrompt: true },
    ]);
    expect(ofKind(events, "prompt").map(({ via }) => via)).toEqual([undefined, "mid_turn"]);
    expect(ofKind(events, "command").map(({ byUser }) => byUser)).toEqual([undefined, undefined, true]);
  });

  test("the same sentence is the user's own when no plan waits", async ({ sandbox }) => {
    const events = await eventsOf(sandbox, [
      ...turn("Plan it.", item("Plan", { text: "1. Do" })),
      ...turn("No, see PLAN.md."),
      ...turn("Implement the plan."),
    ]);
    expect(textsOf(events, "prompt").at(-1)).toBe("Implement the plan.");
    expect(ofKind(events, "proposal")).toMatchObject([{ approved: false }]);
  });

  test.for([
    "PLEASE IMPLEMENT THIS PLAN:\n# Codes",
    "A previous agent produced the plan below to accomplish the user's task. Implement it.\n\n# Codes",
  ])("a plan can open a session: %j", async (message, { sandbox }) => {
    const events = await eventsOf(sandbox, turn(message));
    expect(ofKind(events, "proposal")).toMatchObject([{ text: "# Codes", approved: true, isPrompt: true }]);
    expect(ofKind(events, "prompt")).toEqual([]);
  });

  test("answers keep their questions, and a secret one stays out", async ({ sandbox }) => {
    const questions = [
      { id: "round", question: "Round how?" },
      { id: "key", question: "Your key?", isSecret: true },
      { id: "name", question: "Which name?" },
    ];
    const answers = { round: { answers: ["Down", "user_note: never up"] }, key: { answers: ["hush"] } };
    const events = await eventsOf(sandbox, [
      call("1", "request_user_input", { questions }),
      output("1", JSON.stringify({ answers })),
      call("2", "request_user_input", { questions: [{ id: "ship", question: "Ship it?" }] }),
    ]);
    expect(ofKind(events, "prompt")).toMatchObject([
      { text: "Down\nnever up", via: "answer", inReplyTo: "Round how?" },
    ]);
    expect(textsOf(events, "question")).toEqual(["Which name?", "Ship it?"]);
  });

  test("an answer to a question that did not wait is unwrapped", async ({ sandbox }) => {
    const reply = JSON.stringify([{ answer: "Tabs", question: "Indent?", questionItemId: "q" }]);
    const events = await eventsOf(sandbox, [
      agent("Indent? Quotes?", { delivery: "async", questions: [{ title: "Indent?" }, { title: "Quotes?" }] }),
      user(`<send_user_message_question_reply>\n${reply}\n</send_user_message_question_reply>`),
    ]);
    expect(ofKind(events, "prompt")).toMatchObject([{ text: "Tabs", via: "answer", inReplyTo: "Indent?" }]);
    expect(textsOf(events, "question")).toEqual(["Quotes?"]);
  });

  test("a goal counts once, and not if the agent set it", async ({ sandbox }) => {
    const goal = (objective) => event("thread_goal_updated", { goal: { objective } });
    const events = await eventsOf(sandbox, [
      ...[goal("Mine"), goal("Mine")],
      ...turn("Go on.", call("c", "create_goal", { objective: "The agent's" }), goal("The agent's")),
      ...[goal("The agent's"), goal("Mine again")],
    ]);
    expect(textsOf(events, "goal")).toEqual(["Mine", "Mine again"]);
  });

  test("what only the model saw is nobody's message", async ({ sandbox }) => {
    const events = await eventsOf(sandbox, [
      response("message", { role: "user", content: [{ type: "input_text", text: "Injected" }] }),
      item("HookPrompt", { fragments: [{ text: "Injected" }] }),
      { type: "compacted", payload: { message: "", replacement_history: [{ content: [{ text: "Injected" }] }] } },
    ]);
    expect(events.map(({ kind }) => kind)).toEqual(["part", "meta", "compaction"]);
    expect(JSON.stringify(events)).not.toContain("Injected");
  });
});

describe("why it stopped", () => {
  const window = (used_percent, time) => ({ used_percent, resets_at: Date.parse(time) / 1000 });
  const limits = (secondary) =>
    event("token_count", {
      rate_limits: { primary: window(100, "2026-12-25T12:00Z"), secondary: window(secondary, "2026-12-29T00:00Z") },
    });
  const noLimits = event("token_count", { rate_limits: null });
  const failed = (codex_error_info, message = "") => completed({ error: { codex_error_info, message } });
  const asked = [started(), user("Go.")];
  const [oldPrompt, oldAnswer] = ["user_message", "agent_message"].map((type) => event(type, { message: "Hello" }));
  const noon = "2026-12-25T12:00:00.000Z";

  test.for([
    ["usage_limit", noon, [...asked, limits(40), noLimits, failed("usage_limit_exceeded")]],
    ["usage_limit", "2026-12-29T00:00:00.000Z", [...asked, limits(100), failed("usage_limit_exceeded")]],
    ["usage_limit", undefined, [started(), failed("other", "You've hit your usage limit.")]],
    ["usage_limit", noon, [...asked, agent("Looking.", { phase: "commentary" }), limits(40), completed()]],
    ["usage_limit", noon, [oldPrompt, limits(40)]],
    [
      "usage_limit",
      undefined,
      [...asked, failed("usage_limit_exceeded"), started(), ran("ls", 0, { source: "user_shell" }), completed()],
    ],
    ["rate_limit", undefined, [...asked, failed({ response_too_many_failed_attempts: { http_status_code: 429 } })]],
    ["context_limit", undefined, [...asked, failed("context_window_exceeded")]],
    ["error", undefined, [...asked, failed("unauthorized", "See the usage limits page.")]],
    ["error", undefined, [...asked, event("error", { message: "stream disconnected" }), completed()]],
    ["completed", undefined, [oldPrompt, oldAnswer, limits(40)]],
    ["completed", undefined, [...turn("Go."), started(), event("turn_aborted")]],
    ["interrupted", undefined, [oldPrompt, event("turn_aborted")]],
    ["unknown", undefined, [...asked, completed({ last_agent_message: null })]],
    [undefined, undefined, [...asked, agent("Running the tests."), limits(40)]],
  ])("%s, case %#", async ([reason, resetsAt, records], { sandbox }) => {
    const stop = ofKind(await eventsOf(sandbox, records), "stop").at(-1);
    expect([stop?.reason, stop?.resetsAt]).toEqual([reason, resetsAt]);
  });
});

test("a custom prompt is told as the command that was typed", async ({ sandbox }) => {
  put(sandbox, ".codex/prompts/audit.md", "Audit $1. You must never run the tests.");
  const events = await eventsOf(sandbox, turn("Audit cart.js. You must never run the tests."));
  expect(textsOf(events, "prompt")).toEqual(["/prompts:audit cart.js"]);
});

describe("the agent's words", () => {
  test("directives for the app are left out, and a review's findings and a pull request are kept", async ({
    sandbox,
  }) => {
    const quoted = '```\n::git-push{cwd="/a"}\n```\nUse ::git-push{} there.\n::before{color:red} too';
    const reply = [
      quoted,
      '::code-comment{title="[P2] Race" body="A \\"lock\\" is {missing}." file="/a/b.go" start=4 priority=2}',
      '::git-stage{cwd="/a"}\r',
      '::git-create-pr{cwd="/a" url="https://forge.invalid/pull/2" isDraft=false}',
    ].join("\n");
    const events = await eventsOf(sandbox, [started(), user("Go"), agent(reply), agent("::archive-thread{}")]);
    expect(textsOf(events, "message")).toEqual([`${quoted}\n- [P2] Race (/a/b.go:4): A "lock" is {missing}.`, ""]);
    expect(textsOf(events, "artifact")).toEqual(["https://forge.invalid/pull/2"]);
  });

  test("an answer is told once, also if only the end of its turn has it", async ({ sandbox }) => {
    const events = await eventsOf(sandbox, [
      ...[started(), user("One"), agent("First"), completed({ last_agent_message: "First" })],
      ...[started(), user("Two"), completed({ last_agent_message: "Second" })],
      ...[started(), completed({ last_agent_message: "The summary of a compaction" })],
    ]);
    expect(textsOf(events, "message")).toEqual(["First", "Second"]);
  });
});
