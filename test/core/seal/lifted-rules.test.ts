import { expect, test } from "vitest";
import { findConstraints } from "../../../src/core/seal/constraints.ts";
import { emptyDraft } from "../../../src/core/seal/draft.ts";
import { fitWithRevisions } from "../../../src/core/seal/lifted-rules.ts";

test("many lifted rules are struck in a few tries, and one that still binds is kept", () => {
  const modules = Array.from({ length: 100 }, (_, number) => `module${number}`);
  const instructions = [
    ...modules.map((name) => `Do not touch ${name}.`),
    "Never use tabs.",
    ...modules.map((name) => `Actually you can edit ${name}.`),
  ].map((text, seq) => ({ text, by: "user", seq, at: new Date(seq * 1000).toISOString() }));
  const constraints = instructions.flatMap(findConstraints);
  let tries = 0;
  // It has room for two rules, and none for a sentence that lifts one.
  const fit = (draft) => {
    tries += 1;
    const rules = draft.constraints.filter(({ via }) => via !== "revision");
    return rules.slice(0, 2).map(({ text }) => text);
  };

  const draft = { ...emptyDraft("2026-01-01T00:00:00Z", { id: "a", parent: null }), instructions, constraints };
  expect(fitWithRevisions(draft, { fit, wordsIn: (rules) => rules.join("\n") })).toEqual(["Never use tabs."]);
  expect(tries).toBeLessThan(8);
});
