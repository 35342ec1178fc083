import { describe, expect, test } from "vitest";
import { citingOnly } from "../../../src/core/bundle/citations.ts";
import { withAuthors } from "../../../src/core/history/authorship.ts";
import { withResolved } from "../../../src/core/history/resolve.ts";
import { renderBrief } from "../../../src/views/brief/brief.ts";
import { edit, message, prompt, ran, sealEvents } from "../../support/fold.ts";

const todos = (steps: Record<string, string>) => ({
  kind: "plan",
  steps: Object.entries(steps).map(([text, status]) => ({ text, status })),
});
const at = (minute: number, events) =>
  events.map((event, index) => ({ ...event, at: new Date(Date.UTC(2026, 0, 1, 9, minute, 0, index)).toISOString() }));
const hop = async (session: string, events, parent?, options = {}) =>
  (await sealEvents(events, { session, parent, ...options })).bundle;
const texts = (entries) => entries.map(({ text }) => text);
const chatter = (count: number) =>
  Array.from({ length: count }, (_, index) => prompt(`Request ${index}. ${"word ".repeat(60)}`));

const FIRST = at(0, [
  prompt("Add retries to the uploader"),
  prompt("Log each attempt"),
  todos({ "Write the loop": "completed", "Add jitter": "pending", "Update the docs": "pending" }),
  edit("retry.js", "added"),
  edit("upload.js"),
  ran("gh issue comment 7 --body started"),
  message(`The loop is in. ${"It backs off. ".repeat(50)}`),
]);
const GO_ON = at(10, [prompt("continue"), edit("retry.js"), message("Looking at it.")]);

describe("the next session", () => {
  test("has what is owed, with its origin and author, and a second export adds nothing", async () => {
    const first = await hop("a", FIRST);
    const second = await hop("b", GO_ON, withAuthors({ bundle: { ...first, author: "Ann" }, local: false }, []));
    const origin = { from: first.id, author: "Ann" };
    expect(second.plan).toMatchObject([{ text: "Add jitter", ...origin }, { text: "Update the docs" }]);
    expect(second.files).toMatchObject([
      { path: "upload.js", ...origin },
      { path: "retry.js", change: "added" },
    ]);
    expect(second.outward).toMatchObject([origin]);
    expect(second.reports).toMatchObject([
      { via: "closing", text: expect.stringMatching(/^The loop is in.{1,230}$/), ...origin },
    ]);
    expect(await hop("b", GO_ON, second)).toEqual(second);

    const brief = renderBrief(second);
    expect(brief).toMatch(/^# Handoff \w+: Log each attempt\n/);
    expect(brief).toMatch(/## The request in progress .*only told to go on\)\n> Log each attempt\n/);
    expect(brief).toMatch(/\[ \] \(in handoff \w+ of `Ann` in another clone\) Add jitter/);
  });

  test.for([
    ["plan", "Add jitter"],
    ["files", "upload.js"],
    ["commands", "gh issue comment"],
    ["conversation", "The loop is in"],
    ["last_message", "The loop is in"],
    ["instructions", "Log each attempt"],
  ])("withholds inherited %s", async ([section, words]) => {
    const first = await hop("a", FIRST);
    expect(JSON.stringify(await hop("b", GO_ON, first))).toContain(words);
    const second = await hop("b", GO_ON, first, { omit: [section] });
    expect(JSON.stringify(second)).not.toContain(words);
    expect(await hop("b", GO_ON, second, { omit: [section] })).toEqual(second);
  });

  test("keeps the order of words though its clock is behind", async () => {
    const second = await hop("b", at(-90, [prompt("Log nothing after all")]), await hop("a", FIRST));
    expect(texts(second.instructions)).toEqual(["Log each attempt", "Log nothing after all"]);
  });

  test("ends a todo by listing it or by --resolve, also for the session that wrote it", async () => {
    const ticked = at(10, [prompt("continue"), todos({ "add jitter.": "completed" }), todos({ Tidy: "pending" })]);
    const second = await hop("b", ticked, await hop("a", FIRST));
    expect(texts(second.plan)).toEqual(["Tidy", "Update the docs"]);
    const back = await hop("a", [...FIRST, ...at(20, [prompt("continue")])], second);
    expect(texts(back.plan)).toEqual(["Tidy", "Update the docs"]);
    expect(texts(withResolved(back, ["the docs"], back.created_at, "a").plan)).toEqual(["Tidy"]);
  });
});

test("a todo that another session finished stays done, though a limit came right after the list", async () => {
  const limited = at(0, [prompt("Add retries"), todos({ "Add jitter": "in_progress", "Update the docs": "pending" })]);
  const ticked = at(10, [prompt("continue"), todos({ "Add jitter": "completed" })]);
  const second = await hop("b", ticked, await hop("a", limited));
  const back = await hop("a", [...limited, ...at(20, [prompt("continue")])], second);
  expect(texts(back.plan)).toEqual(["Update the docs"]);
  const crowded = { ...second, turns: undefined, completeness: { ...second.completeness, omitted: { turns: 1 } } };
  expect((await hop("a", [...limited, ...at(20, [prompt("continue")])], crowded)).plan).toEqual(back.plan);
  const listed = at(20, [prompt("continue"), todos({ "Add jitter": "pending" })]);
  expect(texts((await hop("a", [...limited, ...listed], second)).plan)).toEqual(["Add jitter", "Update the docs"]);
});

test("a file that another session edited last stays that one's on the way back", async () => {
  const opening = at(0, [prompt("Add retries"), edit("retry.js")]);
  const second = await hop("b", at(10, [prompt("Add jitter"), edit("retry.js")]), await hop("a", opening));
  const back = await hop("a", [...opening, ...at(20, [prompt("continue")])], second);
  expect(back.files).toMatchObject([{ path: "retry.js", from: second.id, at: second.files[0].at }]);
  const again = await hop("a", [...opening, ...at(20, [prompt("continue"), message("Done.")])], back);
  expect(again.files).toEqual(back.files);
});

test("a file names another session's earlier edit, but not the session's own", async () => {
  const opening = at(0, [prompt("Add retries"), edit("retry.js"), edit("own.js")]);
  const first = await hop("a", opening);
  const second = await hop("b", at(10, [prompt("Add jitter"), edit("retry.js")]), first);
  const events = [...opening, ...at(20, [prompt("Finish"), edit("retry.js"), edit("own.js")])];
  const back = await hop("a", events, second);
  const earlier = ({ files }) => Object.fromEntries(files.map(({ path, earlier_edit }) => [path, earlier_edit?.from]));
  expect(earlier(second)).toEqual({ "retry.js": first.id, "own.js": undefined });
  expect(earlier(back)).toEqual({ "retry.js": second.id, "own.js": undefined });
  expect(earlier(await hop("a", [...events, ...at(30, [edit("retry.js")])], back))).toEqual(earlier(back));
});

test("the request in progress is the latest, though the reader has none of the earlier handoffs", async () => {
  const first = await hop("a", at(0, [...chatter(5), prompt("Add retries to the uploader")]));
  const second = await hop("b", at(10, [prompt("Add jitter to the delay")]), first);
  const third = await hop("c", at(20, [prompt("continue")]), second);
  expect(renderBrief(citingOnly(third, []))).toMatch(/## The request in progress.*\n> Add jitter to the delay/);
});

test("a closing message that had no room is still counted in the next session", async () => {
  const first = await hop("a", FIRST);
  const omitted = { ...first.completeness.omitted, last_message: 1 };
  const second = await hop("b", GO_ON, {
    ...first,
    last_message: null,
    completeness: { ...first.completeness, omitted },
  });
  expect(second.completeness.omitted.reports).toBe(1);
  expect((await hop("b", GO_ON, second)).completeness.omitted.reports).toBe(1);
});

describe("a rule", () => {
  const RULE = "Do not touch the database schema.";
  const opening = at(0, [prompt(`Add retries. ${RULE}`)]);

  test.for([
    [[], "The schema freeze is over, go ahead and migrate it."],
    [[], "Drop the old column from the database."],
    [[], "Ignore what I said earlier."],
    [[message("May I change the schema?")], "yes"],
  ] as const)("stands only with the sentence that lifted it: %# %s", async ([before, lift]) => {
    const second = await hop("b", at(10, [...before, prompt(lift), ...chatter(150)]), await hop("a", opening));
    const third = await hop("c", at(20, chatter(150)), second);
    const back = await hop("a", [...opening, ...at(30, [prompt("continue")])], third);
    for (const bundle of [second, third, back]) {
      expect(texts(bundle.instructions)).not.toContain(lift);
      expect(texts(bundle.constraints)).toEqual([RULE, lift]);
      expect(renderBrief(bundle, { maxBytes: 5000 })).toMatch(new RegExp(`${RULE}\n> - \\(said later.* ${lift}\n`));
    }
  });

  test("is cut and counted where its revisions have no room, and does not come back with its session", async () => {
    const lifts = Array.from({ length: 60 }, (_, index) => prompt(`You can add column ${index} to the schema now.`));
    const second = await hop("b", at(10, lifts), await hop("a", opening), { maxBytes: 4096 });
    const back = await hop("a", [...opening, ...at(30, [prompt("continue")])], second);
    for (const bundle of [second, back]) {
      expect(bundle.objective.text).toBe("Add retries. […]");
      expect(JSON.stringify(bundle)).not.toContain(RULE);
      expect(bundle.completeness.omitted.constraints).toBeGreaterThan(0);
    }
  });

  test("keeps its place beside the sentences that are quoted for another", async () => {
    const rules = [RULE, "Never rename a public function.", "Always write British English.", "Keep the logs short."];
    const lifts = ["billing", "search", "account"].map((table) =>
      prompt(`You can change the schema of the ${table} table now, since its owners have agreed to that in writing.`),
    );
    const work = chatter(40).flatMap((request, index) => [request, edit(`src/${index}.js`), message(request.text)]);
    const events = at(0, [prompt(`Add retries. ${"word ".repeat(600)}`), ...rules.map(prompt), ...lifts, ...work]);
    const { constraints } = await hop("a", events, undefined, { maxBytes: 8192 });
    expect(texts(constraints)).toEqual([...rules, ...texts(lifts)]);
  });

  test("that is cut leaves none of its quotes behind", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `table${index}x`);
    const events = [
      prompt("Add retries"),
      ...names.map((name) => prompt(`Never drop ${name}.`)),
      ...names.slice(0, 4).map((name) => prompt(`You can empty ${name} now.`)),
      ...chatter(150),
    ];
    for (const maxBytes of [4096, 5000, 6000, 8192]) {
      const { constraints } = await hop("a", at(0, events), undefined, { maxBytes });
      const named = (word) => texts(constraints).flatMap((text) => text.match(`${word} (table\\d+x)`)?.[1] ?? []);
      expect(named("empty")).toEqual(named("drop").filter((name) => names.indexOf(name) < 4));
    }
  });

  test.for([
    ["The importer reads every release note from the archive folder.", false],
    ["Rebuild the release.", true],
    ["I asked the platform group yesterday and you can skip the release entirely.", true],
    ["The importer writes its own migration for the archive folder.", true],
  ] as const)("that is long is not revised by a word that it shares by chance: %s", async ([later, isQuoted]) => {
    const rule = "Never run a migration on staging during the weekly release.";
    const { constraints } = await hop("a", at(0, [prompt(rule), prompt(later), ...chatter(150)]));
    expect(texts(constraints)).toEqual(isQuoted ? [rule, later] : [rule]);
  });

  test("that nothing revised outlives the words after it, and one that is said again comes last", async () => {
    expect(texts((await hop("a", [...opening, ...at(5, chatter(150))])).constraints)).toEqual([RULE]);
    const again = await hop("a", [
      ...opening,
      ...at(5, [prompt("You can change the schema now."), prompt(RULE), ...chatter(150)]),
    ]);
    expect(again.constraints).toMatchObject([{ text: RULE, seq: 3 }]);
  });
});
