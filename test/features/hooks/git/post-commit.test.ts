import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { listHandoffs } from "../../../../src/index.ts";
import { connect } from "../../../mcp/host.ts";
import { ClaudeSession } from "../../../support/claude-session.ts";
import { test } from "../../../support/sandbox.ts";
import { callHook } from "../agent/support.ts";
import { commitEdit, handoffsIn, headsIn, hookedRepo, init, startSession } from "./support.ts";

const texts = (statements) => statements.map(({ text }) => text);

test("a commit gets a handoff only if the session edited its paths after its parent was made", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  new ClaudeSession(repo, () => new Date(Date.now() - 86_400_000)).user("An old chat").edit("old.js");
  await repo.commit("By hand, on a path of the old chat", { "old.js": "x" });
  const session = startSession(repo).edit("cart.js").edit("draft.js");
  repo.write("cart.js", "cart");
  repo.write("draft.js", "draft");
  await repo.git("add", "cart.js");
  await repo.git("commit", "-qm", "Add the cart");
  const head = await repo.git("rev-parse", "HEAD");
  expect(await handoffsIn(repo)).toMatchObject([
    {
      trigger: "commit",
      source: { session_id: session.id },
      workspace: { consistent: true, git: { head, branch: "main", dirty: [{ path: "draft.js" }] } },
    },
  ]);
  expect(await repo.git("log", "-1", "--notes=handoff*")).toContain("Add a cart");

  session.say("Done.");
  await repo.commit("By hand, on paths that the session edited earlier", { "cart.js": "mine" });
  expect(await headsIn(repo)).toEqual([head]);
});

test("commits that outrun the worker each get their own handoff, once, in one chain", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await repo.git("branch", "old");
  await repo.commit("Main moves on", { "main.js": "m" });
  await handoffsIn(repo);
  await repo.git("switch", "-qc", "cart");
  // A live owner of the lock keeps every worker out until all commits are made and HEAD has left the branch.
  repo.write(".git/handoff/queue.lock", String(process.pid));
  const session = startSession(repo);
  const first = await commitEdit(repo, session, "a.js");
  await repo.git("hook", "run", "post-commit");
  await repo.commit("By hand", { "b.js": "b" });
  const last = await commitEdit(repo, session, "c.js");
  await repo.git("switch", "-q", "old");
  fs.rmSync(join(repo.dir, ".git/handoff/queue.lock"));
  await repo.handoff("hook", "queued");

  const handoffs = await handoffsIn(repo);
  const base = await repo.git("rev-parse", "main");
  expect(handoffs.map(({ workspace }) => workspace.git)).toMatchObject([
    { head: first, branch: "cart", base, dirty: [], fingerprint: await repo.git("rev-parse", `${first}^{tree}`) },
    { head: last, branch: "cart", base },
  ]);
  expect(handoffs[1].task.parent).toBe(handoffs[0].id);
  expect(handoffs[0].completeness.notes.join()).toContain("had moved on");
});

test("a commit of the first agent's edits leaves the task with the one that took over, in one chain", async ({
  sandbox,
}) => {
  const repo = await hookedRepo(sandbox);
  const first = startSession(repo).edit("cart.js");
  repo.write("cart.js", "cart");
  await repo.json("export");
  const brief = (await repo.handoff("resume", "--force")).stdout;
  const second = startSession(repo, "Carry on").bash("git handoff resume", brief);
  await repo.commit("Add the cart");
  await handoffsIn(repo);
  const { stdout, stderr } = await repo.handoff("show", "--json");
  expect(JSON.parse(stdout).source.session_id).toBe(second.id);
  expect(stderr).not.toContain("forked");
  const [{ handoffs }] = (await repo.json("why", "cart.js")).ranges;
  expect(handoffs).toMatchObject([{ session_id: first.id, request: "Add a cart", match: "only" }]);
});

test("a commit after two takeovers keeps one chain, and a closed task closed", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const first = startSession(repo).edit("cart.js");
  repo.write("cart.js", "cart");
  await repo.json("export");
  const takeOver = async () => {
    const brief = (await repo.handoff("resume", "--force")).stdout;
    return startSession(repo, "Carry on").bash("git handoff resume", brief);
  };
  await repo.json("export", "--session", (await takeOver()).id);
  const third = await takeOver();
  await repo.commit("Add the cart");
  const newest = async () => {
    await handoffsIn(repo);
    const { stdout, stderr } = await repo.handoff("show", "--json");
    expect(stderr).not.toContain("forked");
    return JSON.parse(stdout);
  };
  expect(await newest()).toMatchObject({ source: { session_id: third.id }, task: { state: "open" } });

  first.user("Add a till").edit("till.js");
  repo.write("till.js", "till");
  await repo.json("export", "--session", first.id);
  await repo.json("export", "--session", third.user("Look it over").id);
  await repo.json("close");
  const head = await repo.commit("Add the till");
  expect(await newest()).toMatchObject({ workspace: { git: { head } }, task: { state: "done" } });
  expect((await repo.json("export", "--session", first.user("One more thing").id)).task.state).toBe("open");
});

test("a recorded check gives one commit a handoff, without an unrelated session", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  startSession(repo, "What is a monad?").say("A burrito.");
  repo.write("a.js", "a");
  await repo.handoff("run", "--", "true");
  const head = await repo.commit("Checked");
  await repo.commit("Unchecked", { "b.js": "b" });
  const fingerprint = await repo.git("rev-parse", `${head}^{tree}`);
  expect(await handoffsIn(repo)).toMatchObject([
    { source: null, objective: null, workspace: { git: { head } }, tests: [{ evidence: "observed", fingerprint }] },
  ]);
});

test("automatic handoffs keep a deliberate one's words and work, with and without a session", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await sandbox.remote(repo);
  const session = startSession(repo);
  for (const turn of [1, 2, 3, 4, 5]) session.user(`Request ${turn}`).say(`Answer ${turn}`);
  repo.write("a.js", "a");
  const deliberate = await repo.json("export", "--with-changes", "--next", "Ask Kim");
  await repo.handoff("run", "--", "true");
  await repo.commit("By hand", { "b.js": "b" });
  await handoffsIn(repo);
  await commitEdit(repo, session, "c.js");

  const [, sessionless, withSession] = await handoffsIn(repo);
  expect(sessionless).toMatchObject({ source: null, task: { parent: deliberate.id } });
  expect(withSession).toMatchObject({ source: { session_id: session.id }, task: { parent: sessionless.id } });
  for (const automatic of [sessionless, withSession]) {
    expect(texts(automatic.instructions)).toEqual(texts(deliberate.instructions));
    expect(automatic).toMatchObject({
      objective: { text: "Add a cart" },
      next_actions: [{ text: "Ask Kim" }],
      last_message: { text: "Answer 5" },
      workspace: { changes: { patch_sha256: deliberate.workspace.changes.patch_sha256 } },
    });
  }
});

test("a session's handoff takes along what was written without a session while it ran", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await sandbox.remote(repo);
  const session = startSession(repo);
  for (const next of ["Ask Kim", "Ask Lee"]) {
    repo.write("notes.txt", next);
    const { workspace } = await repo.json("export", "--no-session", "--with-changes", "--next", next);
    await commitEdit(repo, session, "a.js", next);
    const newest = (await handoffsIn(repo)).at(-1);
    expect(newest.source.session_id).toBe(session.id);
    expect(texts(newest.next_actions)).toContain(next);
    expect(newest.workspace.changes.patch_sha256).toBe(workspace.changes.patch_sha256);
  }
});

test("another session's statements go on with the work that they are about, and no further", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  startSession(repo);
  repo.write("a.js", "half");
  const deliberate = await repo.json("export", "--next", "Ask Kim");
  await commitEdit(repo, startSession(repo, "Finish it"), "a.js");
  await commitEdit(repo, startSession(repo, "Something else"), "b.js");
  const [, finishing, unrelated] = await handoffsIn(repo);
  expect([texts(finishing.next_actions), texts(unrelated.next_actions)]).toEqual([["Ask Kim"], []]);
  expect(finishing.task.id).not.toBe(deliberate.task.id);
});

test("committing the work of a closed task keeps it closed, with its statements", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  repo.write("a.js", "a");
  await repo.handoff("export", "--no-session", "--objective", "Add a");
  const closing = await repo.json("export", "--no-session", "--close", "--completed", "Added a");
  await repo.handoff("run", "--", "true");
  await repo.commit("Add a");
  expect((await handoffsIn(repo)).at(-1)).toMatchObject({
    task: { parent: closing.id, state: "done" },
    completed: [{ text: "Added a" }],
  });
});

test("a fetched handoff is neither hidden nor continued by a commit without a session", async ({ sandbox }) => {
  const sender = await sandbox.repo();
  const repo = await sandbox.clone(await sandbox.remote(sender), "receiver");
  await sender.handoff("export", "--no-session", "--next", "Ask Kim", "--push");
  await init(repo);
  await repo.git("fetch");
  await repo.handoff("run", "--", "true");
  await repo.commit("Checked", { "a.js": "a" });
  expect(await handoffsIn(repo)).toMatchObject([{ trigger: "manual" }]);
});

test("an export right after a commit continues the commit's handoff", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await commitEdit(repo, startSession(repo), "a.js");
  const { task } = await repo.json("export", "--next", "Ship it");
  const [automatic] = await handoffsIn(repo);
  expect([automatic.trigger, task.parent]).toEqual(["commit", automatic.id]);
});

test("a forgotten session gets no further handoff", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const session = startSession(repo);
  await commitEdit(repo, session, "a.js");
  expect(await handoffsIn(repo)).toHaveLength(1);
  await repo.handoff("forget", "--session", session.id, "--yes");
  await commitEdit(repo, session, "b.js");
  expect(await handoffsIn(repo)).toEqual([]);
});

test("a linked worktree gets the handoff of the session that edited there", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await repo.git("worktree", "add", "-q", "../side");
  const side = sandbox.folder("side");
  const session = startSession(repo).edit(join(side.dir, "a.js")).edit("elsewhere.js");
  startSession(repo, "The same path in the other worktree").edit("a.js");
  const head = await side.commit("Add a", { "a.js": "a" });
  expect(await handoffsIn(side)).toMatchObject([
    { source: { session_id: session.id }, workspace: { name: "side", git: { head, branch: "side", dirty: [] } } },
  ]);
});

test("handoffs follow amend, rebase and fixup, and replayed commits get no new ones", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const notesOn = async (revision) => {
    await handoffsIn(repo);
    return (await repo.git("notes", "--ref=handoff", "show", revision)).match(/^[0-9a-f]{16}/gm);
  };
  await repo.commit("Main moves on", { "main.js": "m" });
  await repo.git("switch", "-qc", "cart", "HEAD~1");
  const session = startSession(repo);
  await commitEdit(repo, session, "a.js");
  await repo.git("commit", "-q", "--amend", "-m", "Reworded");
  const [first, ...others] = await handoffsIn(repo);
  expect([others, await notesOn("HEAD")]).toEqual([[], [first.id]]);

  session.edit("a.js");
  repo.write("a.js", "fixed");
  await repo.git("commit", "-qa", "--fixup=HEAD");
  const ids = (await handoffsIn(repo)).map(({ id }) => id);
  await repo.git("-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "main");
  expect(await notesOn("HEAD")).toEqual(ids);
  expect(await handoffsIn(repo)).toHaveLength(2);

  session.edit("a.js");
  repo.write("a.js", "fixed again");
  await repo.git("commit", "-qa", "--amend", "--no-edit");
  expect(await notesOn("HEAD")).toHaveLength(3);
});

test("show finds a handoff after a cherry-pick and a squash, and says how", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await repo.git("switch", "-qc", "cart");
  await commitEdit(repo, startSession(repo), "a.js");
  const [{ id }] = await handoffsIn(repo);
  await repo.git("switch", "-qc", "picked", "main");
  await repo.commit("Other work", { "b.js": "b" });
  await repo.git("cherry-pick", "cart");
  await repo.git("switch", "-q", "main");
  await repo.git("merge", "--squash", "cart");
  await repo.git("commit", "-qm", "Squashed");
  await handoffsIn(repo);
  for (const revision of ["picked", "main"]) {
    const { stdout, stderr } = await repo.handoff("show", await repo.git("rev-parse", revision), "--json");
    expect([JSON.parse(stdout).id, stderr]).toEqual([id, expect.stringMatching(/patch|tree/)]);
  }
});

test("a new session, the library and an MCP host see a commit's handoff at once", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const session = startSession(repo);
  const host = await connect(repo);
  await commitEdit(repo, session, "a.js");
  expect(await callHook(repo, ["claude", "SessionStart"])).toContain("Add a cart");
  const second = await commitEdit(repo, session, "b.js");
  expect((await listHandoffs({ cwd: repo.dir, env: sandbox.env })).handoffs).toMatchObject([{ head: second }]);
  const third = await commitEdit(repo, session, "c.js");
  expect((await host.answer("list_handoffs")).handoffs).toMatchObject([{ head: third }]);
});
