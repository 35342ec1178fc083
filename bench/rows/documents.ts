import { match, ok } from "node:assert/strict";
import { DOCUMENT } from "../../src/base/limits.ts";
import { ClaudeRecorder } from "../inputs/claude.ts";
import { Random } from "../inputs/random.ts";
import { compare, type Job } from "../measure.ts";
import { COMMAND, freshSite, handoff, type Site, writeIn } from "../site.ts";
import type { Row } from "../table.ts";

/** Left for the bundle to which they are added. */
const SPARE = 5000;
const parts = (unit: string, each: number): string => unit.repeat((DOCUMENT.parts - SPARE) / each);
const bytes = (unit: string): string => unit.repeat((DOCUMENT.bytes - SPARE) / unit.length);

/** Each goes just to one of the limits, but for the last. */
const ADDITIONS = {
  comments: parts("#\n", 2),
  numbers: `x: [${parts("1,", 2)}]`,
  "empty lists": `x: [${"[],".repeat(DOCUMENT.collections - SPARE)}]`,
  "empty pairs": `x: [${parts(":,", 2)}]`,
  "lines of one text": `x: |\n${bytes(" x\n")}`,
  "too many numbers": `x: [${bytes("1,")}]`,
};

/** A brief looks at every sentence of the user, in case it has lifted a rule. */
const PROMPTS = {
  rules: (turn: number) => `Do not touch f${turn}. Never use g${turn}.`,
  "lifted rules": (turn: number) => `Do not touch f${turn}. Actually you can touch f${turn >> 1} now.`,
};
const TURNS = 6000;

export const documentsRow: Row = {
  name: "documents",
  rounds: 3,
  run: (rounds) => {
    const site = freshSite("documents");
    handoff(site, "export", "--no-session", "--objective", "Read me");
    const bundle = handoff(site, "show", "--format", "yaml");
    const jobs = Object.values(ADDITIONS).map((addition, index): Job => {
      writeIn(site.root, `${index}.yaml`, `${bundle}\n${addition}\n`);
      const argv = ["sh", "-c", '"$@" 2>&1 || true', "sh", ...COMMAND, "show", `../${index}.yaml`];
      return { site, argv, check: (output) => match(output, /Read me|it has more than|does not match/) };
    });
    const costs = compare([...jobs, ...Object.values(PROMPTS).map((prompt) => fullBundleJob(site, prompt))], rounds);
    return costs.map((cost, index) => ({
      work: `\`show\`, a file filled with ${Object.keys({ ...ADDITIONS, ...PROMPTS })[index]}`,
      cost,
      against: "",
      value: cost.cpu,
      unit: "ms",
      target: { must: 2000, memory: 250 },
    }));
  },
};

function fullBundleJob(site: Site, promptOf: (turn: number) => string): Job {
  const random = new Random(promptOf(0).length);
  const id = random.uuid();
  const recorder = new ClaudeRecorder(random, { id, cwd: site.cwd, start: Date.UTC(2025, 0, 1) });
  const turn = (_: unknown, index: number): string =>
    recorder.turn({ prompt: promptOf(index), steps: [], answer: "Done." });
  writeIn(site.home, recorder.path, Array.from({ length: TURNS }, turn).join(""));
  const file = `../${id}.yaml`;
  handoff(site, "export", "--session", id, "--max-bytes", String(DOCUMENT.bytes), "--output", file);
  return { site, argv: [...COMMAND, "show", file], check: (brief) => ok(brief.includes(promptOf(TURNS - 1)), brief) };
}
