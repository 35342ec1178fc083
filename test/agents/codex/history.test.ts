import fs from "node:fs";
import { basename } from "node:path";
import { describe, expect } from "vitest";
import { MIB } from "../../../src/base/limits.ts";
import {
  agent,
  call,
  changed,
  completed,
  event,
  eventsOf,
  idOf,
  item,
  meta,
  ofKind,
  output,
  ran,
  readSession,
  started,
  textsOf,
  timeOf,
  turn,
  user,
  writeRollout,
} from "../../support/codex.ts";
import { test } from "../../support/sandbox.ts";

const basedOn = (id, end) => ({ history_base: { thread_id: id, end_ordinal_exclusive: end } });
const writeFork = (sandbox, ids, base, end, prompts, fields = {}) =>
  writeRollout(sandbox, ids, [meta(ids.split("_")[0], { ...basedOn(base, end), ...fields }), ...prompts.map(user)], {
    firstOrdinal: end,
  });

describe("forks and reverts", () => {
  test("a chain runs through archives and reverts, and refs name each file", async ({ sandbox }) => {
    writeRollout(sandbox, idOf(1), [meta(idOf(1)), user("A"), user("dropped")], { folder: "archived_sessions" });
    writeFork(sandbox, idOf(2), idOf(1), 2, ["B", "dropped"]);
    writeFork(sandbox, `${idOf(2)}_${idOf(3)}`, idOf(2), 4, ["C", "dropped"]);
    writeFork(sandbox, `${idOf(2)}_${idOf(4)}`, idOf(3), 6, ["D"]);

    const events = await readSession(sandbox, idOf(2));

    expect(ofKind(events, "prompt").map(({ text, ref }) => `${text} ${ref}`)).toEqual([
      "A 0:2",
      "B 1:2",
      "C 2:2",
      "D 3:2",
    ]);
    expect(ofKind(events, "part")).toHaveLength(4);
  });

  test("a fork reads the same after its base has grown", async ({ sandbox }) => {
    const base = writeRollout(sandbox, idOf(1), [meta(idOf(1)), user("A")]);
    const history_base = { thread_id: idOf(1), end_ordinal_exclusive: 2, end_byte_offset: fs.statSync(base).size };
    writeFork(sandbox, idOf(2), idOf(1), 2, ["B"], { history_base });
    const before = await readSession(sandbox, idOf(2));

    writeRollout(sandbox, idOf(1), [meta(idOf(1)), user("A"), user("later")]);

    expect(await readSession(sandbox, idOf(2))).toEqual(before);
  });

  test.for([
    ["a missing base", idOf(9), /not in Codex's history/],
    ["a path as base", "../../../../../outside", /not in Codex's history/],
    ["a link out of the store", idOf(5), /not in Codex's history/],
    ["itself as base", idOf(2), /back to itself/],
    ["another project's session", idOf(1), /another project/],
  ])("%s becomes a note", async ([, base, note], { sandbox }) => {
    const other = writeRollout(sandbox, idOf(1), [meta(idOf(1), { cwd: "/work/other" }), user("private")]);
    const outside = writeRollout(sandbox, idOf(5), [meta(idOf(5)), user("private")], { folder: "../outside" });
    fs.symlinkSync(outside, other.replace(idOf(1), idOf(5)));
    writeFork(sandbox, idOf(2), base, 2, ["B"]);

    const events = await readSession(sandbox, idOf(2));

    expect([textsOf(events, "prompt"), textsOf(events, "note")]).toEqual([["B"], [expect.stringMatching(note)]]);
  });

  test("a fork into another worktree keeps its base", async ({ sandbox }) => {
    const git = { repository_url: "https://example.com/shop.git" };
    writeRollout(sandbox, idOf(1), [meta(idOf(1), { git }), user("A")]);
    writeFork(sandbox, idOf(2), idOf(1), 2, ["B"], { git, cwd: "/trees/shop" });
    expect(textsOf(await readSession(sandbox, idOf(2)), "prompt")).toEqual(["A", "B"]);
  });
});

describe("rollbacks", () => {
  const back = (turns) => event("thread_rolled_back", { num_turns: turns });

  test.for([
    [
      ["A", "B", "C", 1, "D", 2, "E"],
      ["A", "E"],
    ],
    [["A", "B", 1, 1, "C"], ["C"]],
    [["A", 9, "B", 0], ["B"]],
  ])("%j leaves %j", async ([steps, prompts], { sandbox }) => {
    const records = steps.flatMap((step) => (typeof step === "number" ? back(step) : turn(step)));
    expect(textsOf(await eventsOf(sandbox, records), "prompt")).toEqual(prompts);
  });

  test("a turn goes whole, with its stop and what was typed during it", async ({ sandbox }) => {
    const events = await eventsOf(sandbox, [
      ...turn("A"),
      started(),
      user("B"),
      user("C"),
      event("turn_aborted"),
      back(1),
    ]);
    expect([textsOf(events, "prompt"), ofKind(events, "stop").at(-1).reason]).toEqual([["A"], "completed"]);
  });

  test("is seen where it straddles two reads", async ({ sandbox }) => {
    const records = (padding) => [user("A"), user("B"), agent("x".repeat(padding)), back(1)];
    const offset = fs
      .readFileSync(writeRollout(sandbox, idOf(1), [meta(idOf(1)), ...records(0)]))
      .indexOf("rolled_back");
    expect(textsOf(await eventsOf(sandbox, records(MIB - offset)), "prompt")).toEqual(["A"]);
  });
});

describe("subagents", () => {
  const at = (second, record) => ({ ...record, timestamp: timeOf(second) });
  const spawn = (number) => item("SubAgentActivity", { kind: "started", agent_thread_id: idOf(number) });
  const childOf = (parent, fields = {}) => ({
    source: { subagent: { thread_spawn: { parent_thread_id: idOf(parent) } } },
    ...fields,
  });
  const workOf = (events) =>
    events.flatMap(({ kind, command, path }) => (kind === "edit" ? basename(path) : (command ?? [])));

  test("their work falls into place by time, and their words stay out", async ({ sandbox }) => {
    writeRollout(sandbox, idOf(2), [
      meta(idOf(2), childOf(1)),
      ...[at(10, user("task")), at(11, ran("child test", 0)), at(12, spawn(3)), at(13, spawn(1))],
      ...[at(50, changed("late.js")), at(51, agent("report")), at(52, event("turn_aborted"))],
    ]);
    writeRollout(sandbox, idOf(3), [meta(idOf(3), childOf(2)), at(25, changed("grandchild.js"))]);

    const events = await eventsOf(sandbox, [
      ...[started(), user("Go."), spawn(2), at(20, changed("parent.js")), at(30, ran("parent test", 0))],
      ...[at(31, agent("Done.")), at(32, completed())],
    ]);

    expect(workOf(events)).toEqual(["child test", "parent.js", "grandchild.js", "parent test", "late.js"]);
    expect([textsOf(events, "prompt"), textsOf(events, "message")]).toEqual([["Go."], ["Done."]]);
    expect(events.at(-1)).toMatchObject({ kind: "stop", reason: "completed" });
  });

  test("an old one is found by its spawn, and its copy of the parent is skipped", async ({ sandbox }) => {
    writeRollout(sandbox, idOf(5), [
      meta(idOf(5), childOf(1, { forked_from_id: idOf(1) })),
      ...[meta(idOf(1)), started({ turn_id: idOf(2) }), ran("copied", 0)],
      ...[started({ turn_id: idOf(6) }), ran("own", 0)],
    ]);
    const events = await eventsOf(sandbox, [call("c", "spawn_agent", {}), output("c", `{"agent_id":"${idOf(5)}"}`)]);
    expect(workOf(events)).toEqual(["own"]);
  });

  test.for([
    ["missing", undefined],
    ["another session", {}],
    ["another session's subagent", childOf(8)],
  ])("one that is %s becomes a note", async ([, fields], { sandbox }) => {
    if (fields) writeRollout(sandbox, idOf(2), [meta(idOf(2), fields), ran("private", 0)]);
    const events = await eventsOf(sandbox, [spawn(2)]);
    expect([workOf(events), textsOf(events, "note")]).toEqual([[], [expect.stringContaining("subagent is missing")]]);
  });
});
