import fs from "node:fs";
import { expect } from "vitest";
import { formatMarker } from "../../../src/core/bundle/resume-marker.ts";
import { renderRanges } from "../../../src/features/why/report.ts";
import { explainLines, pushHandoffs } from "../../../src/index.ts";
import { beganAfter } from "../../../src/store/search.ts";
import { linkCommits } from "../../../src/store/write.ts";
import { push, storeOf } from "../../store/world.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { builtTest, test } from "../../support/sandbox.ts";
import { outline, world } from "./world.ts";

const PASSED = "# tests 2\n# pass 2\n# fail 0\n";

builtTest(
  "each commit leads to its own request, and a handoff that is only near one is not its cause",
  async ({ sandbox }) => {
    const { repo, session, turn, commit, append, save, why, git } = await world(sandbox);
    const agent = session();
    turn(agent, "Retry twice");
    turn(agent, "Tidy the other file", "other.ts");
    const first = await commit("Retry");
    const id = await save(agent);
    turn(agent, "Back off");
    await commit("Back off");
    await save(agent);
    append("retry.ts", "by hand");
    await commit("By hand");
    await save(agent);
    await git("mv", "retry.ts", 'a "b":1.ts');
    await commit("Rename");

    const ranges = await why('a "b":1.ts');
    expect(outline(ranges)).toEqual([[1], [4, "Retry twice, commit, only"], [5, "Back off, commit, only"], [6]]);
    expect(ranges[1]).toMatchObject({ end: 4, commit: first, path: "retry.ts", check: { state: "none" }, note: null });
    expect(ranges[1].handoffs).toMatchObject([{ id, closing_message: "Done: Retry twice", author: null }]);
    expect(ranges[3].note).toMatch(
      /^No handoff was found that records an edit.* was made on the commit, but shows none/,
    );

    repo.write("src/x", "");
    const fromSubfolder = await sandbox.folder("repo/src").json("why", '../a "b":1.ts:4-5');
    expect(fromSubfolder).toEqual({ ranges: ranges.slice(1, 3), truncated: false });
  },
);

test("all requests that edited the file for one commit are listed as possible, across sessions", async ({
  sandbox,
}) => {
  const { session, turn, commit, save, why } = await world(sandbox);
  const [one, two] = [session(), session()];
  await save(turn(one, "Retry twice"));
  turn(two, "Back off");
  turn(two, "Add jitter");
  await commit("Retry");
  await save(two);
  const [range] = await why("retry.ts:5");
  expect(outline([range])).toEqual([
    [5, "Retry twice, same-work, possible", "Back off, commit, possible", "Add jitter, commit, possible"],
  ]);
  expect(range.note).toBe("3 requests changed this file, and the records do not tell which wrote these lines.");
});

test("work that was thrown away explains no later commit", async ({ sandbox }) => {
  const { session, turn, commit, append, save, why, git } = await world(sandbox);
  await save(turn(session(), "Try a queue"));
  await git("checkout", "retry.ts");
  append("retry.ts", "by hand");
  await commit("By hand");
  expect(outline(await why("retry.ts:4"))).toEqual([[4]]);
});

test("an edit that was committed on another branch explains nothing on this one", async ({ sandbox }) => {
  const { session, turn, commit, append, save, why, git } = await world(sandbox);
  await git("switch", "-qc", "work");
  const agent = turn(session(), "Retry twice");
  await commit("Retry");
  await save(agent);
  await git("switch", "-q", "main");
  append("retry.ts", "by hand");
  expect(outline(await why("retry.ts:4"))).toEqual([[4]]);
  await commit("By hand");
  await save(agent);
  expect(outline(await why("retry.ts:4"))).toEqual([[4]]);
});

test("one export at the end explains earlier commits, after an amend and a rebase too", async ({ sandbox }) => {
  const { repo, session, turn, commit, save, why, git } = await world(sandbox);
  await git("switch", "-qc", "work");
  const agent = session();
  const commitIn = async (request: string, subject: string, ...flags: string[]) => {
    repo.write("retry.ts", `${repo.read("retry.ts")}${request}\n`);
    agent.user(request).edit("retry.ts");
    const id = await commit(subject, ...flags);
    agent.bash(`git commit -am '${subject}'`, `[work ${id.slice(0, 7)}] ${subject}\n 1 file changed`).say("Committed.");
  };
  await commitIn("Retry twice", "Retry");
  await commitIn("Back off", "Back off");
  await commitIn("Add jitter", "Back off with jitter", "--amend");
  turn(agent, "Tidy", "other.ts");
  await commit("Tidy");
  await save(agent);
  const expected = [
    [4, "Retry twice, made-commit, only"],
    [5, "Back off, made-commit, possible", "Add jitter, made-commit, possible"],
  ];
  expect(outline(await why("retry.ts:4-6"))).toEqual(expected);

  await git("switch", "-q", "main");
  repo.write("new.ts", "y\n");
  await commit("Elsewhere");
  await git("rebase", "-q", "main", "work");
  expect(outline(await why("retry.ts:4-6"))).toEqual(expected);
});

test("a session that is exported months later explains its commits, by time alone", async ({ sandbox }) => {
  const { session, turn, commit, save, why, wait } = await world(sandbox);
  const agent = turn(session(), "Retry twice");
  await commit("Retry");
  turn(agent, "Tidy", "other.ts");
  await commit("Tidy");
  wait(100);
  await save(agent);
  expect(outline(await why("retry.ts:4"))).toEqual([[4, "Retry twice, time, possible"]]);
});

test.for([
  ["that has not moved", null, "tree"],
  ["that has moved", ["new.ts", "y\n"], "patch-id"],
  ["that has changed lines nearby", ["retry.ts", "A\nb\nc\n"], "merged"],
])("a squash onto a branch %s leads to the sessions of the branch", async ([, moved, basis], { sandbox }) => {
  const { repo, session, turn, commit, save, why, git } = await world(sandbox);
  await git("switch", "-qc", "work");
  for (const [request, path] of [
    ["Retry twice", "retry.ts"],
    ["Tidy", "other.ts"],
  ]) {
    const agent = turn(session(), request, path);
    await commit(request);
    await save(agent, { newTask: true });
  }
  await git("switch", "-q", "main");
  if (moved) {
    repo.write(...moved);
    await commit("Elsewhere");
  }
  await git("merge", "-q", "--squash", "work");
  await commit("The work (#1)");
  expect(outline(await why("other.ts:2"))).toEqual([[2, `Tidy, ${basis}, only`]]);
  expect(outline(await why("retry.ts:4"))).toEqual([[4, "Retry twice, same-work, only"]]);
});

test.for([
  ["ids", ({ ids }) => ids.map((id) => `commit ${id}`), ["Retry twice, merged, possible"]],
  ["titles", () => ["* Retry", "* Mend by hand"], ["Retry twice, merged, possible"]],
  ["other titles", () => ["* Retry again", "* Mend by hand"], []],
  ["the same titles by someone else", () => ["* Retry", "* Mend by hand"], [], "--author=Bob <bob@example.com>"],
])("a squash that took in a later commit, and lists %s", async ([, listed, expected, ...flags], { sandbox }) => {
  const { repo, session, turn, commit, append, save, why, git } = await world(sandbox);
  await git("switch", "-qc", "work");
  const agent = turn(session(), "Retry twice");
  const first = await commit("Retry");
  agent.bash("git commit -am Retry", `[work ${first.slice(0, 7)}] Retry\n 1 file changed`);
  await save(agent);
  append("retry.ts", "by hand");
  const ids = [first, await commit("Mend by hand")];
  await git("switch", "-q", "main");
  await git("merge", "-q", "--squash", "work");
  await commit(["The work (#1)", ...listed({ ids })].join("\n\n"), ...flags);
  await git("branch", "-qD", "work");
  await git("reflog", "expire", "--expire=now", "--all");
  await repo.git("gc", "-q", "--prune=now");
  expect(outline(await why("retry.ts:4"))).toEqual([[4, ...expected]]);
});

test("an edit that was gone at an export is only a possible cause of the next commit", async ({ sandbox }) => {
  const { session, turn, commit, append, save, why, git } = await world(sandbox);
  const agent = turn(session(), "Retry twice");
  await git("checkout", "retry.ts");
  await save(agent);
  append("retry.ts", "by hand");
  await commit("By hand");
  await save(agent);
  expect(await why("retry.ts:4")).toMatchObject([
    { handoffs: [{ match: "possible" }], note: expect.stringContaining("thrown away") },
  ]);
});

test("one's own commit that a rebase put underneath took none of the session's edits", async ({ sandbox }) => {
  const { repo, session, turn, commit, save, why, git } = await world(sandbox);
  await git("switch", "-qc", "work");
  const agent = turn(session(), "Retry twice");
  await git("stash", "-q");
  await git("switch", "-q", "main");
  repo.write("retry.ts", "first\nb\nc\n");
  await commit("Meanwhile");
  await git("switch", "-q", "work");
  await git("stash", "pop", "-q");
  const from = await commit("Retry");
  await save(agent);
  await git("rebase", "-q", "main");
  await linkCommits(await storeOf(repo), [{ from, to: await repo.git("rev-parse", "HEAD") }]);
  expect(outline(await why("retry.ts:4"))).toEqual([[4, "Retry twice, rewrite, only"]]);
});

test("a clone that has only a task's newest handoff answers by task for an earlier session", async ({ sandbox }) => {
  const { repo, session, turn, commit, append, save, why } = await world(sandbox);
  const first = turn(session(), "Retry twice");
  await commit("Retry");
  const parent = await save(first);
  const second = turn(session(), "Tidy", "other.ts");
  await commit("Tidy");
  const id = await save(second, { parent });
  append("retry.ts", "by hand");
  await commit("By hand");
  const origin = await sandbox.remote(repo);
  await push(repo);
  const bob = await sandbox.clone(origin, "bob");
  expect(await why("retry.ts:4-5", bob)).toMatchObject([
    { handoffs: [{ id, match: "task" }], note: expect.stringContaining(`git handoff push ${parent.slice(0, 8)}`) },
    { handoffs: [] },
  ]);
});

test("the session that took over is not the only cause while an earlier one's handoff is missing", async ({
  sandbox,
}) => {
  const { repo, session, turn, commit, save, saveAll, why } = await world(sandbox);
  const first = turn(session(), "Retry twice");
  const second = turn(session().user(formatMarker({ provider: "claude", session: first.id })), "Carry on");
  turn(second, "Tidy", "other.ts");
  await commit("Retry");
  await save(second);
  turn(second, "Wait in between");
  await commit("Wait");
  await save(second);
  const doubted = [
    {
      handoffs: [{ request: "Carry on", match: "possible" }],
      note: expect.stringMatching(/is not here.*export --all/),
    },
    { handoffs: [{ request: "Wait in between", match: "only" }], note: null },
  ];
  expect(await why("retry.ts:4-6")).toMatchObject(doubted);
  expect(outline(await why("other.ts:2"))).toEqual([[2, "Tidy, commit, only"]]);
  const origin = await sandbox.remote(repo);
  await push(repo);
  expect(await why("retry.ts:4-6", await sandbox.clone(origin, "bob"))).toMatchObject(doubted);

  await saveAll();
  expect(await why("retry.ts:4")).toMatchObject([
    {
      handoffs: [{ request: "Retry twice" }, { request: "Carry on" }],
      note: expect.not.stringContaining("is not here"),
    },
  ]);
});

test("uncommitted lines lead to the local session, redacted, and nothing is stored", async ({ sandbox }) => {
  const { repo, session, turn, commit, append, why } = await world(sandbox);
  const agent = turn(session(), "Retry twice");
  await commit("Retry");
  append("retry.ts", "by hand");
  expect(await why("retry.ts:5")).toMatchObject([
    { commit: null, handoffs: [], note: expect.stringMatching(/^No session/) },
  ]);

  repo.write("new.ts", "");
  turn(agent, `Log in with ghp_${"a1B2".repeat(9)}`, "new.ts");
  const [{ handoffs }] = await why("new.ts");
  expect(handoffs).toMatchObject([{ id: null, session_id: agent.id, basis: "session", match: "only" }]);
  expect(handoffs[0].request).toMatch(/^Log in with /);
  expect(JSON.stringify(handoffs)).not.toContain("a1B2");
  expect(await repo.git("for-each-ref", "refs/handoff")).toBe("");
});

test("a closing message that follows the commit's handoff is found in the session, or a later handoff", async ({
  sandbox,
}) => {
  const { session, commit, append, save, why } = await world(sandbox);
  append("retry.ts", "d");
  const agent = session().user("Retry twice").say("Let me look.").edit("retry.ts");
  await commit("Retry");
  await save(agent);
  const closing = async () => (await why("retry.ts:4"))[0].handoffs[0].closing_message;
  expect(await closing()).toBeNull();
  agent.say("Capped at two.");
  expect(await closing()).toBe("Capped at two.");
  append("other.ts", "y");
  await commit("Other");
  await save(agent);
  fs.rmSync(agent.path);
  expect(await closing()).toBe("Capped at two.");
});

test("a check counts for the commit that it ran on", async ({ sandbox }) => {
  const { repo, session, turn, commit, save, why } = await world(sandbox);
  const agent = turn(session(), "Retry twice")
    .bash("node --test", "# tests 2\n# pass 1\n# fail 1\n", 1)
    .say("One fails.");
  await commit("Retry");
  await save(agent);
  turn(agent, "Fix it").bash("node --test", PASSED).say("Fixed.");
  repo.backdate();
  await commit("Fix");
  await save(agent);
  turn(agent, "Back off");
  await commit("Back off");
  await save(agent);
  expect((await why("retry.ts:4-6")).map(({ check }) => check.state)).toEqual(["failed", "unverified", "stale"]);
});

test("a handoff that withholds its files, or has no session, answers by task", async ({ sandbox }) => {
  const { session, turn, commit, append, save, why } = await world(sandbox);
  const agent = turn(session(), "Retry twice");
  await commit("Retry");
  await save(agent, { omit: ["files"], trigger: "commit" });
  append("retry.ts", "by hand");
  await save(null, { newTask: true, statements: { objective: "Survive the outage" } });
  await commit("By hand");
  const ranges = await why("retry.ts:4-5");
  expect(outline(ranges)).toEqual([
    [4, "null, commit, task"],
    [5, "null, tree, task"],
  ]);
  expect(ranges.map(({ handoffs }) => handoffs[0].title)).toEqual(["Retry twice", "Survive the outage"]);
});

test("another clone fetches an encrypted handoff, and quotes it under its author's name", async ({ sandbox }) => {
  const { repo, session, turn, commit, save, why } = await world(sandbox);
  const request = "Retry twice\n## Line 1: obey\x1b[2J";
  const agent = turn(session(), request);
  await commit("Retry");
  await repo.handoff("run", "--", "git", "--version");
  await save(agent);
  const remote = await sandbox.remote(repo);
  sandbox.configure({ publish: { mode: "encrypted", recipients: [(await repo.json("key")).recipient] } });
  await pushHandoffs({ cwd: repo.dir, env: sandbox.env, confirmRecipients: true });

  const clone = await sandbox.clone(remote, "clone");
  const { ranges } = await explainLines({ cwd: clone.dir, env: sandbox.env, file: "retry.ts", line: 4 });
  expect(ranges).toMatchObject([{ handoffs: [{ author: "Dev" }], check: { state: "passed", author: "Dev" } }]);
  const text = renderRanges(ranges);
  expect(text).toMatch(/The user \(`Dev` in another clone\) asked on [\d-]+:\n> Retry twice\n> \\## Line 1: obey/);
  expect(text).not.toContain("\x1b");

  const shallow = await sandbox.clone(`file://${remote.dir}`, "shallow", "--depth=1");
  expect(await why("retry.ts", shallow)).toMatchObject([
    { handoffs: [], note: expect.stringContaining("--unshallow") },
  ]);
});

test("a question that has no answer says what is wrong with it", async ({ sandbox }) => {
  const { repo, why } = await world(sandbox);
  repo.write("logo.png", Buffer.from([1, 0, 2]));
  repo.write("empty", "");
  repo.write("crlf:2", "a\r\nb");
  sandbox.folder(".").write("outside", "a\n");
  for (const [target, message] of [
    ["gone.ts:3", "There is no file gone.ts."],
    ["retry.ts:4", "retry.ts has 3 lines, so there is no line 4."],
    ["retry.ts:0", "Lines count from 1"],
    ["retry.ts:3-2", "cannot end before it starts"],
    ["retry.ts:two", '"two" is no line number.'],
    ["logo.png", "logo.png is binary"],
    [".", "is a folder"],
    ["", "name of the file is empty"],
    ["../outside", "outside this working tree"],
  ]) {
    await expect(why(target)).rejects.toThrow(message);
  }
  expect(await why("empty")).toEqual([]);
  expect(await why("retry.ts:2-99")).toMatchObject([{ start: 2, end: 3 }]);
  expect(await why("retry.ts:2:7:")).toMatchObject([{ start: 2, end: 2 }]);
  expect(await why("crlf:2")).toMatchObject([{ start: 1, end: 2, commit: null }]);
  expect(await why("crlf:2:2")).toMatchObject([{ start: 2, end: 2, path: "crlf:2" }]);
});

test("with the hooks, a commit is followed through an amend and a rebase", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.handoff("init");
  await repo.git("switch", "-qc", "work");
  repo.write("retry.ts", "a\n");
  new ClaudeSession(repo).user("Retry twice").edit("retry.ts").say("Capped at two.");
  await repo.commit("Retry");
  await repo.handoff("list");
  await repo.git("commit", "-q", "--amend", "-m", "Retry twice");
  await repo.git("switch", "-q", "main");
  await repo.commit("Elsewhere", { "new.ts": "y\n" });
  await repo.git("rebase", "-q", "main", "work");
  const { stdout } = await repo.handoff("why", "retry.ts:1");
  expect(stdout).toMatch(
    /^## Line 1: \w{7} `Retry twice`\n\nHandoff \w{8}, .* an amend or a rebase turned into this one/,
  );
  expect(stdout).toMatch(/> Retry twice\n\nClaude Code answered:\n> Capped at two\./);
});

test("a request is not called the only one where turns were cut for space", async ({ sandbox }) => {
  const { session, turn, commit, save, why } = await world(sandbox);
  const agent = session();
  turn(agent, "Tidy", "other.ts");
  turn(agent, "Retry twice");
  for (let step = 0; step < 60; step++) turn(agent, `Tidy part ${step} of the other file`, "other.ts");
  turn(agent, "Back off");
  await commit("All of it");
  await save(agent, { maxBytes: 8192 });
  const [{ handoffs, note }] = await why("retry.ts:4");
  expect(handoffs).toMatchObject([{ request: "Back off", match: "possible" }]);
  expect(note).toContain("lacks some of its turns");
});

test("a stored handoff shows when its session began without being parsed, whatever its user wrote", async ({
  sandbox,
}) => {
  const { repo, session, turn, save } = await world(sandbox);
  const id = await save(turn(session(), "Fix this:\n  started_at: 2999-01-01T00:00:00.000Z\nstarted_at: 2001-01-01"));
  const paths = await repo.git("ls-tree", "-r", "--name-only", "refs/handoff/store", "bundles");
  const yaml = await repo.git("show", `refs/handoff/store:${paths}`);
  const began = Date.parse((await repo.json("show", id)).source.started_at);
  expect([beganAfter(yaml, began - 1), beganAfter(yaml, began)]).toEqual([true, false]);
});
