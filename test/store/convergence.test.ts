import { test } from "vitest";
import { checkConvergence } from "./convergence.ts";

test("any order of export, push, fetch and forget on three clones converges", () =>
  checkConvergence({ seed: 7, numRuns: 1, steps: 16 }));
