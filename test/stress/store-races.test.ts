import { expect } from "vitest";
import { checkConvergence } from "../store/convergence.ts";
import { listed, team } from "../store/world.ts";
import { type Folder, test } from "../support/sandbox.ts";

const MINUTES = 60_000;
const times = (count: number) => Array.from({ length: count }, (_, index) => index);

async function exportTask(folder: Folder, objective: string) {
  const bundle = await folder.json("export", "--no-session", "--new-task", "--objective", objective);
  expect(bundle).toHaveProperty("id");
  return bundle.id;
}

test("32 processes that export at once across worktrees lose none", { timeout: 10 * MINUTES }, async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (const index of times(4)) await repo.git("worktree", "add", "-q", `../tree-${index}`);
  const made = await Promise.all(
    times(32).map((index) => exportTask(sandbox.folder(`tree-${index % 4}`), `Task ${index}`)),
  );
  expect((await listed(repo)).sort()).toEqual(made.sort());
  expect((await repo.git("notes", "--ref=handoff", "show")).split("\n")).toHaveLength(32);
  await repo.git("fsck", "--strict");
});

test("8 clones that push 5 handoffs each at once lose none", { timeout: 10 * MINUTES }, async ({ sandbox }) => {
  const { origin, bob } = await team(sandbox);
  const work = times(8).map(async (number) => {
    const clone = await sandbox.clone(origin, `clone-${number}`);
    const made = [];
    for (const index of times(5)) {
      const id = await exportTask(clone, `Task ${number}.${index}`);
      expect(await clone.json("push")).toMatchObject({ pushed: [{ id }] });
      made.push(id);
    }
    return made;
  });
  const made = (await Promise.all(work)).flat();
  expect((await listed(bob)).sort()).toEqual(made.sort());
  expect((await origin.git("notes", "--ref=handoff", "show", "main")).split("\n")).toHaveLength(40);
  await origin.git("fsck", "--strict");
});

test("three clones converge, in many orders", { timeout: 30 * MINUTES }, () =>
  checkConvergence({ seed: 2026, numRuns: 12, steps: 30 }),
);
