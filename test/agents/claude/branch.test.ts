import { expect } from "vitest";
import { IdTable } from "../../../src/agents/claude/id-table.ts";
import { Transcript } from "../../support/claude.ts";
import { test } from "../../support/sandbox.ts";

const opening = () => new Transcript().user("Start").say("Started");
const turns = (transcript, sandbox) => transcript.gist(sandbox, "prompt", "message", "edit", "command");

test("a rewind drops the turns that it undid, and says so", ({ sandbox }) => {
  const transcript = opening().user("Wrong").edit("e", "/a").say("Did").user("Worse").from(2).user("Right").say("Done");
  expect(turns(transcript, sandbox)).toEqual(["Start", "Started", "Right", "Done"]);
  expect(transcript.gist(sandbox, "note")).toEqual([expect.stringContaining("rewound")]);
});

test("a rewind is seen across notices and housekeeping", ({ sandbox }) => {
  const transcript = opening().system("turn_duration").user("Wrong").say("Did");
  transcript.from(2).user("<command-name>/model</command-name>").user("Right");
  expect(turns(transcript, sandbox)).toEqual(["Start", "Started", "Right"]);
});

test("a rewind to the first request replaces it", ({ sandbox }) => {
  expect(turns(opening().from(null).user("Better start"), sandbox)).toEqual(["Better start"]);
});

test("the branch of the last record wins, though another began later", ({ sandbox }) => {
  const transcript = opening().user("First").say("One").from(2).user("Second").say("Two").from(4).user("Go on");
  expect(turns(transcript, sandbox)).toEqual(["Start", "Started", "First", "One", "Go on"]);
});

test("results of parallel calls are kept, in the order in which they ran", ({ sandbox }) => {
  const transcript = new Transcript().user("Start");
  transcript.call("e", "Edit", { file_path: "/a" }, { id: "m" }).call("t", "Bash", { command: "test" }, { id: "m" });
  transcript.from(2).result("e", "Updated.").from(3).result("t", "ok").say("Done");
  expect(turns(transcript, sandbox)).toEqual(["Start", "/a", "test", "Done"]);
});

test("no turn is lost to a break in the chain", ({ sandbox }) => {
  const transcript = opening().from(99).user("Missing parent").say("A");
  transcript.from(null).system("compact_boundary", { logicalParentUuid: "gone" });
  transcript.user("Summary", { isCompactSummary: true }).user("After compaction").say("B");
  transcript.from(null).add({ type: "progress", data: { type: "hook_progress" } });
  transcript.user("New root").say("C").from(2).say("Stale parent");
  expect(transcript.gist(sandbox, "prompt")).toEqual(["Start", "Missing parent", "After compaction", "New root"]);
  expect(transcript.events(sandbox, "compaction", "note")).toEqual([expect.objectContaining({ kind: "compaction" })]);
});

test("requests that hang off the progress of an earlier call are no rivals", ({ sandbox }) => {
  const transcript = new Transcript().user("Start").call("a", "Task", {});
  transcript.add({ type: "progress", data: { type: "hook_progress" } });
  transcript.from(2).result("a", "ok").from(3).user("First").say("One").from(3).user("Second");
  expect(turns(transcript, sandbox)).toEqual(["Start", "First", "One", "Second"]);
});

test("records with no parents at all are read in file order", ({ sandbox }) => {
  const transcript = new Transcript().user("One").from(null).say("Reply").from(null).user("Two");
  expect(turns(transcript, sandbox)).toEqual(["One", "Reply", "Two"]);
});

test("replayed records count once", ({ sandbox }) => {
  const transcript = opening().run("t", "test");
  transcript.lines.push(...transcript.lines);
  expect(turns(transcript.user("Next"), sandbox)).toEqual(["Start", "Started", "test", "Next"]);
});

test("the id table keeps every id as it grows", () => {
  const table = new IdTable();
  const ids = Array.from({ length: 20_000 }, (_, index) => `id-${index}`);
  expect(ids.every((id, index) => table.add(id, index))).toBe(true);
  expect(ids.every((id, index) => !table.add(id, 0) && table.get(id) === index)).toBe(true);
  expect(table.get("id-20000")).toBeUndefined();
});

const pin = (leafUuid, more = {}) => ({ type: "last-prompt", leafUuid, explicit: true, ...more });
const wrongTurn = () => opening().system("turn_duration").user("Wrong").say("Did");

test("a rewind that no prompt follows counts where a mark or a later command shows it", ({ sandbox }) => {
  const exit = "<command-name>/exit</command-name>";
  for (const transcript of [wrongTurn().raw(pin("r-3", { rewound: true })), wrongTurn().from(3).user(exit)]) {
    expect(turns(transcript, sandbox)).toEqual(["Start", "Started"]);
    expect(transcript.gist(sandbox, "note")).toEqual([expect.stringContaining("rewound")]);
  }
  expect(turns(wrongTurn().raw(pin(null, { rewound: true })), sandbox)).toEqual([]);
});

test("a mark that lags, is withdrawn or is overtaken takes no turn back", ({ sandbox }) => {
  const marks = [
    pin("r-3", { explicit: undefined }),
    pin("00000000-0000-0000-0000-000000000000"),
    pin(null),
    pin("r-5"),
  ];
  for (const transcript of [
    ...marks.map((mark) => wrongTurn().raw(mark)),
    wrongTurn().user("<command-name>/exit</command-name>"),
    opening().user("Wrong").raw(pin("r-2")).say("Did"),
  ]) {
    expect(turns(transcript, sandbox)).toEqual(["Start", "Started", "Wrong", "Did"]);
  }
});
