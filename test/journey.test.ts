import fs from "node:fs";
import { expect } from "vitest";
import { ClaudeSession } from "./support/claude-session.ts";
import { Sandbox, builtTest as test } from "./support/sandbox.ts";

const everyObject = (repo) => repo.git("cat-file", "--batch-all-objects", "--batch");

test.for(["codex/limit", "claude/limit"])(
  "%s goes from a feature branch to a plain clone",
  async (scenario, { sandbox, onTestFinished }) => {
    const a = await sandbox.shop();
    const remote = await sandbox.remote(a);
    await a.git("switch", "-qc", "private");
    const unchosen = await a.json("export", "--no-session", "--objective", "UNCHOSEN-OTHER-BRANCH");
    await a.git("switch", "-qc", "discounts");
    await a.commit("Begin");
    await a.applyWork(scenario);
    a.write(".env.local", "PASSWORD=FAKE-hunter2-tool-output\n");
    const truth = sandbox.plant(scenario, a);
    const index = fs.readFileSync(`${a.dir}/.git/index`);

    const fuller = await a.json("export");
    const chosen = await a.json("export", "--omit", "conversation");
    const push = await a.handoff("push");

    expect(fs.readFileSync(`${a.dir}/.git/index`)).toEqual(index);
    expect(push.stdout).toContain(chosen.id.slice(0, 8));
    expect(push.stderr).toContain("readable");
    expect(await a.git("notes", "--ref=handoff", "show")).toContain(chosen.id);
    const published = await everyObject(remote);
    for (const absent of ["UNCHOSEN-OTHER-BRANCH", unchosen.id, fuller.conversation[0].text])
      expect(published).not.toContain(absent);
    for (const objects of [published, await everyObject(a)]) {
      for (const canary of [...truth.must_not_appear, sandbox.home]) expect(objects).not.toContain(canary);
    }

    const machineB = Object.assign(new Sandbox(), { startsBuiltCommand: true });
    onTestFinished(() => machineB.remove());
    const b = await machineB.clone(remote, "shop");
    const { stdout: brief, stderr, status } = await b.handoff("show");

    expect(status).toBe(0);
    expect(stderr).toContain("the only open task");
    expect(brief).toContain("stopped at its usage limit");
    expect(brief).toContain("says that tests pass, but `src/discount.js` changed after the last run. Run `npm test`.");
    expect(brief).toContain("Request 3 of the session is UNFINISHED after 1 tool call.");
    expect(brief).toContain(`> - ${truth.objective}`);
    expect(brief).toContain("> Now reject expired codes too.");
    expect(brief).not.toContain("git-handoff resume:");
    expect(await b.json("show")).toEqual(chosen);
  },
);

test("failing work and an unpushed commit arrive whole, and one edit makes the result stale", async ({ sandbox }) => {
  const a = await sandbox.shop();
  const remote = await sandbox.remote(a);
  await a.git("switch", "-qc", "discounts");
  await a.commit("Not pushed", { "docs/notes.md": "Codes are case-sensitive.\n" });
  await a.applyWork("codex/limit");
  sandbox.plant("codex/limit", a);
  expect((await a.handoff("run", "--", "node", "--test")).status).toBe(1);
  const sent = await a.json("export", "--with-changes", "--push");

  const b = await sandbox.clone(remote, "b");
  const unnamed = await b.handoff("resume", "--apply");
  expect(unnamed.status).toBe(3);
  expect(await b.git("status", "--porcelain")).toBe("");

  const { stdout: brief } = await b.handoff("resume", "discounts", "--apply");
  expect(brief).toContain("Your working tree is the one that was handed off.");
  expect(brief).toMatch(/`node --test` \| failed .*\| yes/);
  expect(await b.git("branch", "--show-current")).toBe("discounts");
  const observed = async () => (await b.json("status")).tests.find(({ command }) => command === "node --test");
  expect(await observed()).toMatchObject({ outcome: "failed", validity: "current" });
  await b.git("add", "-A");
  expect(await b.git("write-tree")).toBe(sent.workspace.git.fingerprint);

  b.write("src/discount.js", "// changed\n");
  expect(await observed()).toMatchObject({ validity: "stale" });
});

test("Codex to Claude and back, across two clones, is one task that does not grow", async ({ sandbox }) => {
  const a = await sandbox.shop();
  const remote = await sandbox.remote(a);
  const truth = sandbox.plant("codex/limit", a);
  const first = await a.json("export", "--decision", "Codes are stored in capitals", "--push");

  const b = await sandbox.clone(remote, "b");
  const stranger = new ClaudeSession(b, () => new Date(0))
    .user("Fix the logo")
    .bash("git handoff show", (await b.handoff("show")).stdout)
    .settle();
  const claude = new ClaudeSession(b).user("Carry on. Do not rename any file.");
  claude
    .bash("git handoff resume", (await b.run("git", ["handoff", "resume"], { env: claude.env })).stdout)
    .say("Expired codes are rejected.");
  const second = await b.json("export", "--session", claude.id, "--push");

  expect(second.task).toEqual({ id: first.task.id, parent: first.id, state: "open" });
  expect(second.objective).toMatchObject({ text: truth.objective, by: "user", from: first.id });
  expect(second.decisions).toMatchObject([{ text: "Codes are stored in capitals", by: "host", from: first.id }]);
  expect(second.constraints.map(({ text }) => text)).toEqual([
    ...first.constraints.map(({ text }) => text),
    "Do not rename any file.",
  ]);
  expect((await b.json("export", "--session", claude.id)).id).toBe(second.id);
  expect((await b.json("export", "--session", stranger.id)).task.id).not.toBe(first.task.id);

  await a.handoff("fetch");
  expect((await a.json("export")).id).toBe(first.id);
  // What was only fetched is inherited when it is named.
  const third = await a.json("export", "--next", "Open the pull request", "--parent", second.id);
  expect(third.task).toMatchObject({ id: first.task.id, parent: second.id });
  expect(third.objective).toEqual(first.objective);
  expect(third.constraints).toHaveLength(second.constraints.length);
  const texts = third.instructions.map(({ text }) => text);
  expect(texts).toEqual([...new Set(texts)]);
  const { handoffs } = await a.json("list", "--task", first.task.id);
  expect(handoffs.map(({ provider }) => provider)).toEqual(["codex", "claude", "codex"]);
});

test("the demo catches the false claim, delivers the work, and leaves nothing behind", async ({ sandbox }) => {
  const { status, stdout } = await sandbox.folder("anywhere").handoff("demo");

  expect(status).toBe(0);
  expect(stdout).toContain("says that tests pass, but `src/discount.js` changed after the last run");
  expect(stdout).toContain("the tree is identical to the handoff's");
  expect(stdout).toMatch(/current +failed +node --test/);
  expect(stdout).not.toMatch(/CANARY|FAKE-/);
  expect(fs.readdirSync(sandbox.env.TMPDIR).filter((name) => name.includes("demo"))).toEqual([]);
});
