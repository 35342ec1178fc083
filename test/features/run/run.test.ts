import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readJournal } from "../../../src/workspace/journal.ts";
import { observedRuns } from "../../../src/workspace/observed-runs.ts";
import { captureGitState } from "../../../src/workspace/workspace.ts";
import { COMMAND, type Folder, test } from "../../support/sandbox.ts";
import { open, TOKEN } from "../../workspace/support.ts";

const journal = async (folder: Folder) => readJournal(await open(folder), { since: null, fingerprint: null });

test("input, both outputs, arguments and the exit code pass through, and the run is recorded", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("More", {
    "sub/check": `cat; printf '\\033[1m%s|' "$@"; echo "bad $DEPLOY_TOKEN" >/dev/stderr; exit 7`,
  });
  const args = ["handoff", "run", "--", "sh", "check", "a b", "--json", "--", "-h"];

  const result = await sandbox.folder("repo/sub").run("git", args, { input: "in|", env: { DEPLOY_TOKEN: TOKEN } });

  const stdout = "in|\x1b[1ma b|\x1b[1m--json|\x1b[1m--|\x1b[1m-h|";
  expect(result).toEqual({ status: 7, stdout, stderr: `bad ${TOKEN}\n` });
  const runs = await journal(repo);
  expect(runs).toMatchObject([
    {
      command: "sh check 'a b' --json -- -h",
      cwd: "sub",
      outcome: "failed",
      exit_code: 7,
      summary: expect.stringContaining("bad "),
      branch: "main",
      fingerprint: await repo.git("rev-parse", "HEAD^{tree}"),
    },
  ]);
  expect(JSON.stringify(runs)).not.toContain(TOKEN);
});

test("a command that changes the tree validates none", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  expect((await repo.handoff("run", "--", "touch", "new")).stderr).toContain("validates no tree");
  expect(await journal(repo)).toMatchObject([{ outcome: "passed", fingerprint: null, tree_moved: true }]);
});

test("a signal reaches the command, and a stopped run is no pass", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const script = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.05; done";
  const child = spawn(process.execPath, [COMMAND, "run", "--", "sh", "-c", script], {
    cwd: repo.dir,
    env: sandbox.env,
  });
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect((await repo.handoff("run", "--", "sh", "-c", "kill -9 $$")).status).toBe(137);
  expect(await journal(repo)).toMatchObject([{ outcome: "unknown" }, { outcome: "unknown", exit_code: null }]);
});

test("large output arrives whole, streams keep their order, and a closed pipe ends the command", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const script = `git handoff run -- head -c 30000000 /dev/zero | wc -c
    git handoff run -- sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1
    git handoff run -- yes | head -n 1`;
  expect((await repo.run("sh", ["-c", script])).stdout.trim()).toBe("30000000\n1\n2\n3\ny");
});

test("a process that the command leaves behind does not hold it up", async ({ sandbox }) => {
  const { stdout } = await (await sandbox.repo()).handoff("run", "--", "sh", "-c", "sleep 600 & echo $!");
  expect(process.kill(Number.parseInt(stdout, 10))).toBe(true);
});

test("a program that cannot start gives the shell's status and is not recorded", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  expect(await repo.handoff("run", "--", "npm test")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("sh -c"),
  });
  expect((await repo.handoff("run", "--", "./README.md")).status).toBe(126);
  expect(await journal(repo)).toEqual([]);
});

test("the command runs outside a repository, with a broken config, and with no journal to write", async ({
  sandbox,
}) => {
  const [broken, sealed] = [await sandbox.repo("broken"), await sandbox.repo("sealed")];
  broken.write(".handoffrc", "maxBytes: [");
  // Permissions would not stop root.
  sealed.write(".git/handoff", "");
  for (const [folder, warning] of [
    [sandbox.folder("plain"), "not in a git repository"],
    [broken, ".handoffrc"],
    [sealed, `--add-dir ${sealed.dir}/.git`],
  ] as const) {
    const result = await folder.handoff("run", "--", "echo", "ran");
    expect(result).toEqual({ status: 0, stdout: "ran\n", stderr: expect.stringContaining(warning) });
  }
  expect(await journal(broken)).toHaveLength(1);
});

test("runs that end at the same time are all recorded", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await Promise.all([1, 2, 3, 4].map((index) => repo.handoff("run", "--", "echo", String(index))));
  expect((await journal(repo)).map(({ command }) => command).sort()).toEqual(["echo 1", "echo 2", "echo 3", "echo 4"]);
});

test("a run counts for this tree only if it ran here, however it got elsewhere", async ({ sandbox }) => {
  const [repo, other] = [await sandbox.repo(), await sandbox.repo("other")];
  for (const folder of [repo, other]) await folder.commit("Check", { "web/check.sh": "exit 0" });
  await repo.git("worktree", "add", "-q", "nested");
  fs.symlinkSync(other.dir, join(repo.dir, "link"));
  const lines = ["cd web && sh check.sh", "cd link/web && sh check.sh", "sh nested/web/check.sh", "cd ../other; true"];
  for (const line of lines) await repo.handoff("run", "--", "sh", "-c", line);
  expect(await journal(repo)).toMatchObject([
    { outcome: "passed", cwd: "web", check: "sh check.sh", summary: "exit 0, no test count" },
    { outcome: "unknown", summary: "it ran outside this worktree; exit 0, no test count" },
    { outcome: "unknown", summary: expect.stringContaining("files outside this worktree") },
    { outcome: "unknown" },
  ]);
});

test("a run counts for the worktree and folder that it checks, wherever it starts", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("Check", { "web/check.sh": "exit 1" });
  await repo.git("worktree", "add", "-q", "../second");
  await sandbox.folder("second").handoff("run", "--", "sh", "-c", `cd ${repo.dir}/web && sh check.sh`);
  await repo.handoff("run", "--", "sh", "-c", "cd web && sh check.sh & wait $!");
  const { tests } = await repo.json("export", "--no-session");
  expect(tests).toMatchObject([{ outcome: "failed", cwd: "web" }, { cwd: "web" }]);
});

test.for([
  [["stash", "-q"], ["stash", "pop", "-q"], "stashed"],
  [["switch", "-q", "--detach", "HEAD~1"], ["switch", "-q", "-"], "another commit"],
])("a pass between `git %s` and its return is not one of the work", async ([away, back, reason], { sandbox }) => {
  const repo = await sandbox.repo();
  await repo.commit("Good", { state: "good" });
  if (away[0] === "stash") repo.write("state", "bad");
  else await repo.commit("Bad", { state: "bad" });
  const check = () => repo.handoff("run", "--", "grep", "-q", "good", "state");
  const outcomes = async () => {
    const repository = await open(repo);
    return observedRuns(repository, { since: "2000-01-01T00:00:00Z", git: await captureGitState(repository) });
  };
  await check();
  await repo.git(...away);
  await check();
  expect(await outcomes()).toMatchObject([{ outcome: "failed" }, { outcome: "passed" }]);
  await repo.git(...back);
  repo.write("state", "still bad");
  expect(await outcomes()).toMatchObject([
    { outcome: "failed" },
    { outcome: "unknown", summary: expect.stringContaining(reason) },
  ]);
});
