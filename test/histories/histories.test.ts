import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { sampleOf } from "../support/samples.ts";
import { onPath } from "../support/tools.ts";
import { generate, type History, ROUTES } from "./generate.ts";
import { examine } from "./oracle.ts";
import { type Played, play } from "./play.ts";
import { captureRunOutput } from "./routes.ts";
import { World } from "./world.ts";

/*
 * Generated histories are really run, and what a handoff then says is held against what the checks logged.
 * HANDOFF_TEST_RUNS sets their number and HANDOFF_TEST_SEED the first seed.
 * CONTRIBUTING.md lists what is not generated, and which failures need not be shown.
 */

/** Each starts some 45 processes, most of them git. */
const SAMPLE = 80;
const { first: FIRST, runs: COUNT } = sampleOf({ short: { first: 11, runs: 20 }, full: { first: 1, runs: SAMPLE } });
/** So that calling everything unknown, stale or failed is no way to pass. */
const FLOOR = 0.95;
const MOST_EXPLAINED = 40;

const canRun = process.platform !== "win32" && ["make", "bash"].every((name) => onPath(name));

test.skipIf(!canRun)(
  `no false pass and no hidden failure in ${COUNT} histories`,
  { timeout: 300_000 + COUNT * 3000 },
  async ({ onTestFinished }) => {
    captureRunOutput();
    const worlds = await Promise.all(Array.from({ length: Math.min(COUNT, availableParallelism() + 2) }, World.create));
    onTestFinished(() => Promise.all(worlds.map(({ sandbox }) => sandbox.remove())).then(() => {}));

    const histories = Array.from({ length: COUNT }, (_, index) => generate(FIRST + index));
    const results = await inEach(worlds, histories, async (world, history) => {
      const played = await play(world, history).catch(blame(history));
      const findings = examine(played);
      return { history, runs: played.runs.length, ...findings, played: findings.faults.length > 0 ? played : null };
    });
    const faulty = results.filter(({ faults }) => faults.length > 0);
    const sum = (count: (result: (typeof results)[number]) => number | boolean) =>
      results.reduce((total, result) => total + Number(count(result)), 0);
    const stakes = Object.keys(results[0].stakes).map((name) => [name, sum(({ stakes }) => stakes[name])] as const);
    const shares = ["verdict", "pass holds", "no false alarm"].map((kind) => {
      const all = results.flatMap(({ chances, history }) =>
        chances.filter((chance) => chance.kind === kind).map(({ miss }) => miss && `seed ${history.seed}: ${miss}`),
      );
      const misses = all.filter(Boolean);
      return { kind, misses, of: all.length, right: all.length - misses.length };
    });

    const figures = [
      ["histories", `${COUNT}, from seed ${FIRST}`],
      ...Object.keys(ROUTES).map((route) => [`  ${route}`, sum(({ history }) => history.route === route)]),
      ["  of these, through the built command", sum(({ history }) => history.built)],
      ["runs", sum(({ runs }) => runs)],
      ...stakes,
      ["histories with a false pass", sum(({ faults }) => faults.some(({ kind }) => kind === "false pass"))],
      ["histories with a hidden failure", sum(({ faults }) => faults.some(({ kind }) => kind === "hidden failure"))],
      ["readable runs that got their verdict", share(shares[0])],
      ["undisturbed passes that still hold", share(shares[1])],
      ["sound histories without a false alarm", share(shares[2])],
    ];
    console.log(figures.map(([name, value]) => `${`${name}`.padEnd(40)}${value}`).join("\n"));

    const explained = await inEach(worlds, faulty.slice(0, MOST_EXPLAINED), async (world, { played, faults }) =>
      explain(COUNT === 1 ? await shrink(world, played, faults[0].kind) : played),
    );
    const seeds = faulty.map(({ history }) => history.seed).join(" ");
    expect.soft(faulty.length, `Seeds ${seeds}\n\n${explained.join("\n\n")}\n\n`).toBe(0);
    // A replay of a few seeds is no sample.
    if (COUNT < SAMPLE) return;
    for (const [name, count] of stakes) expect.soft(count, name).toBeGreaterThan(COUNT / 20);
    for (const { kind, misses, of, right } of shares) {
      expect.soft(right / of, `${kind}\n${misses.slice(0, MOST_EXPLAINED).join("\n")}\n`).toBeGreaterThanOrEqual(FLOOR);
    }
  },
);

/** Each world takes the next item as soon as it is free. */
async function inEach<Item, Result>(
  worlds: World[],
  items: Item[],
  work: (world: World, item: Item) => Promise<Result>,
) {
  const results: Result[] = [];
  const queue = items.entries();
  await Promise.all(
    worlds.map(async (world) => {
      for (const [index, item] of queue) results[index] = await work(world, item);
    }),
  );
  return results;
}

/** Leaves out all that the history does not need to show that kind of fault. */
async function shrink(world: World, played: Played, kind: string) {
  let least = played;
  const attempt = async (change: Partial<History>) => {
    const simpler = await play(world, { ...least.history, ...change });
    if (examine(simpler).faults.some((fault) => fault.kind === kind)) least = simpler;
  };
  const { built, cut, moves } = played.history;
  if (built) await attempt({ built: false });
  if (cut) await attempt({ cut: false });
  for (const move of moves.toReversed())
    await attempt({ moves: least.history.moves.filter((other) => other !== move) });
  return least;
}

function explain(played: Played) {
  const { seed, route, built, cut } = played.history;
  return [
    `# Seed ${seed}: ${[route, built && "built command", cut && "smallest budgets"].filter(Boolean).join(", ")}`,
    ...played.script,
    ...examine(played).faults.map(({ kind, text }) => `# ${kind.toUpperCase()}: ${text}`),
    ...played.tests.map(
      ({ outcome, validity, evidence, command, cwd, summary }) =>
        `# listed: ${outcome}, ${validity}, ${evidence}, in ${cwd}: ${JSON.stringify(command)} (${summary.split("\n")[0]})`,
    ),
    `# To replay and shorten it: HANDOFF_TEST_SEED=${seed} HANDOFF_TEST_RUNS=1 npm run test:histories`,
  ].join("\n");
}

const blame =
  ({ seed }: History) =>
  (cause: unknown) =>
    Promise.reject(new Error(`Seed ${seed} broke.`, { cause }));

const share = ({ right, of }) => `${right} of ${of} (${((100 * right) / of).toFixed(1)}%)`;
