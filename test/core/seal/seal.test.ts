import fc from "fast-check";
import { expect, test } from "vitest";
import { readHandoffText } from "../../../src/core/bundle/read-handoff.ts";
import { runs, sessionEvents } from "../../support/arbitraries.ts";
import { edit, message, prompt, ran, sealEvents } from "../../support/fold.ts";
import { makeHandoff } from "../../support/handoffs.ts";

const budgets = fc.integer({ min: 4096, max: 20_000 });
const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

test("any events give a valid bundle within its budget, and the same bytes twice", async () => {
  await fc.assert(
    fc.asyncProperty(sessionEvents, budgets, async (events, maxBytes) => {
      const { text, document } = await sealEvents(events, { maxBytes });
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
      expect((await readHandoffText(text, "bundle")).document).toEqual(document);
      expect((await sealEvents(events, { maxBytes })).text).toBe(text);
    }),
    runs(80),
  );
});

test("no part of a planted secret survives, wherever the cut falls", async () => {
  const body = "Zq7Xw2Lk9Vb4Nm6Rt1Yp8Hs3Jd5Fg0CaUeIo";
  const edges = fc.oneof(fc.nat(3000), fc.integer({ min: 256 * 1024 - 60, max: 256 * 1024 }));
  await fc.assert(
    fc.asyncProperty(edges, fc.nat(3000), budgets, async (before, after, maxBytes) => {
      const text = `${"lorem ".repeat(before / 6)}${".".repeat(before % 6)} ${"ghp"}_${body} ${"ipsum ".repeat(after / 6)}`;
      const events = [
        prompt(text),
        message(text),
        prompt("yes"),
        ran(`echo ${text}`),
        ran("npm test", 1, `not ok 1 - ${text}`),
        { kind: "plan", steps: [{ text, status: "pending" }] },
      ];
      const sealed = await sealEvents(events, { maxBytes });
      for (let start = 0; start + 5 <= body.length; start += 1)
        expect(sealed.text).not.toContain(body.slice(start, start + 5));
    }),
    runs(30),
  );
});

test("a password that is repeated bare is masked there too, and ids stay readable", async () => {
  const commit = "7570ededc75e864159b31b3d14e7600848b93ed9";
  const { bundle } = await sealEvents([
    message("I will try tr0ub4dor-horse."),
    prompt(`Use postgres://app:tr0ub4dor-horse@db/app at ${commit} in /work/src and /home/dev/notes`),
  ]);
  expect(bundle.last_message.text).toBe("I will try [REDACTED].");
  expect(bundle.objective.text).toBe(`Use postgres://app:[REDACTED]@db/app at ${commit} in src and ~/notes`);
  expect(bundle.completeness.redactions).toBe(2);
});

test.for([4096, 32_768])(
  "in %i bytes a huge paste crowds out neither the latest words nor the latest run",
  async (maxBytes) => {
    const { bundle } = await sealEvents(
      [
        prompt(`Fix this crash. ${"at stack frame\n".repeat(9000)}That was the log.`),
        ...times(400, (index) => [
          prompt(`Request ${index}`),
          edit(`src/file${index}.js`),
          ran("npm test", index === 399 ? 1 : 0),
          message(`Reply ${index}`),
        ]),
      ],
      { maxBytes },
    );
    expect(bundle.objective.text).toMatch(/^Fix this crash\..*\[…\].*That was the log\.$/s);
    expect(bundle.objective.cut).toBeGreaterThan(100_000);
    expect(bundle.instructions.at(-1).text).toBe("Request 399");
    expect(bundle.tests.at(-1).outcome).toBe("failed");
    expect(bundle.last_message.text).toBe("Reply 399");
    for (const section of ["instructions", "files", "tests", "commands"]) {
      expect(bundle[section].length + bundle.completeness.omitted[section]).toBe(400);
    }
    expect(bundle.conversation.length + bundle.completeness.omitted.conversation).toBe(399);
  },
);

test("a long session keeps its early refusals and names its files before it keeps their times", async () => {
  const at = "2026-01-01T10:00:00.000Z";
  const { bundle } = await sealEvents([
    prompt("Go"),
    { ...prompt("Not with sed"), via: "refusal" },
    ...times(120, (index) => [
      prompt(`Request ${index}. ${"word ".repeat(100)}`),
      { ...edit(`src/cart/file${index}.js`), at, ref: `0:${index}` },
      ran(`cat src/cart/file${index}.js`),
      ran("git commit -am Next", 0, `[main ${1000000 + index}] Next`),
      message(`Reply ${index}. ${"word ".repeat(100)}`),
    ]),
  ]);
  expect(bundle.completeness.omitted.instructions).toBeGreaterThan(0);
  expect(bundle.instructions[0].text).toBe("Not with sed");
  expect(bundle.files.length).toBeGreaterThan(90);
  expect(bundle.commits.at(-1).id).toBe("1000119");
});

test("in a small budget, the user's refusals do not give way to the agent's work", async () => {
  const comments = times(4, (index) => [`Not like that: use the logging framework for case ${index}, at level WARN.`]);
  const { bundle } = await sealEvents(
    [
      prompt(`Go. ${"word ".repeat(600)}`),
      ...comments.map((text) => ({ ...prompt(text), via: "refusal" })),
      ...times(40, (index) => [
        prompt(`Request ${index}. ${"word ".repeat(100)}`),
        edit(`src/cart/file${index}.js`),
        ran(`npm test -- cart${index}`, 0, "Tests: 1 passed, 1 total"),
        message(`Reply ${index}. ${"word ".repeat(100)}`),
      ]),
    ],
    { maxBytes: 8192 },
  );
  expect(bundle.instructions.filter(({ via }) => via === "refusal").map(({ text }) => text)).toEqual(comments);
});

test("withheld instructions take the user's answers with them", () => {
  const answer = { text: "The Contoso deal", by: "user", via: "answer", in_reply_to: "Which one?" };
  const { text } = makeHandoff({ instructions: [answer], decisions: [{ ...answer }] }, { omit: ["instructions"] });
  expect(text).not.toContain("Contoso");
});

test("a session's id is kept though it looks like a token", async () => {
  const { source } = (await sealEvents([])).bundle;
  const session_id = "Zq7Xw2Lk9Vb4Nm6Rt1Yp8Hs3Jd5Fg0Ca";
  expect(makeHandoff({ source: { ...source, session_id } }).bundle.source.session_id).toBe(session_id);
});

test("a pattern leaves the place of a record readable, and masks any other text there", async () => {
  const events = [
    { ...prompt("Call 4711"), ref: "0:4711" },
    { ...prompt("Go on"), ref: "row 4711" },
  ];
  const { bundle } = await sealEvents(events, { redact: { patterns: ["4711"] } });
  expect(bundle.objective).toMatchObject({ text: "Call [REDACTED]", ref: "0:4711" });
  expect(bundle.instructions[0].ref).toBe("row [REDACTED]");
});
