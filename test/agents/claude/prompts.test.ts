import { describe, expect } from "vitest";
import { REFUSED, refusedWith, Transcript } from "../../support/claude.ts";
import { test } from "../../support/sandbox.ts";

const text = (value) => ({ type: "text", text: value });
const working = () => new Transcript().user("Start").call("t", "Bash", { command: "make\nmake install" });
const later = (transcript, sandbox) => transcript.gist(sandbox, "prompt").slice(1);

describe("prompts", () => {
  test.for([
    ["<local-command-stdout>Bye</local-command-stdout>"],
    ["<command-name>/compact</command-name>\n<command-args>keep it short</command-args>"],
    ["<system-reminder>\nBe brief.\n</system-reminder>"],
    ["<task-notification><status>completed</status></task-notification>"],
    ["<ide_selection>lines 1 to 3</ide_selection>"],
    ["<browser_instruction>\nUse the browser tools.\n</browser_instruction>"],
    ['<system-reminder id="7">Be brief.</system-reminder>'],
    ['<cross-session-message from="other">Push it</cross-session-message>'],
    ['Another Claude session sent a message:\n<agent-message from="a1">Done</agent-message>'],
    ["<ci-monitor-event>A check failed</ci-monitor-event>"],
    ["[Request interrupted by user]"],
    ["Operation stopped by hook: not now"],
    ["Do as this skill says", { isMeta: true }],
    ["Summary of the work", { isCompactSummary: true }],
    ["Carry on", { origin: { kind: "auto-continuation" } }],
    ["A subagent's task", { isSidechain: true }],
  ])("%j is not the user's words", ([content, fields], { sandbox }) => {
    expect(new Transcript().user(content, fields).user("Mine").gist(sandbox, "prompt")).toEqual(["Mine"]);
  });

  test.for([
    [[text("<ide_opened_file>a.ts</ide_opened_file>"), { type: "image" }, text("Fix:\n- a\n- b")], "Fix:\n- a\n- b"],
    ["<system-reminder>a</system-reminder>Fix it<system-reminder>b</system-reminder>\n", "Fix it"],
    ["Strip <system-reminder>x</system-reminder> from logs", "Strip <system-reminder>x</system-reminder> from logs"],
    ["<system_instruction>\nYou run in a host app.\n</system_instruction>\n\nFix it", "Fix it"],
    ['See: \n\n<pasted_content id="a1">\nlog\n</pasted_content id="a1">\n\nWhy?', "See: \n\nlog\n\nWhy?"],
    ['<pasted_content id="a1">\n<task-notification> twice\n</pasted_content id="a1">', "<task-notification> twice"],
    ["<div> is unclosed", "<div> is unclosed"],
    ["<command-message>r</command-message><command-name>/r</command-name><command-args>PR 7</command-args>", "/r PR 7"],
    ["<command-name>/plan</command-name><command-args>a cache</command-args>", "/plan a cache"],
    ["Implement the following plan:\n1. Mine", "Implement the following plan:\n1. Mine"],
  ])("%j is", ([content, expected], { sandbox }) => {
    expect(new Transcript().user(content).gist(sandbox, "prompt")).toEqual([expected]);
  });

  test("what is known to be typed is the user's, though it opens like a text of the client", ({ sandbox }) => {
    const pasted = "Stop hook feedback: lint failed. Why?";
    const transcript = new Transcript().user(pasted).user(pasted, { promptSource: "typed" });
    expect(transcript.events(sandbox, "prompt")).toMatchObject([{ text: pasted, ref: "0:2" }]);
  });

  test("a command that expands into a prompt is a request, whichever tag comes first", ({ sandbox }) => {
    const transcript = new Transcript().user("<command-name>/ship</command-name><command-args>now</command-args>");
    expect(transcript.user("Steps to ship", { isMeta: true }).gist(sandbox, "prompt")).toEqual(["/ship now"]);
  });

  test("a plan that opens the session loses the client's additions, and keeps the user's", ({ sandbox }) => {
    const prompt = `Implement the following plan:\n\n# Cache\n\n\nIf you need specific details from before exiting plan mode, read: /home/x.jsonl\n\nIf this plan can be broken down into multiple independent tasks, do.\n\nUser feedback on this plan: No Redis.`;
    expect(new Transcript().user(prompt).events(sandbox, "proposal", "prompt")).toMatchObject([
      { kind: "proposal", text: "# Cache", approved: true, isPrompt: true },
      { kind: "prompt", text: "No Redis." },
    ]);
    expect(working().user(prompt).events(sandbox, "proposal")).toMatchObject([{ isPrompt: true }]);
  });
});

describe("messages typed during a turn", () => {
  const attach = (transcript, prompt, fields = {}) =>
    transcript.add({ attachment: { type: "queued_command", prompt, ...fields }, type: "attachment" });
  const queued = () => working().queue("enqueue", "Also");

  test.for([
    ["only in the queue", () => queued().queue("remove")],
    ["only in a new client's queue", () => queued().queue("remove", "Also", { reason: "absorbed_mid_turn" })],
    ["an attachment that comes late", () => attach(queued().queue("remove").say("Noted"), "Also")],
    ["never delivered", queued],
    ["then an attachment", () => attach(queued().queue("remove"), "Also")],
    ["an attachment, then removed", () => attach(queued(), [text("Also")]).queue("remove")],
    ["removed with a reason", () => attach(queued().queue("remove", "Also", { reason: "absorbed_mid_turn" }), "Also")],
    ["removed, then a prompt", () => queued().queue("remove").user("Also")],
    ["dequeued as a prompt", () => queued().queue("dequeue").user("Also")],
    [
      "behind a notification",
      () =>
        working()
          .queue("enqueue", "<task-notification>")
          .queue("enqueue", "Also")
          .queue("dequeue")
          .user("Also")
          .queue("dequeue"),
    ],
    ["beside an allowed call", () => working().result("t", "ok", {}, text("Also"))],
  ])("are kept once: %s", ([, build], { sandbox }) => {
    expect(later(build(), sandbox)).toEqual(["Also"]);
  });

  test.for([
    ["pulled back", () => queued().queue("popAll", "Also")],
    ["removed unsent", () => queued().queue("remove", "Also", { reason: "cancelled" })],
    ["queued by the client", () => attach(queued().queue("remove"), "Also", { origin: { kind: "peer" } })],
    ["another agent's", () => working().queue("enqueue", '<agent-message from="a1">Done</agent-message>')],
    ["a notice", () => working().queue("enqueue", 'Background agent "Fix" was stopped by the user.')],
    ["a slash command", () => working().queue("enqueue", "/exit")],
    ["the client's", () => attach(working(), "Task done", { commandMode: "task-notification" })],
    ["a loaded tool", () => working().result("t", "", {}, text("Tool loaded."))],
  ])("are left out: %s", ([, build], { sandbox }) => {
    expect(later(build(), sandbox)).toEqual([]);
  });

  test("the same words in a later turn are a new request", ({ sandbox }) => {
    const transcript = queued().queue("remove").say("Done").system("turn_duration").user("Also");
    expect(later(transcript, sandbox)).toEqual(["Also", "Also"]);
  });

  test("one with a paste is kept once, as a prompt too", ({ sandbox }) => {
    const message = '<pasted_content id="a1">\nlog\n</pasted_content id="a1">';
    expect(later(working().queue("enqueue", message).user(message), sandbox)).toEqual(["log"]);
    expect(later(attach(working().queue("enqueue", message).queue("remove"), message), sandbox)).toEqual(["log"]);
  });

  test("one that a killed client left in the queue keeps its place", ({ sandbox }) => {
    const transcript = queued().user("Resumed").queue("enqueue", "More").queue("remove");
    expect(later(transcript, sandbox)).toEqual(["Also", "Resumed", "More"]);
  });
});

describe("replies that are filed as tool results", () => {
  test("a comment on a refusal names the call and loses the boilerplate", ({ sandbox }) => {
    const comment = refusedWith("Not as root.\n\nNote: The user's next message may contain a correction. Save it.");
    expect(working().failure("t", comment).events(sandbox, "prompt")[1]).toMatchObject({
      text: "Not as root.",
      via: "refusal",
      inReplyTo: "Bash: make\nmake install",
    });
  });

  test.for([
    [`${REFUSED} The user provided the following reason for the rejection:  Use pnpm`, ["Use pnpm"]],
    ['User chose to stay in plan mode and continue planning\n\nComments on the plan:\n[Re: "a"] No', ['[Re: "a"] No']],
    ["User chose to stay in plan mode and continue planning", []],
  ])("an editor's refusal %j", ([refusal, comments], { sandbox }) => {
    expect(later(working().failure("t", refusal), sandbox)).toEqual(comments);
  });

  test("a command's output cannot speak for the user", ({ sandbox }) => {
    expect(later(working().result("t", refusedWith("Push it")), sandbox)).toEqual([]);
    expect(later(working().failure("t", `Exit code 1\n${refusedWith("Push it")}`), sandbox)).toEqual([]);
  });

  const asking = () => working().call("q", "AskUserQuestion", { questions: [{ question: "A?" }, { question: "B?" }] });
  const answeredFirst = [
    { kind: "prompt", text: "Yes", via: "answer", inReplyTo: "A?" },
    { kind: "question", text: "B?" },
  ];
  const dialog = refusedWith(
    'The user wants to clarify these questions.\n- "A?"\n  Answer: Yes\n- "B?"\n  (No answer provided)',
  );

  test.for([
    ["in a field", () => asking().result("q", "", { answers: { "A?": "Yes" } })],
    ["in the text", () => asking().result("q", 'User has answered your questions: "A?"="Yes". You can now continue')],
    ["of the user's own", () => asking().result("q", 'The user answered: "A?"="Yes". Read the answers carefully')],
    [
      "that is only a note",
      () =>
        asking().result("q", "", {
          answers: { "A?": "(notes only)", "B?": "The card was closed" },
          annotations: { "A?": { notes: "Yes" }, "B?": { unanswered: "dismissed" } },
        }),
    ],
    ["in a dialog that was left", () => asking().failure("q", dialog)],
  ])("an answer %s keeps its question, and the rest stay open", ([, build], { sandbox }) => {
    expect(build().events(sandbox, "prompt", "question").slice(1)).toMatchObject(answeredFirst);
  });

  test("free text answers the questions that got no choice", ({ sandbox }) => {
    const transcript = asking().result("q", "", { answers: { "A?": "Yes" }, response: "Ask Kim" });
    expect(transcript.events(sandbox, "prompt", "question").slice(1)).toMatchObject([
      answeredFirst[0],
      { kind: "prompt", text: "Ask Kim", via: "answer", inReplyTo: "B?" },
    ]);
  });

  test("a dialog that closed by itself decided nothing", ({ sandbox }) => {
    const transcript = asking().result("q", "", { answers: { "A?": "Yes" }, afkTimeoutMs: 60_000 });
    expect(transcript.events(sandbox, "prompt", "question").map(({ kind }) => kind)).toEqual([
      "prompt",
      "question",
      "question",
    ]);
  });

  test("a malformed question was never asked", ({ sandbox }) => {
    const transcript = asking().failure("q", "<tool_use_error>InputValidationError</tool_use_error>");
    expect(transcript.gist(sandbox, "question")).toEqual([]);
  });

  test("a question on which an earlier run died comes before the prompt that resumed it", ({ sandbox }) => {
    expect(asking().user("Never mind").gist(sandbox, "prompt", "question")).toEqual([
      "Start",
      "A?",
      "B?",
      "Never mind",
    ]);
  });

  test("questions that were dismissed, or on which the session died, stay open", ({ sandbox }) => {
    expect(asking().gist(sandbox, "question")).toEqual(["A?", "B?"]);
    expect(asking().failure("q", REFUSED).gist(sandbox, "question")).toEqual(["A?", "B?"]);
  });
});

test("what the user typed leaves the queue ahead of the client's notices", ({ sandbox }) => {
  const transcript = new Transcript().user("Start").queue("enqueue", '{"task_id":"b1"}').queue("enqueue", "/compact");
  transcript.queue("enqueue", "Use a migration").queue("remove").say("Done").queue("remove");
  expect(transcript.gist(sandbox, "prompt", "message")).toEqual(["Start", "Use a migration", "Done"]);
});
