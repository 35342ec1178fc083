import { expect, test } from "vitest";
import { findConstraints } from "../../../src/core/seal/constraints.ts";

const picked = (text) => findConstraints({ text: `Fix the cart. ${text}`, by: "user" }).map((rule) => rule.text);

test.each([
  "Use pnpm, not npm.",
  "Use tabs instead of spaces.",
  "You can't use network calls in tests.",
  "You are not allowed to edit tests.",
  "It must be the same on Windows.",
  "Every route must have a test.",
])("%j is a constraint", (text) => expect(picked(text)).toEqual([text]));

test.each([
  "That must be the bug.",
  "I must have missed it.",
  "I can't log in.",
  "It prints 3 instead of 4.",
  "The tests don't pass.",
])("%j is none", (text) => expect(picked(text)).toEqual([]));

test("a rule that a message repeats counts once, where it was said last", () => {
  const rules = picked("Never use tabs. Do not touch the lock file. Never use tabs.");
  expect(rules).toEqual(["Do not touch the lock file.", "Never use tabs."]);
});
