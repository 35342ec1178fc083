import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { chooseHandoff } from "../../../src/features/find/find.ts";
import { renderStatus } from "../../../src/features/status/report.ts";
import { compareWithWorkspace } from "../../../src/features/status/status.ts";
import { readCarriedPatch } from "../../../src/store/carried-patch.ts";
import { openStore } from "../../../src/store/store.ts";
import { writeHandoff } from "../../../src/store/write.ts";
import { COMMAND, type Folder, test } from "../../support/sandbox.ts";
import { apply, handOff, projectIn, shell, TOKEN, treeByAdding } from "../../workspace/support.ts";

async function check(folder: Folder, { handoff }, file: string | null = null) {
  const status = await compareWithWorkspace(await projectIn(folder), handoff, null, file);
  return { ...status, text: renderStatus(status, handoff.bundle) };
}

function run(fields: object) {
  const base = { command: "npm test", cwd: ".", outcome: "passed", exit_code: 0, summary: "", edited_after: [] };
  return { ...base, evidence: "history", fingerprint: null, ...fields };
}

test("failing, uncommitted work reaches a second clone, where one edit makes its result stale", async ({ sandbox }) => {
  const sender = await sandbox.repo("sender");
  const remote = await sandbox.remote(sender);
  await sender.git("switch", "-qc", "topic");
  await sender.commit("Unpushed", { "check.sh": "grep -q fixed work\n" });
  sender.write("work", "broken\n");
  await sender.handoff("run", "--", "sh", "check.sh");
  const exported = await sender.handoff("export", "--no-session", "--objective", "Fix it", "--with-changes", "--push");
  expect(exported.status, exported.stderr).toBe(0);

  const receiver = await sandbox.clone(remote, "receiver");
  expect(await receiver.json("status")).toMatchObject({ state: "stale", changed_paths: ["check.sh", "work"] });
  const choice = await chooseHandoff(await projectIn(receiver));
  await apply(receiver, { handoff: choice.handoff, patch: await readCarriedPatch(choice) });

  const fresh = await receiver.handoff("status", "--json");
  expect([fresh.status, JSON.parse(fresh.stdout)]).toMatchObject([
    0,
    {
      state: "fresh",
      head: { relation: "missing" },
      changed_paths: [],
      tests: [{ command: "sh check.sh", cwd: ".", outcome: "failed", validity: "current" }],
      writers: [],
      superseded_by: [],
    },
  ]);

  receiver.write("work", "fixed\n");
  await receiver.handoff("run", "--", "sh", "check.sh");
  const stale = await receiver.handoff("status");
  expect(stale.status).toBe(3);
  expect(stale.stdout).toContain(
    [
      "Paths that differ:",
      "  work",
      "",
      "Tests (the latest run of each):",
      "  stale       failed   sh check.sh  (the tree has changed)",
      "Run here since the handoff:",
      "  current     passed   sh check.sh",
    ].join("\n"),
  );
});

test("a pass stays current through a commit, an amend and a squash, as HEAD moves", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("First", { a: "1\n" });
  repo.write("b", "1\n");
  const tests = [
    run({ evidence: "observed", fingerprint: await treeByAdding(repo) }),
    run({ command: "npm run unit" }),
    run({ command: "npm run e2e", edited_after: ["b"] }),
  ];
  const sent = await handOff(repo, { withChanges: false, fields: { tests } });
  for (const [script, head] of [
    ["true", { relation: "same" }],
    ["git add -A; git commit -qm second", { relation: "ahead", ahead: 1 }],
    ["git commit -q --amend -m amended", { relation: "ahead", ahead: 1 }],
    ["git reset -q --soft HEAD~2", { relation: "behind", behind: 1 }],
    ["git commit -qm squashed", { relation: "diverged", ahead: 1, behind: 1 }],
  ] as const) {
    await shell(repo, script);
    const status = await check(repo, sent);
    expect(status).toMatchObject({ state: "fresh", head });
    expect(status.tests.map(({ validity }) => validity)).toEqual(["current", "unverified", "stale"]);
  }
  repo.write("a", "2\n");
  const status = await check(repo, sent);
  expect(status).toMatchObject({ state: "stale", changed_paths: ["a"], only_untracked: false });
  expect(status.tests.map(({ validity }) => validity)).toEqual(["stale", "stale", "stale"]);
});

test("it says when only untracked files differ", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await shell(repo, "echo 1 >gone; echo 1 >>README.md");
  const sent = await handOff(repo, { withChanges: false });
  await shell(repo, "rm gone; echo 1 >notes");
  expect(await check(repo, sent)).toMatchObject({
    changed_paths: ["gone", "notes"],
    only_untracked: true,
    text: expect.stringContaining("only in untracked files"),
  });
  await shell(repo, "git checkout -q README.md");
  expect(await check(repo, sent)).toMatchObject({
    changed_paths: ["README.md", "gone", "notes"],
    only_untracked: false,
  });
});

test("a cut list of dirty files makes no unchanged file look changed", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (let index = 0; index < 100; index++) repo.write(`file${index}`, "1\n");
  const sent = await handOff(repo, { withChanges: false, budget: { maxBytes: 4096 } });
  const { dirty } = sent.handoff.bundle.workspace.git;
  repo.write(dirty[0].path, "2\n");
  const status = await check(repo, sent);
  expect(status).toMatchObject({ changed_paths: [dirty[0].path], paths_incomplete: "list-cut" });
  expect(status.possibly_changed_paths).toHaveLength(100 - dirty.length);
});

test("without the handoff's commit, its patch tells what differs, or else the gap is named", async ({ sandbox }) => {
  const sender = await sandbox.repo("sender");
  const receiver = await sandbox.clone(await sandbox.remote(sender), "receiver");
  await sender.commit("Unpushed", { committed: "1\n", "committed-key": TOKEN });
  await shell(sender, `echo 1 | tee same dirty; echo ${TOKEN} >key`);
  receiver.write("same", "1\n");
  const sent = await handOff(sender);
  const file = join(sandbox.root, "handoff.yaml");

  expect(await check(receiver, sent, file)).toMatchObject({
    changed_paths: ["dirty", "key"],
    paths_incomplete: "head-missing",
    text: expect.stringContaining("is missing here"),
  });
  fs.writeFileSync(`${file}.patch`, sent.patch);
  expect(await check(receiver, sent, file)).toMatchObject({
    changed_paths: ["committed", "dirty", "key"],
    possibly_changed_paths: ["committed-key"],
  });
});

test("the tips that continue a handoff supersede it, and a fork beside it does not", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const { repository, settings } = await projectIn(repo);
  const store = await openStore(repository, settings);
  const write = async (parent?) => {
    const task = { id: "1".repeat(16), parent: parent?.handoff.bundle.id ?? null, state: "open" };
    const sent = await handOff(repo, { fields: { task } });
    await writeHandoff(store, sent.handoff);
    return sent;
  };
  const first = await write();
  const [second, fork] = [await write(first), await write(first)];
  const third = await write(second);
  expect((await check(repo, second)).superseded_by).toEqual([third.handoff.bundle.id]);
  expect((await check(repo, fork)).superseded_by).toEqual([]);
});

test("outside a repository, with no handoff named, it says unavailable", async ({ sandbox }) => {
  const folder = sandbox.folder("plain");
  expect(await folder.handoff("status")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^unavailable: /) });
  expect(await folder.json("status")).toMatchObject({
    id: null,
    state: "unavailable",
    changed_paths: [],
    tests: [],
    writers: [],
    superseded_by: [],
  });
});

test("outside a repository and without git, it is unavailable and no result is current", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const tests = [run({ command: "npm test\nfresh: all is well", fingerprint: await treeByAdding(repo) })];
  const file = join(sandbox.root, "handoff.yaml");
  fs.writeFileSync(file, (await handOff(repo, { fields: { tests } })).handoff.text);

  expect(await sandbox.folder("plain").json("status", file)).toMatchObject({
    state: "unavailable",
    tests: [{ validity: "unverified" }],
  });
  const { status, stdout } = await repo.run(process.execPath, [COMMAND, "status", file], {
    env: { PATH: sandbox.bin },
  });
  expect([status, stdout.match(/^(?:fresh|unavailable):/gm)]).toEqual([0, ["unavailable:"]]);
});

test("it gives a commit's id in the same length as the brief", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const commit = (await repo.git("rev-parse", "HEAD")).slice(0, 7);
  await repo.json("export", "--no-session", "--objective", "Ship it");
  await repo.commit("Second");
  expect((await repo.handoff("status")).stdout).toContain(`the handoff's commit ${commit}.`);
  expect((await repo.handoff("show")).stdout).toMatch(new RegExp(`at ${commit}\\b`));
});
