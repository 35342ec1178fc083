import { expect, test } from "vitest";
import { sampleOf } from "../support/samples.ts";
import { PERMITTED_KINDS } from "./content.ts";
import { lookOutside, tally } from "./invariants.ts";
import { publishEncrypted, publishEverything, publishFromOtherWorktree, takeStep } from "./steps.ts";
import { openWorld } from "./world.ts";

// Every kind of content carries a canary, and two users do things in any order. No canary that the settings withhold at
// that moment may reach a remote or a comment. To repeat one journey: HANDOFF_TEST_SEED=17 HANDOFF_TEST_RUNS=1.
const { first: FIRST, runs: RUNS } = sampleOf({ short: { first: 5, runs: 1 }, full: { first: 5, runs: 3 } });
const STEPS = 20;

test.for(Array.from({ length: RUNS }, (_, index) => FIRST + index))("journey %i leaks nothing", async (seed) => {
  const world = await openWorld(seed);
  world.outside = lookOutside(world);
  tally.journeys++;
  try {
    for (let step = 0; step < STEPS; step++) await takeStep(world);
    await publishFromOtherWorktree(world);
    await publishEverything(world);
    if (seed % 3 === 2) await publishEncrypted(world);
  } catch (error) {
    error.message += `\n\nSeed ${seed}, after these steps:\n${world.log.join("\n")}\n`;
    throw error;
  }
});

test.skipIf(RUNS < 3)("the journeys published every kind of content, and met settings that held some back", () => {
  const { arrived, ...counts } = tally;
  console.info(counts);
  expect(PERMITTED_KINDS.filter((kind) => !arrived.has(kind))).toEqual([]);
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(0);
});
