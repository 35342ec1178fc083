import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";
import { shell } from "../../workspace/support.ts";

const [FAILED, PASSED] = ["# tests 1\n# pass 0\n# fail 1", "# tests 1\n# pass 1\n# fail 0"];

/** A session of a minute ago, whose records are two seconds apart. It edited `src/a.js`, and the tests then passed. */
async function afterPass(sandbox, command = "npm test") {
  const start = Date.now() - 60_000;
  const at = (seconds: number) => new Date(start + seconds * 1000);
  sandbox.env.GIT_COMMITTER_DATE = at(-60).toISOString();
  const repo = await sandbox.repo();
  await repo.commit("Files", { "src/a.js": "1", "src/b.js": "1" });
  delete sandbox.env.GIT_COMMITTER_DATE;
  repo.write("src/a.js", "2");
  repo.backdate();
  let records = 0;
  const session = new ClaudeSession(repo, () => at(2 * records++)).user("Fix a").edit("src/a.js");
  session.bash(command, PASSED).say("All tests pass.").settle();
  return { repo, session, duringRun: at(7) };
}

async function exported(repo, ...flags: string[]) {
  await repo.json("export", ...flags);
  return repo.json("status");
}

test.for([
  ["an edit", "echo 3 >src/b.js", ["src/b.js"]],
  ["an edit that was committed", "echo 3 >src/b.js; git commit -qam 1", ["src/b.js"]],
  ["the session's edit taken back", "git checkout -q src/a.js", ["src/a.js"]],
  ["a deleted file", "rm src/b.js", ["src/b.js"]],
  ["a deleted folder, committed", "rm -r src; git commit -qam 1", ["src/a.js", "src/b.js"]],
  ["a commit of the same files", "git commit -qam 1", []],
])("after the session: %s", async ([, line, changed], { sandbox }) => {
  const { repo } = await afterPass(sandbox);
  await shell(repo, line);
  const validity = changed.length > 0 ? "stale" : "unverified";
  expect((await exported(repo)).tests).toMatchObject([{ outcome: "passed", validity, edited_after: changed }]);
  expect((await repo.handoff("show")).stdout.includes("says that tests pass")).toBe(changed.length > 0);
});

test.for([
  ["npm test | tail; git status", "unverified"],
  ["npm test && ./configure", "stale"],
])("a file that is written during `%s` leaves the pass %s", async ([command, validity], { sandbox }) => {
  const { repo, duringRun } = await afterPass(sandbox, command);
  repo.write("src/b.js", "2");
  fs.utimesSync(join(repo.dir, "src/b.js"), duringRun, duringRun);
  expect((await exported(repo)).tests).toMatchObject([{ outcome: "passed", validity }]);
});

test.for([
  ["git stash -q", "stale"],
  ["git reset -q --hard", "stale"],
  ["git clean -fdq", "unverified"],
])("after a pass on the user's own edit, the agent runs %s", async ([line, validity], { sandbox }) => {
  const start = Date.now() - 60_000;
  sandbox.env.GIT_COMMITTER_DATE = new Date(start - 60_000).toISOString();
  const repo = await sandbox.repo();
  repo.write("README.md", "Mine\n");
  repo.backdate();
  let records = 0;
  const session = new ClaudeSession(repo, () => new Date(start + 2000 * records++)).user("Check it");
  session.bash("npm test", PASSED).bash(line).settle();
  await shell(repo, line);
  expect((await exported(repo)).tests).toMatchObject([{ outcome: "passed", validity }]);
});

test("what a run writes itself is no change", async ({ sandbox }) => {
  const { repo, duringRun } = await afterPass(sandbox);
  repo.write("report.xml", "<ok/>");
  fs.utimesSync(join(repo.dir, "report.xml"), duringRun, duringRun);
  expect((await exported(repo)).tests).toMatchObject([{ validity: "unverified" }]);
});

test("a pass in another worktree does not clear a failure, which the task's next handoff keeps", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  await repo.git("worktree", "add", "-q", "--detach", "../base");
  const session = new ClaudeSession(repo).user("Fix a").edit("README.md").bash("npm test", FAILED, 1);
  session.bash("cd ../base && npm test", PASSED).say("Stopping.").settle();
  const { id, tests } = await exported(repo);
  expect(tests).toMatchObject([{ outcome: "failed" }, { outcome: "unknown", cwd: "…/base" }]);

  repo.write("README.md", "changed");
  const next = await exported(repo, "--no-session", "--parent", id, "--next", "Go on");
  expect(next.failures).toMatchObject([{ from: id, validity: "stale", edited_after: ["README.md"] }]);
});

test("a session that only ends in another worktree keeps its failure of this one", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("worktree", "add", "-q", "--detach", "../base");
  const folder = { sandbox, dir: repo.dir };
  const session = new ClaudeSession(folder).user("Compare").bash("npm test", FAILED, 1).bash("cd ../base");
  folder.dir = join(sandbox.root, "base");
  session.bash("npm test", PASSED).say("It passes there.").settle();
  expect((await exported(repo, "--session", session.id)).failures).toMatchObject([{ cwd: "." }]);
});

test("status keeps a failure through a later run without a result, until a pass", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const verify = async (script: string) => {
    fs.writeFileSync(join(sandbox.bin, "verify"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    await repo.handoff("run", "--", "verify");
  };
  await repo.json("export", "--no-session", "--objective", "Verify");
  await verify("exit 1");
  await verify("kill -TERM $$");
  expect(await repo.json("status")).toMatchObject({
    later_runs: [{ outcome: "failed" }, { outcome: "unknown" }],
    failures: [{ command: "verify", validity: "current" }],
  });
  expect((await repo.handoff("status")).stdout).toContain("1 check failed");

  repo.write("fix", "1");
  expect(await repo.json("status")).toMatchObject({ later_runs: [], failures: [{ validity: "stale" }] });
  expect((await repo.handoff("status")).stdout).toMatch(/stale +failed +verify/);

  await verify("exit 0");
  const status = await repo.json("status");
  expect(status.later_runs).toMatchObject([{ outcome: "passed" }]);
  expect(status).not.toHaveProperty("failures");
});

test("an edited path that no file can have does not stop an export", async ({ sandbox }) => {
  const { repo, session } = await afterPass(sandbox);
  session.edit(`${"a/".repeat(50_000)}b.js`).settle();
  const { tests } = await repo.json("export");
  expect(tests.map(({ outcome }) => outcome)).toEqual(["passed"]);
});
