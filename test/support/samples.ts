/**
 * The seeds of a generated test. `npm run test:long` takes the short sample, and `test:full` the full one, which alone is
 * large enough for the checks of what the journeys met. HANDOFF_TEST_SEED and HANDOFF_TEST_RUNS choose others.
 */
export function sampleOf(samples: Record<"short" | "full", { first: number; runs: number }>) {
  const { HANDOFF_TEST_SEED: first, HANDOFF_TEST_RUNS: runs, HANDOFF_TEST_SAMPLE: size } = process.env;
  const usual = size === "full" || runs ? samples.full : samples.short;
  return { first: Number(first ?? usual.first), runs: Number(runs ?? usual.runs) };
}
