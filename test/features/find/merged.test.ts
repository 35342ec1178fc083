import { expect } from "vitest";
import { exportHandoff } from "../../../src/features/export/export.ts";
import { chooseHandoff } from "../../../src/features/find/find.ts";
import { listHandoffs } from "../../../src/features/find/list.ts";
import { mergeFinder } from "../../../src/features/find/merged/merged.ts";
import { offerHandoff } from "../../../src/features/hooks/agent/offer.ts";
import { resumeHandoff } from "../../../src/features/resume/resume.ts";
import { findEntries } from "../../../src/store/find.ts";
import { ids, projectOf, push, save, storeOf, team } from "../../store/world.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const lines = (changes = {}) => Array.from({ length: 12 }, (_, at) => `${changes[at] ?? `line ${at}`}\n`).join("");

async function exported(repo, objective, options = {}) {
  const given = { noSession: true, statements: { objective }, ...options };
  return (await exportHandoff(await projectOf(repo), given)).handoff.bundle;
}

async function states(repo, options = {}) {
  const { handoffs } = await listHandoffs(await projectOf(repo), options);
  return Object.fromEntries(handoffs.map(({ title, state, merged_in }) => [title, [state, merged_in]]));
}

/** Two commits on a branch of that name, and their handoff. */
async function branchWithWork(repo, name) {
  await repo.git("switch", "-qc", name, "main");
  await repo.commit(`Begin ${name}`, { [`${name}.txt`]: lines({ 5: name }) });
  await repo.commit(`Finish ${name}`, { [`${name}-more.txt`]: name });
  const bundle = await exported(repo, name);
  await repo.git("switch", "-q", "main");
  return bundle;
}

const WAYS = {
  merge: (repo, name) => repo.git("merge", "-q", "--no-ff", "-m", "Merge", name),
  rebase: (repo, name) => repo.git("cherry-pick", `main..${name}`),
  async squash(repo, name) {
    await repo.git("merge", "-q", "--squash", name);
    await repo.commit("Squash");
  },
};

test("each way of merging is seen, also once the branch is gone and main has moved on", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const names = [...Object.keys(WAYS), "partly", "waiting"];
  await ann.commit("Add files", Object.fromEntries(names.map((name) => [`${name}.txt`, lines()])));
  await ann.git("push", "-q", "origin", "main");
  const bundles = [];
  for (const name of names) bundles.push(await branchWithWork(ann, name));
  await push(ann, { ids: ids(bundles) });
  // Main changes the same files, so that no tree and no file ends up as the branch had it.
  await ann.commit("Move on", Object.fromEntries(names.map((name) => [`${name}.txt`, lines({ 0: "main" })])));
  const expected = { partly: ["open", null], waiting: ["open", null] };
  for (const [name, merge] of Object.entries(WAYS)) {
    await merge(ann, name);
    expected[name] = ["merged", await ann.git("rev-parse", "HEAD")];
    await ann.git("branch", "-qD", name);
  }
  await ann.git("cherry-pick", "partly^");
  await ann.commit("Rewrite", { "squash.txt": "other\n", "rebase.txt": "other\n" });
  expect(await states(ann)).toEqual(expected);
  expect(Object.keys(await states(ann, { state: "merged", limit: 2 }))).toEqual(["squash", "rebase"]);
  expect(Object.keys(await states(ann, { state: "open" }))).toEqual(["waiting", "partly"]);

  // Bob never had the branches, and his own main is behind.
  await ann.git("push", "-q", "origin", "main");
  await bob.git("fetch", "-q");
  expect(await states(bob)).toEqual(expected);
});

test("no bundle is parsed for a branch whose commits show that it has not arrived", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("Add", { "base.txt": lines() });
  await repo.git("switch", "-qc", "work");
  await repo.commit("Begin", { "work.txt": lines() });
  repo.write("base.txt", lines({ 1: "uncommitted" }));
  const { id, task } = await exported(repo, "work");
  await repo.git("commit", "-qam", "Finish");
  await repo.git("switch", "-q", "main");
  await repo.commit("Move on", { "other.txt": "" });
  const look = async () => {
    const store = await storeOf(repo);
    const merged = await (await mergeFinder(store))(await findEntries(store, { idPrefix: id }));
    return { commit: merged.get(task.id), parsed: store.parsed.size };
  };
  expect(await look()).toEqual({ commit: undefined, parsed: 0 });

  await WAYS.squash(repo, "work");
  expect(await look()).toEqual({ commit: await repo.git("rev-parse", "HEAD"), parsed: 1 });
});

test("a merge ends a task whose last edits were committed after its handoff, unless it lacks them", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const expected = {};
  for (const name of ["alone", "beside", "dropped"]) {
    await repo.git("switch", "-qc", name, "main");
    await repo.commit("Begin", { [`${name}.txt`]: lines() });
    repo.write(`${name}.txt`, lines({ 1: "uncommitted" }));
    await exported(repo, name);
    await (name === "dropped" ? repo.git("restore", ".") : repo.git("commit", "-qam", "Finish"));
    await repo.git("switch", "-q", "main");
    if (name === "beside") await repo.commit("Move on", { "other.txt": "" });
    await WAYS.merge(repo, name);
    expected[name] = name === "dropped" ? ["open", null] : ["merged", await repo.git("rev-parse", "HEAD")];
  }
  expect(await states(repo)).toEqual(expected);
});

test("a task stays open if main lacks what one of its merge commits added", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("switch", "-qc", "work");
  await repo.commit("Begin", { "work.txt": lines() });
  const picked = await repo.git("rev-parse", "HEAD");
  await repo.git("switch", "-q", "main");
  await repo.commit("Move on", { "other.txt": "" });
  await repo.git("switch", "-q", "work");
  await repo.git("merge", "-q", "--no-commit", "main");
  await repo.commit("Merge", { "added-in-merge.txt": "work\n" });
  await exported(repo, "work");
  await repo.git("switch", "-q", "main");
  await repo.git("cherry-pick", picked);
  expect(await states(repo)).toEqual({ work: ["open", null] });
});

test("a squash is seen despite changes next to its lines, or a further commit", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("Add", { "near.txt": lines() });
  await branchWithWork(repo, "near");
  await branchWithWork(repo, "further");
  await repo.commit("Move on", { "near.txt": lines({ 3: "main" }) });
  await WAYS.squash(repo, "near");
  const near = await repo.git("rev-parse", "HEAD");
  await repo.git("switch", "-q", "further");
  await repo.commit("Answer the review", { "notes.md": "x" });
  await repo.git("switch", "-q", "main");
  await WAYS.squash(repo, "further");
  expect(await states(repo)).toEqual({ near: ["merged", near], further: ["merged", await repo.git("rev-parse", "@")] });
});

test("work on main, an empty branch, a revert and uncommitted work are not merged", async ({ sandbox }) => {
  const { ann } = await team(sandbox);
  await ann.commit("Unpushed", { "a.txt": "1" });
  await exported(ann, "on main");
  await ann.git("switch", "-qc", "empty");
  await exported(ann, "empty");
  await ann.git("switch", "-qc", "revert");
  await ann.git("revert", "--no-edit", "HEAD");
  await exported(ann, "revert");
  await ann.git("switch", "-qc", "dirty", "main");
  await ann.commit("Half", { "b.txt": "1" });
  ann.write("c.txt", "1");
  await exported(ann, "dirty");
  await ann.git("switch", "-q", "main");
  await ann.git("merge", "-q", "dirty");
  const open = ["open", null];
  expect(await states(ann)).toEqual({ "on main": open, empty: open, revert: open, dirty: open });

  const rest = await ann.commit("The rest", { "d.txt": "unrelated" });
  expect((await states(ann)).dirty).toEqual(["merged", rest]);
});

test("an untracked file keeps a task open only if one of its sessions edited it", async ({ sandbox }) => {
  const { ann } = await team(sandbox);
  const handOff = async (session) => exportHandoff(await projectOf(ann), { session: session.id });
  ann.write("notes.txt", "mine");
  const sessions = {};
  for (const name of ["Begun", "Drafted", "Finished", "Ended on main"]) {
    const file = `${name.split(" ")[0]}.txt`;
    await ann.git("switch", "-qc", file, "main");
    sessions[name] = new ClaudeSession(ann)
      .user(name)
      .edit(name === "Drafted" ? "notes.txt" : file)
      .say("Done.");
    if (name !== "Begun") {
      ann.write(file, name);
      await ann.git("add", file);
      await ann.git("commit", "-qm", name);
    }
    await handOff(sessions[name]);
    await ann.git("switch", "-q", "main");
    await ann.git("merge", "-q", "--squash", file);
    await ann.git("commit", "-q", "--allow-empty", "-m", "Squash");
  }
  await handOff(sessions["Ended on main"].say("It is merged."));
  expect(await states(ann)).toEqual({
    Begun: ["open", null],
    Drafted: ["open", null],
    Finished: ["merged", await ann.git("rev-parse", "@^")],
    "Ended on main": ["merged", await ann.git("rev-parse", "@")],
  });
});

test("a merged task is not offered or counted as open, and whatever finds it says so", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const { id } = await branchWithWork(repo, "topic");
  const project = await projectOf(repo);
  const offer = (session) => offerHandoff(sandbox.context(repo.dir), { session: { provider: "claude", id: session } });
  await repo.git("switch", "-q", "topic");
  expect(await offer("before")).toContain("left open");
  await repo.git("switch", "-q", "main");
  await WAYS.squash(repo, "topic");
  const notice = `Its task was merged in commit ${(await repo.git("rev-parse", "HEAD")).slice(0, 7)}`;

  await expect(chooseHandoff(project)).rejects.toThrow("no task is open");
  for (const selector of ["topic", "HEAD"])
    expect((await chooseHandoff(project, { selector })).notices.join()).toContain(notice);
  await repo.git("switch", "-q", "topic");
  expect(await offer("after")).toBeUndefined();
  expect((await resumeHandoff(project)).brief).toContain(notice);

  // The session's last handoff is often made on main, after the merge.
  await repo.git("switch", "-q", "main");
  const last = await exported(repo, "topic", { parent: id });
  expect((await states(repo)).topic[0]).toBe("merged");
  repo.write("more.txt", "new work");
  await exported(repo, "topic", { parent: last.id });
  expect((await states(repo)).topic).toEqual(["open", null]);
});

test("--since keeps what is no older than an age", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await save(repo, { title: "old", created_at: "2026-03-01T10:00:00.000Z" });
  await save(repo, { title: "new", created_at: "2026-03-08T10:00:00.000Z" });
  const project = await projectOf(repo, { now: () => new Date("2026-03-10T10:00:00Z") });
  const titles = async (since) => (await listHandoffs(project, { since })).handoffs.map(({ title }) => title);
  expect([await titles("1d"), await titles("2d"), await titles("2 weeks")]).toEqual([[], ["new"], ["new", "old"]]);
  await expect(titles("soon")).rejects.toMatchObject({ code: "usage" });
});
