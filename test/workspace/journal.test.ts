import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { keepOutputEnds } from "../../src/features/run/pass-through.ts";
import { JOURNAL_LIMITS, readJournal, recordRun } from "../../src/workspace/journal.ts";
import { observedRuns } from "../../src/workspace/observed-runs.ts";
import { captureGitState, readWorktree } from "../../src/workspace/workspace.ts";
import { type Folder, test } from "../support/sandbox.ts";
import { open, plainRedactor, shell, TOKEN } from "./support.ts";

const minute = (count: number) => new Date(Date.UTC(2026, 0, 1, 0, count)).toISOString();

async function recorder(folder: Folder) {
  const [repository, redactor] = [await open(folder), await plainRedactor()];
  const before = await readWorktree(repository);
  const run = { cwd: ".", outcome: "passed", exit_code: 0, summary: "", session: null, before };
  return (command: string, time: number, more = {}) => {
    const times = { started_at: minute(time - 1), at: minute(time) };
    recordRun(repository, { ...run, ...times, command, fingerprintAfter: before.fingerprint, ...more }, redactor);
  };
}

async function observed(folder: Folder, since: string | null) {
  const repository = await open(folder);
  return observedRuns(repository, { since, git: await captureGitState(repository) });
}

test("an export takes this worktree's runs since the task began, and those of its tree", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("worktree", "add", "-q", "../linked");
  const linked = sandbox.folder("linked");
  (await recorder(repo))("old, another tree", 1);
  (await recorder(linked))("elsewhere, another tree", 11);
  (await recorder(repo))("recent, another tree", 12);
  for (const folder of [repo, linked]) folder.write("new", "x");
  (await recorder(repo))("old, this tree", 2);
  (await recorder(linked))("elsewhere, this tree", 13);

  expect(await observed(repo, minute(10))).toMatchObject([
    { command: "old, this tree", evidence: "observed", edited_after: [] },
    { command: "recent, another tree", edited_after: ["new"], started_at: minute(11), at: minute(12) },
  ]);
  await repo.git("switch", "-qc", "other");
  expect(await observed(repo, null)).toMatchObject([{ command: "old, this tree" }]);
});

test("the paths that changed after a run are found across commits", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await shell(repo, "echo 1 | tee same edited removed >>README.md");
  (await recorder(repo))("npm test", 1);
  await shell(
    repo,
    "git checkout -q README.md; rm removed; echo 1 >added; git add -A; git commit -qm 1; echo 2 >edited",
  );
  expect(await observed(repo, null)).toMatchObject([{ edited_after: ["README.md", "added", "edited", "removed"] }]);
});

test("a run during which the tree changed has no fingerprint", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  (await recorder(repo))("npm test", 1, { fingerprintAfter: "1".repeat(40) });
  expect(await observed(repo, null)).toMatchObject([{ fingerprint: null, tree_moved: true }]);
});

test("a failure that stands outlives the journal's limit, and one that was cleared does not", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const failed = { outcome: "failed", exit_code: 1 };
  repo.write("work", "broken");
  const broken = await recorder(repo);
  broken("./verify", 1, failed);
  broken("./flaky", 2, failed);
  broken("./flaky", 3);
  await repo.git("stash", "-qu");
  (await recorder(repo))("./verify", 4);
  await repo.git("stash", "pop", "-q");
  repo.write("notes", "x");
  const record = await recorder(repo);
  for (let time = 5; time < JOURNAL_LIMITS.runs + 10; time++) record("./lint", time);

  const runs = readJournal(await open(repo), { since: null, fingerprint: null });
  expect(runs).toHaveLength(JOURNAL_LIMITS.runs + 1);
  expect(runs.filter(({ command }) => command !== "./lint")).toMatchObject([{ command: "./verify", ...failed }]);
});

test("the journal keeps the newest runs, redacted, and survives what a crash leaves", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  repo.write(`${TOKEN}.txt`, "x");
  const record = await recorder(repo);
  const folder = join(repo.dir, ".git/handoff/runs");
  repo.write(".git/handoff/runs/abandoned.json.tmp", "{");
  fs.utimesSync(join(folder, "abandoned.json.tmp"), 0, 0);
  for (let time = 1; time <= JOURNAL_LIMITS.runs + 5; time++) record(`deploy ${TOKEN}`, time, { summary: TOKEN });

  const names = fs.readdirSync(folder).sort();
  expect(names).toHaveLength(JOURNAL_LIMITS.runs);
  expect(fs.readFileSync(join(folder, names[0]), "utf8")).not.toContain(TOKEN);
  fs.truncateSync(join(folder, names[0]), 20);
  const runs = readJournal(await open(repo), { since: null, fingerprint: null });
  expect([runs.length, runs[0].at]).toEqual([JOURNAL_LIMITS.runs - 1, minute(7)]);
});

test("of a long output, whole lines from both ends are kept", () => {
  const all = Buffer.from(Array.from({ length: 100_000 }, (_, index) => `<${index}>\n`).join(""));
  for (const size of [1000, 70_001, all.length]) {
    const ends = keepOutputEnds();
    for (let start = 0; start < all.length; start += size) ends.add(all.subarray(start, start + size));
    expect(ends.text().length).toBeLessThanOrEqual(256 * 1024);
    const numbers = ends
      .text()
      .trimEnd()
      .split("\n")
      .map((line) => Number(/^<(\d+)>$/.exec(line)?.[1]));
    expect([numbers[0], numbers.at(-1)]).toEqual([0, 99_999]);
    expect(numbers.filter((number, index) => index > 0 && number !== numbers[index - 1] + 1)).toHaveLength(1);
  }
});
