import { expect, test } from "vitest";
import { Fold } from "../../../src/core/history/fold.ts";
import { edit, message, prompt, ran } from "../../support/fold.ts";

function historyOf(events, maxBytes = 4096) {
  const fold = new Fold({ cwd: "/work", maxBytes, testCommands: [] });
  for (const event of events) fold.add(event);
  return fold.finish();
}

test("each run that is kept has its own verdict, however old it is and however long its output", () => {
  const failing = (log) => `${log}\n=== 1 failed, 2 passed in 0.1s ===`;
  const passes = Array.from({ length: 200 }, (_, index) => ran("npm test", 0, `Tests  ${index + 1} passed`));
  const early = [ran("pytest a | cat", 0, failing("")), ran("pytest b | cat", 0, failing("log\n".repeat(10_000)))];
  const { runs } = historyOf([...early, edit("a.py"), ...passes]);
  const summaries = runs.map(({ test }) => `${test.outcome}: ${test.summary}`);
  expect(summaries.slice(0, 2)).toEqual(["failed: 1 failed, 2 passed", "failed: 1 failed, 2 passed"]);
  expect(summaries.slice(-2)).toEqual(["passed: 199 passed", "passed: 200 passed"]);
});

test.for([2, 150, 1000])("more messages of %i characters are kept than a bundle has room for", (length) => {
  const messages = Array.from({ length: 1000 }, () => message("x".repeat(length)));
  const { conversation, completeness } = historyOf([prompt("Go"), ...messages]);
  const leastEntry = `  - text: ${"x".repeat(Math.min(length, 200))}\n    by: agent\n    seq: 2\n`;
  expect(conversation.length * leastEntry.length).toBeGreaterThan(4096);
  expect(conversation.length + completeness.omitted.conversation).toBe(999);
});

test("the largest budget keeps 2,000 recent runs, and an older failure that stands", () => {
  const passes = Array.from({ length: 2500 }, () => ran("npm test", 0, "Tests  2 passed"));
  const { runs, completeness } = historyOf([ran("pytest", 1, "=== 1 failed in 0.1s ==="), ...passes], 1024 * 1024);
  expect(runs[0].test).toMatchObject({ command: "pytest", outcome: "failed" });
  expect([runs.length, completeness.omitted.tests]).toEqual([2001, 500]);
});
