import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import * as api from "../../../src/index.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const place = (repo) => ({ cwd: repo.dir, env: repo.sandbox.env });
const titles = async (repo) => (await api.listSessions(place(repo))).sessions.map(({ title }) => title).sort();
const remove = (folder) => fs.rmSync(folder.dir, { recursive: true });

async function committing(folder, request) {
  folder.write(`src/${request}.ts`, request);
  await folder.git("add", ".");
  const output = await folder.git("commit", "-m", request);
  return new ClaudeSession(folder).user(request).edit(`src/${request}.ts`).bash(`git commit -m ${request}`, output);
}

function codexSession(folder, request, commit_hash) {
  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  const records = [
    { timestamp, type: "session_meta", payload: { id, cwd: folder.dir, source: "cli", git: { commit_hash } } },
    { timestamp, type: "event_msg", payload: { type: "user_message", message: request } },
  ];
  const path = `.codex/sessions/2026/04/01/rollout-2026-04-01T10-00-00-${id}.jsonl`;
  folder.sandbox.folder("home").write(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

function move(repo, name) {
  fs.renameSync(repo.dir, join(repo.sandbox.root, name));
  return repo.sandbox.folder(name);
}

test("after a move, a commit proves a session, and the folder's name proves none", async ({ sandbox }) => {
  const old = await sandbox.repo("old");
  codexSession(old, "codex", await old.git("rev-parse", "HEAD"));
  codexSession(old, "an earlier tenant", "1".repeat(40));
  const unproven = new ClaudeSession(old).user("no proof").edit("README.md");
  new ClaudeSession(old).user("looked").bash("git log --oneline", await old.git("log", "--oneline"));
  const committer = await committing(old, "committed");
  const repo = move(old, "renamed");

  expect(await titles(repo)).toEqual(["codex", "committed", "looked"]);
  expect(await titles(repo)).toEqual(["codex", "committed", "looked"]);
  const { bundle } = await api.exportHandoff({ ...place(repo), dryRun: true });
  expect([bundle.source.session_id, bundle.files.map(({ path }) => path)]).toEqual([
    committer.id,
    ["src/committed.ts"],
  ]);
  await expect(api.exportHandoff({ ...place(repo), session: unproven.id })).rejects.toMatchObject({
    code: "not-authorized",
  });
  expect((await api.exportHandoff({ ...place(repo), session: committer.id })).outcome).toBe("stored");
  expect((await api.exportAllSessions(place(repo))).handoffs).toHaveLength(2);
});

test("a linked worktree's record proves where the repository was", async ({ sandbox }) => {
  const old = await sandbox.repo("old");
  await old.git("worktree", "add", "-q", "../linked");
  new ClaudeSession(old).user("only talked");
  expect(await titles(move(old, "renamed"))).toEqual(["only talked"]);
});

test("a removed worktree's sessions are found, and other projects' are not", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const ours = await repo.git("log", "--oneline");
  await repo.git("worktree", "add", "-q", "../topic");
  await committing(sandbox.folder("topic"), "topic");
  await repo.git("worktree", "remove", "../topic");

  const fork = await sandbox.clone(repo, "repo-fork");
  (await committing(fork, "fork")).bash("git log --oneline", await fork.git("log", "--oneline"));
  const visitor = sandbox.folder("visitor");
  new ClaudeSession(visitor)
    .user("visited")
    .bash(`git -C ${repo.dir} log --oneline`, ours)
    .bash("cd ../repo && git log --oneline", ours)
    .bash("cat notes.txt", ours)
    .bash("git log --oneline", `${ours.slice(0, 7)} Another subject`);
  fs.writeFileSync(new ClaudeSession(visitor).path, "not a session\n");
  const clone = await sandbox.clone(repo, "clone");
  const inClone = sandbox.folder("clone/deleted");
  for (const folder of [clone, inClone]) codexSession(folder, "another clone", await repo.git("rev-parse", "HEAD"));
  for (const folder of [fork, visitor, inClone]) remove(folder);

  expect(await api.listSessions({ ...place(repo), provider: "codex" })).toMatchObject({ sessions: [] });
  expect(await api.listSessions(place(repo))).toMatchObject({ sessions: [{ title: "topic" }], problems: [] });
  expect((await api.exportAllSessions(place(repo))).handoffs).toMatchObject([{ title: "topic" }]);
});

test("a commit that arrives later proves a session for export --all, and then for the list", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const clone = await sandbox.clone(repo, "clone");
  await committing(clone, "late");
  const moved = move(clone, "moved");
  expect(await titles(repo)).toEqual([]);
  await repo.git("pull", "-q", moved.dir, "main");
  expect((await api.exportAllSessions(place(repo))).handoffs).toMatchObject([{ title: "late" }]);
  expect(await titles(repo)).toEqual(["late"]);
});

test("edits count in a worktree that is gone, if git or its place shows that it was ours", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const other = await sandbox.repo("other");
  new ClaudeSession(repo)
    .user("Work aside")
    .bash("git worktree add -b topic ../aside")
    .bash("git worktree add ../failed", "fatal", 128)
    .bash(`git -C ${other.dir} worktree add ../theirs`)
    .bash("git worktree add ../red && npm test", "Preparing worktree (new branch 'red')\n# fail 1", 1)
    .bash("git worktree add ../taken", "Preparing worktree\nfatal: '../taken' already exists", 128)
    .bash("git worktree list", `${join(sandbox.root, "by hand")}  1234567 [topic]`)
    .bash("git worktree move ../aside ../moved")
    .edit(join(sandbox.root, "aside/a.ts"))
    .edit(join(sandbox.root, "failed/b.ts"))
    .edit(join(sandbox.root, "theirs/c.ts"))
    .edit(".claude/worktrees/nested/d.ts")
    .edit(join(sandbox.root, "red/e.ts"))
    .edit(join(sandbox.root, "taken/f.ts"))
    .edit(join(sandbox.root, "by hand/g.ts"))
    .edit(join(sandbox.root, "moved/h.ts"));
  const { bundle } = await api.exportHandoff({ ...place(repo), dryRun: true });
  expect(bundle.files.map(({ path }) => path)).toEqual(["a.ts", "d.ts", "e.ts", "g.ts", "h.ts"]);
});
