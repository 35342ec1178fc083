import { expect, test } from "vitest";
import { sampleOf } from "../support/samples.ts";
import { tally } from "./invariants.ts";
import { Journey } from "./journey.ts";

// A task makes up to eight hops, and after each the brief is compared with a model that forgets nothing. To repeat one
// journey: HANDOFF_TEST_SEED=17 HANDOFF_TEST_RUNS=1.
const { first: FIRST, runs: RUNS } = sampleOf({ short: { first: 3, runs: 1 }, full: { first: 1, runs: 3 } });

test.for(Array.from({ length: RUNS }, (_, index) => FIRST + index))("journey %i forgets nothing", async (seed) => {
  const journey = new Journey(seed);
  try {
    await journey.run();
  } catch (error) {
    error.message += `\n\nSeed ${seed}, after these steps:\n${journey.log.join("\n")}\n`;
    throw error;
  }
});

test.skipIf(RUNS < 3)("the journeys took every kind of hop, and outgrew their budgets", () => {
  console.info(tally);
  for (const [name, count] of Object.entries(tally)) expect(count, name).toBeGreaterThan(0);
});
