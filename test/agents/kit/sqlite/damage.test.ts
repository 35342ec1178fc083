import fs from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { agent as copilot } from "../../../../src/agents/copilot/agent.ts";
import { agent as cursor } from "../../../../src/agents/cursor/agent.ts";
import { agent as opencode } from "../../../../src/agents/opencode/agent.ts";
import { HandoffError } from "../../../../src/base/errors.ts";
import { FIXTURES, test } from "../../../support/sandbox.ts";
import { eventsOf, filesIn } from "./databases.ts";

const RUNS = { numRuns: Number(process.env.HANDOFF_TEST_RUNS ?? 15), seed: 11 };
const QUERY = { roots: ["/tmp/demo/shop"] };
const STORES = [
  [opencode, "opencode/limit-killed", /opencode\.db$/],
  [opencode, "opencode/v2-compact", /opencode\.db$/],
  [cursor, "cursor/ide-v2-macos", /globalStorage.state\.vscdb$/],
  [cursor, "cursor/cli-compact", /store\.db$/],
  [cursor, "cursor/transcript-only", /\.jsonl$/],
  [copilot, "copilot/limit", /events\.jsonl$/],
];

const FAULTS = {
  empty: (path) => fs.writeFileSync(path, ""),
  "cut short": (path) => fs.truncateSync(path, 70),
  "of another type": (path) => fs.writeFileSync(path, "<html>\n[1]\n".repeat(500)),
  "a folder": (path) => {
    fs.rmSync(path);
    fs.mkdirSync(path);
  },
  "a link out of the store": (path, outside) => {
    fs.renameSync(path, outside);
    fs.symlinkSync(outside, path);
  },
};

describe.for(STORES.map(([agent, scenario, main]) => ({ agent, scenario, main })))("$scenario", (store) => {
  const { agent, scenario, main } = store;

  test.for(Object.keys(FAULTS))("a main file that is %s is a problem", async (fault, { sandbox }) => {
    sandbox.plant(scenario);
    const path = filesIn(sandbox.home).find((file) => main.test(file));
    fs.rmSync(`${path}-wal`, { force: true });
    FAULTS[fault](path, join(sandbox.root, basename(path)));
    const { sessions, problems } = await (await agent.reader()).list(sandbox.context(), QUERY);
    expect(problems.map((problem) => problem.path)).toEqual([path]);
    expect(sessions.map((session) => session.path)).not.toContain(path);
  });

  test("any damage to any file gives events or a named error", async ({ sandbox }) => {
    sandbox.plant(scenario);
    const reader = await agent.reader();
    const files = filesIn(sandbox.home).filter((path) => !/-shm$|\.md$|gitconfig$/.test(path));
    const damages = fc.tuple(
      fc.constantFrom(...files),
      fc.boolean(),
      fc.array(fc.nat(), { minLength: 1, maxLength: 40 }),
    );
    const property = fc.asyncProperty(damages, async ([path, cuts, places]) => {
      const original = fs.readFileSync(path);
      const bytes = Buffer.from(cuts ? original.subarray(0, places[0] % original.length) : original);
      if (!cuts) for (const place of places) bytes[place % bytes.length] ^= 1 << (place % 7);
      fs.writeFileSync(path, bytes);
      fs.utimesSync(path, 1e9, 1e9);
      try {
        for (const session of (await reader.list(sandbox.context(), QUERY)).sessions) {
          const outcome = await eventsOf(agent, sandbox.context(), session).catch((error) => error);
          if (Array.isArray(outcome))
            expect(JSON.stringify(outcome)).not.toMatch(/HIDDEN_REASONING|FAKE_CURSOR|FAKE_BLOB/);
          else expect(outcome).toBeInstanceOf(HandoffError);
        }
      } finally {
        fs.writeFileSync(path, original);
      }
    });
    await fc.assert(property, RUNS);
  });

  test("its main file is claimed by this agent and by no other", async ({ sandbox }) => {
    const truth = sandbox.plant(scenario);
    const path = filesIn(sandbox.home).find((file) => main.test(file));
    for (const other of [opencode, cursor, copilot]) {
      const session = await (await other.reader()).openFile(sandbox.context(truth.cwd), path);
      expect(session?.id).toBe(other === agent ? truth.session_id : undefined);
    }
  });
});

test("no file of another agent is claimed", async ({ sandbox }) => {
  // Kilo's database is one of OpenCode's.
  const others = filesIn(FIXTURES).filter((path) => !/fixtures.(?:opencode|cursor|copilot)|kilo\.db/.test(path));
  for (const agent of [opencode, cursor, copilot]) {
    const reader = await agent.reader();
    for (const path of others) expect(await reader.openFile(sandbox.context(), path), path).toBeUndefined();
  }
});
