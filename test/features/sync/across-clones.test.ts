import { expect } from "vitest";
import { forgetHandoffs } from "../../../src/features/forget/forget.ts";
import { fetchHandoffs } from "../../../src/features/sync/fetch.ts";
import { recordRewrites } from "../../../src/store/rewrites.ts";
import { ids, objectsAfterPruning, projectOf, push, save, storeOf, team } from "../../store/world.ts";
import { test } from "../../support/sandbox.ts";

async function amend(folder) {
  const from = await folder.git("rev-parse", "HEAD");
  await folder.git("commit", "-q", "--amend", "--allow-empty", "-m", "Reworded");
  const to = await folder.git("rev-parse", "HEAD");
  await recordRewrites(await storeOf(folder), [{ from, to }]);
  return to;
}

test("a rewrite reaches the handoffs of each remote, whichever is fetched first", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const other = await sandbox.remote(ann, "private");
  const { id } = await save(ann);
  await push(ann, { remote: "private" });
  await bob.git("remote", "add", "private", other.dir);
  await bob.git("switch", "-q", "--detach");
  const commit = await amend(bob);
  await fetchHandoffs(await projectOf(bob), { remote: "origin" });
  expect((await push(bob, { remote: "private" })).notices).toEqual([expect.stringMatching(/^Attached 1 handoff/)]);
  expect(await other.git("notes", "--ref=handoff", "show", commit)).toContain(id);
});

test("forget --grep finds the title that a rewrite copied from a teammate's handoff", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const { id } = await save(ann, { title: "Log in as zebra" });
  await push(ann);
  await fetchHandoffs(await projectOf(bob));
  await amend(bob);
  for (const folder of [ann, bob]) {
    const { forgotten } = await forgetHandoffs(await projectOf(folder), { grep: "Zebra", push: true });
    expect(forgotten).toEqual([id]);
  }
  expect(await objectsAfterPruning(bob)).not.toContain("zebra");
});

test("a chain that begins anew is held by what that remote's last handoff of the task left out", async ({
  sandbox,
}) => {
  const { ann, bob } = await team(sandbox);
  const other = await sandbox.remote(ann, "private");
  await bob.git("remote", "add", "private", other.dir);
  const first = await save(ann, { session: "one", omit: ["conversation"] });
  await push(ann, { remote: "origin" });
  await save(ann, { session: "one", after: first });
  await push(ann, { remote: "private" });
  await fetchHandoffs(await projectOf(bob), { remote: "private" });

  const anew = await save(bob, { session: "one", after: { task: first.task } });
  const next = await save(bob, { session: "two", after: anew });
  await expect(push(bob)).rejects.toThrow(/was made without `--omit conversation`/);
  expect(ids((await push(bob, { remote: "private" })).pushed)).toEqual([next.id]);
});

test("a teammate who continues a handoff decides what to leave out of their own", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const first = await save(ann, { session: "one", omit: ["conversation"] });
  await push(ann);
  const next = await save(bob, { session: "two", after: first });
  expect(ids((await push(bob)).pushed)).toEqual([next.id]);
});
