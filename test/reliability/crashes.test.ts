import fc from "fast-check";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";
import { crashWorld } from "./crashes.ts";

test("kill -9 of export, push, fetch, resume --apply and forget loses nothing and needs no repair", async ({
  sandbox,
}) => {
  const { round, kills } = await crashWorld(sandbox);
  const percents = fc.sample(fc.noBias(fc.integer({ min: 30, max: 90 })), { seed: 7, numRuns: 5 });
  // The locks that a crash leaves on the store's refs have a test of their own. These are on the user's.
  await round((command) => (command === "resume" ? { transaction: 1 } : null));
  expect(kills).toEqual(["resume"]);
  await round(() => ({ share: percents.pop() / 100 }));
  expect(kills.length).toBeGreaterThan(1);
});
