import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agent } from "../../../src/agents/aider/agent.ts";
import { Fold } from "../../../src/core/history/fold.ts";
import { scanStores } from "../../../src/features/sessions/scan.ts";
import { test } from "../../support/sandbox.ts";
import { eventsIn, listed, story } from "../../support/session-logs.ts";

const FILE = ".aider.chat.history.md";
const started = (time = "09:00:00") => `\n# aider chat started at 2020-12-25 ${time}\n\n`;
const user = (...lines) => `\n${lines.map((line) => `#### ${line}  \n`).join("")}`;
const client = (...lines) => lines.map((line) => `> ${line}  \n`).join("");
const model = (text) => `\n${text}\n\n${client("Tokens: 9 sent, 9 received.")}`;
const plant = (sandbox, ...pieces) => fs.writeFileSync(join(sandbox.root, FILE), pieces.join(""));

test("each start is a session, whose id and digest outlast later ones", async ({ sandbox }) => {
  plant(sandbox, started(), user("First"), model("One"));
  const [first] = (await listed(sandbox, agent)).sessions;
  const events = await eventsIn(sandbox, agent, first);
  fs.appendFileSync(first.path, [started("10:00:00"), user("/help"), started("11:00:00"), user("Second")].join(""));
  const { sessions } = await listed(sandbox, agent);
  expect(sessions).toMatchObject([{ id: first.id, title: "First" }, { title: "Second" }]);
  expect(await eventsIn(sandbox, agent, sessions[0])).toEqual(events);
});

test("the user's lines are told from the model's headings, from commands and from repeats", async ({ sandbox }) => {
  plant(
    sandbox,
    started(),
    "> aider --message Fix it\n\nwith care --yes  \n",
    user("Fix it", "", "with care"),
    model("#### Plan\n> Applied edit to quoted.js"),
    user("/model other"),
    user("/ask Why?"),
    user("Why?"),
    model("Because."),
    user("Why?"),
    user("!make"),
    user("/git status"),
  );
  expect(await story(sandbox, agent)).toEqual([
    "user: Fix it\n\nwith care",
    "agent: #### Plan\n> Applied edit to quoted.js",
    "user: Why?",
    "agent: Because.",
    "user: Why?",
    ...["! make", "exit null", "! git status", "exit null"],
  ]);
});

test("reasoning and the text of edits are no part of a reply", async ({ sandbox }) => {
  const tag = "thinking-content-0a1b";
  plant(
    sandbox,
    started(),
    user("Go"),
    `\n<${tag}>\n\nHm.\n> Running away  \nStill thinking\n`,
    user("Again"),
    model(`<${tag}>\nHm.\n</${tag}>\n\nDone.\n\na.js\n\`\`\`\nwhole file\n\`\`\`\n\nTry\n\`\`\`sh\nmake\n\`\`\``),
    client("a.js", "Create new file? (Y)es/(N)o [Yes]: y", "Applied edit to a.js", "Running make"),
  );
  expect(await story(sandbox, agent)).toEqual([
    ...["user: Go", "user: Again", "added a.js", "$ make", "exit null"],
    ...["agent: Done.\n\nTry\n```sh\nmake\n```", "stop: completed"],
  ]);
});

test("a copy reads the same in UTF-16 with CRLF, and names the cause if its line ends were trimmed", async ({
  sandbox,
}) => {
  const [reader, path] = [await agent.reader(), join(sandbox.root, "copy.txt")];
  const text = started() + user("Go") + model("Done.");
  const read = async (...content) => {
    fs.writeFileSync(path, ...content);
    return eventsIn(sandbox, agent, await reader.openFile(sandbox.context(), path));
  };
  expect(await read(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le")).toEqual(await read(text));
  await expect(read(text.replace(/ +$/gm, ""))).rejects.toThrow(/two spaces/);
});

test("the history is found from a subfolder and in any worktree, but not once git tracks it", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  repo.write(FILE, started() + user("Go"));
  const found = { sessions: [{ provider: "aider", cwd: repo.dir }], problems: [] };
  expect(await scanStores(sandbox.context(join(repo.dir, "src")), {})).toMatchObject(found);
  expect(await scanStores(sandbox.context(), { roots: [sandbox.home, repo.dir] })).toMatchObject(found);
  await repo.git("add", FILE);
  expect(await scanStores(sandbox.context(repo.dir), {})).toMatchObject({
    sessions: [],
    problems: [{ code: "not-authorized", message: expect.stringContaining("--file") }],
  });
  const named = await (await agent.reader()).openFile(sandbox.context(), join(repo.dir, FILE));
  expect(named).toMatchObject({ cwd: repo.dir, title: "Go" });
});

test("a turn ends with its reply, not with the edits in it or with files added for the next", async ({ sandbox }) => {
  const edit = "a.js\n```js\n<<<<<<< SEARCH\n=======\nx\n>>>>>>> REPLACE\n```";
  const applied = client("Applied edit to a.js");
  const retry = client("Attempt to fix test errors? (Y)es/(N)o [Yes]: y");
  const folded = async (...pieces) => {
    plant(sandbox, started(), client("Added a.js to the chat."), user("Go"), ...pieces);
    const fold = new Fold({ cwd: sandbox.root, maxBytes: 65_536, testCommands: [] });
    for (const event of await eventsIn(sandbox, agent, (await listed(sandbox, agent)).sessions[0])) fold.add(event);
    return fold.finish();
  };
  expect(
    await folded(model(`Done.\n\n${edit}`), applied, user("/add b.js"), client("Added b.js to the chat")),
  ).toMatchObject({
    turns: [{ unfinished: undefined }],
    reads: [{ path: expect.stringMatching(/a\.js$/) }],
  });
  expect(await folded(model(edit), applied, retry)).toMatchObject({
    loose_ends: [],
    facts: { stop: { reason: "unknown" } },
  });
  const gaveUp = client("Only 3 reflections allowed, stopping.");
  expect((await folded(model(edit), applied, retry, gaveUp)).facts.stop.reason).toBe("completed");
  expect((await folded("\n<thinking-content-0a>\nHm.\n")).loose_ends).toEqual(["unanswered-request"]);
});
