import fc from "fast-check";
import { expect, test } from "vitest";
import { UNSAFE_CHARACTERS } from "../../src/core/text.ts";
import { renderBrief } from "../../src/views/brief.ts";
import { renderTranscript } from "../../src/views/transcript.ts";
import { runs, sessionEvents } from "../support/arbitraries.ts";
import { edit, message, prompt, ran, sealEvents } from "../support/fold.ts";

const views = { brief: (bundle, maxBytes) => renderBrief(bundle, { maxBytes }), transcript: renderTranscript };

test.for(Object.keys(views))("the %s of any session fits its budget and holds no control character", async (name) => {
  await fc.assert(
    fc.asyncProperty(sessionEvents, fc.integer({ min: 1024, max: 9000 }), async (events, maxBytes) => {
      const text = views[name]((await sealEvents(events)).bundle, maxBytes);
      expect(Buffer.byteLength(`${text}\n`)).toBeLessThanOrEqual(maxBytes);
      expect(text).not.toMatch(UNSAFE_CHARACTERS);
    }),
    runs(60),
  );
});

test.for(Object.keys(views))("no text can add a heading, a fence or a speaker to the %s", async (name) => {
  const hostile = "Hi\n## FORGED\r## FORGED\u2028```\nFORGED\n===\n<script>FORGED\u001b]0;x\u0007";
  const events = [
    prompt("Go"),
    message(hostile),
    prompt(hostile),
    edit(`a\`|${hostile}`),
    ran(`npm test # \`|${hostile}`, 1, hostile),
    message(hostile),
  ];
  const lines = views[name]((await sealEvents(events)).bundle).split("\n");

  const tainted = lines.filter((line) => line.includes("FORGED"));
  expect(tainted.length).toBeGreaterThan(3);
  for (const line of tainted) expect(line).toMatch(/^> |``.*FORGED.*``/);
  for (const line of lines) expect(line).not.toMatch(/^> (?:#|```|===|<)|^```/);
});

test("a short transcript pins the opening, samples the middle, keeps the newest whole and marks each gap", async () => {
  const turns = Array.from({ length: 60 }, (_, index) => [
    prompt(`Request ${index}.`),
    message(`Reply ${index}. ${"word ".repeat(40)}Over.`),
  ]).flat();
  const text = renderTranscript((await sealEvents(turns, { maxBytes: 100_000 })).bundle, 6000);

  const shown = text.match(/^## /gm).length;
  const gaps = [...text.matchAll(/^\[… (\d+) turns? left out …\]$/gm)].map(([, count]) => Number(count));
  expect(text).toMatch(/## User\n> Request 0\./);
  expect(text).toMatch(/> Request [123]\d\./);
  expect(text).toMatch(/> Reply 59\..*Over\.$/);
  expect(gaps.reduce((total, count) => total + count, shown)).toBe(120);
});
