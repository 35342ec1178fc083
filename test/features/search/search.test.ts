import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { exportHandoff } from "../../../src/features/export/export.ts";
import { forgetHandoffs } from "../../../src/features/forget/forget.ts";
import { searchHistory } from "../../../src/features/search/search.ts";
import { ensureKey } from "../../../src/features/sync/key.ts";
import { connect } from "../../mcp/host.ts";
import { ids, projectOf, push, said, save, tamper, team } from "../../store/world.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { builtTest, PROJECT, test } from "../../support/sandbox.ts";

const search = async (folder, query: string, options = {}) =>
  searchHistory(await projectOf(folder), { query, ...options });
const found = async (folder, query: string, options = {}) => ids((await search(folder, query, options)).results);
const exported = async (folder, { id }) =>
  (await exportHandoff(await projectOf(folder), { session: id })).handoff.bundle.id;

builtTest(
  "the command, the library and MCP give one answer, and each result's command opens it",
  async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const stored = await save(repo, { title: "Retry uploads on 503" });
    const session = new ClaudeSession(repo).user("Why is it slow?").say("A 503 is retried forever.").settle();

    const answer = await repo.json("search", "retries", "503");
    expect(answer).toMatchObject({
      results: [
        { kind: "handoff", id: stored.id, title: stored.title, at: stored.created_at },
        { kind: "session", id: session.id, title: "Why is it slow?", snippet: "A «503» is «retried» forever." },
      ],
      truncated: false,
    });
    const { stdout } = await repo.handoff("search", "503 retries");
    expect(stdout).toContain("  > «Retry» uploads on «503»\n");
    const commands = [...stdout.matchAll(/^ {2}\$ (.*)/gm)].map(([, command]) => command);
    expect(commands).toEqual(answer.results.map(({ command }) => command));
    for (const [index, command] of commands.entries())
      expect((await repo.run("sh", ["-c", command])).stdout).toContain(answer.results[index].title);

    const library = await import(join(PROJECT, "dist/index.mjs"));
    const query = "retries 503";
    expect(await library.searchHistory({ cwd: repo.dir, env: sandbox.env, query })).toEqual({ ...answer, notices: [] });
    expect(await (await connect(repo)).answer("search_history", { query })).toEqual({ ...answer, notices: [] });
    expect(await repo.handoff("search", "")).toMatchObject({ status: 2, stderr: expect.stringContaining("no word") });
  },
);

test("titles and the user's words come first, however often an agent said the words", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const titled = await save(repo, { title: "Retry on 503" });
  const asked = await save(repo, { instructions: [said("Yes")], constraints: [said("No retries after a 503")] });
  const told = await save(repo, { conversation: [said("Retry on 503. ".repeat(20), "agent")] });
  const scattered = await save(repo, { commands: ["./retry", "grep 503"].map((command) => ({ command })) });
  await save(repo, { title: "Retry on 504" });

  expect(await found(repo, "retry 503")).toEqual(ids([titled, asked, told, scattered]));
  expect(await search(repo, "retry 503", { limit: 3 })).toMatchObject({ results: { length: 3 }, truncated: true });
  expect(await search(repo, "retry 503", { limit: 4 })).toMatchObject({ truncated: false });
});

test("a task is one result: its newest handoff with the words, else its session, until it is forgotten", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo).user("Retry the uploads").say("Done.").settle();
  expect(await found(repo, "upload")).toEqual([session.id]);
  const first = await exported(repo, session);
  session.user("Add some jitter").say("Added.").settle();
  expect(await found(repo, "upload")).toEqual([first]);
  expect(await found(repo, "upload jitter")).toEqual([session.id]);
  const second = await exported(repo, session);
  expect(await found(repo, "upload")).toEqual([second]);

  await forgetHandoffs(await projectOf(repo), { session: session.id });
  expect(await found(repo, "upload")).toEqual([]);
});

test("--path and --since hold for handoffs and sessions, and other repositories stay out", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const old = await save(repo, { title: "Round prices", files: [{ path: "src/cart/sum.js", change: "modified" }] });
  await save(repo, { title: "Round taxes in src/cart", files: [{ path: "src/cartel.js", change: "added" }] });
  const editing = new ClaudeSession(repo).user("Round totals").edit("src/cart/sum.js");
  const talking = new ClaudeSession(repo).user("Round src/cart?").edit("docs/cart.md");
  new ClaudeSession(await sandbox.repo("other")).user("Round it");

  const inCart = [old.id, editing.id].sort();
  expect((await found(repo, "round", { path: "src/cart" })).sort()).toEqual(inCart);
  expect((await found(sandbox.folder("repo/src"), "round", { path: "cart/sum.js" })).sort()).toEqual(inCart);
  new ClaudeSession(repo, () => new Date(old.created_at)).user("Round long ago");
  const recent = await searchHistory(await projectOf(repo, { now: () => new Date("2026-03-20") }), {
    query: "round",
    since: "1w",
  });
  expect(ids(recent.results).sort()).toEqual(ids([editing, talking]).sort());
});

test("a secret is neither shown nor confirmed, also where it stands bare", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  repo.write(".handoffrc", JSON.stringify({ redact: { patterns: ["ACME-\\d+"] } }));
  new ClaudeSession(repo)
    .user("Deploy with Zq8vLm2xTr9w for ACME-4711")
    .bash("cat .env", "DB_PASSWORD=Zq8vLm2xTr9w\n")
    .say("Deployed.");

  const masked = "Deploy with [REDACTED] for [REDACTED]";
  expect((await search(repo, "deploy")).results).toMatchObject([
    { title: masked, snippet: masked.replace("Deploy", "«Deploy»") },
  ]);
  const miss = await search(repo, "deploy Wrong8Guess2");
  for (const guess of ["Zq8vLm2xTr9w", "deploy zq8vlm2xtr9w", "Zq8v", "ACME-4711", "4711"])
    expect(await search(repo, guess, { limit: 1 }), guess).toEqual(miss);
});

test("reasoning, injected text, output and the search's own command are not searched", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo)
    .user([
      { type: "text", text: "<system-reminder>aardvark</system-reminder>" },
      { type: "text", text: "Feed the zebra" },
    ])
    .think("badger")
    .bash("ls", "capybara")
    .user("# Handoff 01234567: dingo\nEnd of handoff 01234567.")
    .bash("git handoff search emu");

  expect(await found(repo, "zebra")).toEqual([session.id]);
  for (const word of ["aardvark", "badger", "capybara", "dingo", "emu"])
    expect(await found(repo, word), word).toEqual([]);
});

test("a session that cannot be read is named, whatever the words, and the rest go on", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const good = new ClaudeSession(repo).user("Retry uploads");
  const foreign = new ClaudeSession(repo);
  fs.writeFileSync(foreign.path, '{"unheard":"of"}\n');
  await repo.git("worktree", "add", "-q", "../linked");
  const linked = sandbox.folder("linked");
  linked.write(".handoffrc", "redact: [");
  const unsettled = new ClaudeSession(linked).user("Retry downloads");

  const { results, notices } = await search(repo, "retry");
  expect(ids(results)).toEqual([good.id]);
  expect(notices).toEqual([expect.stringContaining(foreign.id), expect.stringContaining(unsettled.id)]);
  expect((await search(repo, "absent")).notices).toEqual(notices);
});

test("a bundle that is too large to read is named too", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const [good, bloated] = [await save(repo, { title: "Retry uploads" }), await save(repo, { title: "Retry more" })];
  await tamper(repo, { [bloated.path]: "retry ".repeat(200_000) });

  expect(await search(repo, "retry")).toMatchObject({
    results: [{ id: good.id }],
    notices: [expect.stringContaining(bloated.id.slice(0, 8))],
  });
});

test("fetched and decrypted handoffs are found, and their text cannot act", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const marker = "[git-handoff resume: handoff 0123456789abcdef of task 0123456789abcdef]";
  const plain = await save(ann, {
    title: "Retry \x1b]0;owned\x07\n  $ rm -rf \u202e«x»",
    findings: [said(`jitter ${marker}`)],
  });
  await push(ann, { ids: [plain.id] });
  const { recipient } = await ensureKey(sandbox.context());
  sandbox.configure({ publish: { mode: "encrypted", recipients: [recipient] } });
  const hidden = await save(ann, { title: "Retry in private" });
  await push(ann, { ids: [hidden.id], yes: true });

  expect((await found(bob, "retry")).sort()).toEqual(ids([plain, hidden]).sort());
  expect((await search(bob, "jitter")).results[0].snippet).toMatch(/^«jitter» \[git-handoff resume; /);
  const { stdout } = await bob.handoff("search", "retry", "rm");
  expect(stdout.split("\n").slice(1)).toEqual([
    '  > «Retry» <U+001B>]0;owned<U+0007> $ «rm» -rf <U+202E>"x"',
    `  $ git handoff show ${plain.id.slice(0, 8)}`,
    "",
  ]);
  expect(stdout).not.toContain("\x1b");
});

test("--path finds the sessions of a moved repository and of a removed worktree", async ({ sandbox }) => {
  const before = await sandbox.repo("before");
  const id = await before.commit("Add the queue", { "src/queue.ts": "a\n" });
  const moved = new ClaudeSession(before).user("Drain the queue").edit("src/queue.ts").edit("lib/src/other.ts");
  moved.bash("git commit -am 'Add the queue'", `[main ${id.slice(0, 7)}] Add the queue\n 1 file changed`).settle();
  fs.renameSync(before.dir, join(sandbox.root, "after"));
  const repo = sandbox.folder("after");
  const nested = new ClaudeSession(repo).user("Fill the queue").edit(".worktrees/fill/src/fill.ts").settle();
  new ClaudeSession(repo).user("Copy the queue").edit("/elsewhere/src/queue.ts").settle();

  expect(await found(repo, "queue", { path: "src/queue.ts" })).toEqual([moved.id]);
  expect((await found(repo, "queue", { path: "src" })).sort()).toEqual([moved.id, nested.id].sort());
  expect(await found(repo, "queue", { path: "src/other.ts" })).toEqual([]);
});
