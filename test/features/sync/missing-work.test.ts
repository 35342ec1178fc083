import { expect } from "vitest";
import { linkCommits } from "../../../src/store/write.ts";
import { push, save, storeOf, team } from "../../store/world.ts";
import { test } from "../../support/sandbox.ts";

test("work counts as pushed once the commit that replaced its own is", async ({ sandbox }) => {
  const { ann } = await team(sandbox);
  const earlier = await ann.git("rev-parse", "HEAD");
  const from = await ann.commit("Add a cart", { "cart.js": "begun\n" });
  await save(ann);
  await ann.git("commit", "-q", "--amend", "-m", "Add the cart");
  const successors = [earlier, await ann.git("rev-parse", "HEAD")];
  await linkCommits(
    await storeOf(ann),
    successors.map((to) => ({ from, to })),
  );
  const warnings = async () =>
    (await push(ann, { dryRun: true })).notices.filter((line) => /Push the branch/.test(line));

  expect(await warnings()).toHaveLength(1);
  await ann.git("push", "-q", "origin", "main");
  expect(await warnings()).toEqual([]);
});
