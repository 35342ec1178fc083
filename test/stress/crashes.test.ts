import fc from "fast-check";
import { expect } from "vitest";
import { crashWorld } from "../reliability/crashes.ts";
import { test } from "../support/sandbox.ts";

const KILLS = 200;

test(`kill -9 at ${KILLS} random moments`, { timeout: 3_600_000 }, async ({ sandbox }) => {
  const { round, kills } = await crashWorld(sandbox);
  // In the first fifth, Node is still starting. A command that ends before its moment does not count.
  const percents = fc.sample(fc.noBias(fc.integer({ min: 20, max: 100 })), { seed: 2026, numRuns: 3 * KILLS });
  for (let number = 0; kills.length < KILLS && percents.length > 0; number++) {
    // A whole round now and then keeps the durations in step with the machine's load.
    await round(() => (number % 10 === 0 ? null : { share: percents.pop() / 100 }));
  }
  expect(kills.length).toBeGreaterThanOrEqual(KILLS);
  expect(new Set(kills)).toEqual(new Set(["export", "push", "fetch", "resume", "forget"]));
});

test("kill -9 inside each change of refs, while git holds its locks", async ({ sandbox }) => {
  const { round, kills } = await crashWorld(sandbox);
  for (let transaction = 1, before = -1; kills.length > before; transaction++) {
    before = kills.length;
    await round(() => ({ transaction }));
  }
  expect(kills.length).toBeGreaterThan(10);
});
