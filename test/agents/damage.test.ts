import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { AGENTS } from "../../src/agents/index.ts";
import { isWithin } from "../../src/base/paths.ts";
import {
  checkedFile,
  checkedRead,
  checkedStore,
  jsonCellsOf,
  pathsBelow,
  swapValues,
  whileMoved,
} from "../support/damage.ts";
import { test } from "../support/sandbox.ts";

/** One for each generation of each store. */
const SCENARIOS = [
  "codex/limit",
  "codex/limit-old",
  "codex/fork",
  "claude/subagent",
  "claude/limit-old",
  "cursor/ide-limit",
  "cursor/cli-limit",
  "cursor/transcript-only",
  "gemini/limit-tui",
  "gemini/legacy-json",
  "opencode/limit",
  "opencode/v2-compact",
  "grok/limit",
  "copilot/limit",
  "antigravity/limit",
  "qwen/limit",
  "pi/limit",
  "droid/oneturn",
  "vscode/limit",
  "vscode/document",
  "kiro/compact",
  "aider/limit",
  "kilo/limit",
  "cline/compact",
  "kimi/compact",
  "crush/limit",
  "continue/limit",
];
const RUNS = { seed: 6, numRuns: Number(process.env.HANDOFF_TEST_RUNS ?? 8) };
const PATIENCE = { timeout: 30_000 + RUNS.numRuns * 500 };
const OTHER_VALUES = [
  null,
  true,
  -1,
  1e308,
  0.5,
  "",
  "text",
  "__proto__",
  "constructor",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
];
const NOT_A_SESSION = {
  "an empty file": "",
  "an image": Buffer.from("89504e470d0a1a0a0000000d49484452ff00fe", "hex"),
  "JSON of another shape": 'null\n[1]\n"text"\n{"type":"hologram"}\n',
};

test("every agent has a scenario here", () => {
  expect(new Set(SCENARIOS.map((scenario) => scenario.split("/")[0]))).toEqual(new Set(AGENTS.map(({ name }) => name)));
});

describe.each(SCENARIOS)("%s", (scenario) => {
  async function plant(sandbox) {
    const { session_id } = sandbox.plant(scenario);
    const provider = AGENTS.find(({ name }) => scenario.startsWith(`${name}/`));
    const [reader, context] = [await provider.reader(), sandbox.context(join(sandbox.home, "shop"))];
    const session = (await reader.list(context, {})).sessions.find(({ id }) => id === session_id);
    // A slash command's file is the user's own, and may well be a link.
    const paths = pathsBelow(sandbox.home).filter((path) => !/\.gitconfig$|[\\/]workflows\b/.test(path));
    const files = paths.filter((path) => fs.statSync(path).isFile());
    return { provider, reader, context, session, paths, files, aside: join(sandbox.root, "aside") };
  }

  test.for(Object.keys(NOT_A_SESSION))("%s in a session's place is no session", async (name, { sandbox }) => {
    const { reader, context, session } = await plant(sandbox);
    fs.writeFileSync(session.path, NOT_A_SESSION[name]);
    for (const companion of ["-wal", "-shm"]) fs.rmSync(`${session.path}${companion}`, { force: true });
    await checkedStore(reader, context);
    expect(await checkedFile(reader, context, session.path)).toBeUndefined();
    expect((await checkedRead(reader, context, session)).code).toMatch(/^(?:unsupported-format|unreadable-store)$/);
  });

  test("any file may be empty, cut in half, a folder or a named pipe", PATIENCE, async ({ sandbox }) => {
    const { reader, context, session, files, aside } = await plant(sandbox);
    const damages = [
      (path) => fs.writeFileSync(path, ""),
      (path) => fs.writeFileSync(path, fs.readFileSync(aside).subarray(0, fs.statSync(aside).size / 2)),
      (path) => fs.mkdirSync(path),
      ...(process.platform === "win32" ? [] : [(path) => execFileSync("mkfifo", [path])]),
    ];
    for (const path of files) {
      for (const damage of damages) {
        await whileMoved(path, aside, async () => {
          damage(path);
          await checkedStore(reader, context);
          await checkedFile(reader, context, path);
          const { code } = await checkedRead(reader, context, session);
          if (path === session.path && !fs.statSync(path).isFile()) expect(code).toBeDefined();
        });
      }
    }
  });

  test("a link out of the store gives the same whether its target is full or empty", PATIENCE, async ({ sandbox }) => {
    const { provider, reader, context, files, paths, aside } = await plant(sandbox);
    // A user may well move a whole store and link to it.
    const inside = paths.filter(
      (path) => files.includes(path) || !provider.stores(context).some((store) => isWithin(path, store)),
    );
    const seen = async () => {
      const { sessions, reads } = await checkedStore(reader, context);
      // A note holds no session text, and may say that something was refused.
      return { sessions, events: reads.flatMap(({ events }) => events.filter(({ kind }) => kind !== "note")) };
    };
    const whole = await seen();
    let mattered = 0;
    for (const path of inside) {
      await whileMoved(path, aside, async () => {
        fs.symlinkSync(aside, path);
        const linked = await seen();
        await whileMoved(aside, `${aside}-kept`, async () => {
          if (files.includes(path)) fs.writeFileSync(aside, "");
          else fs.mkdirSync(aside);
          expect(linked, path).toEqual(await seen());
        });
        if (JSON.stringify(linked) !== JSON.stringify(whole)) mattered += 1;
      });
    }
    expect(mattered).toBeGreaterThan(0);
  });

  test("cut at any byte, it gives well-typed events or a HandoffError", PATIENCE, async ({ sandbox }) => {
    const { reader, context, session } = await plant(sandbox);
    const bytes = fs.readFileSync(session.path);
    const property = fc.asyncProperty(fc.noBias(fc.nat(bytes.length)), async (length) => {
      fs.writeFileSync(session.path, bytes.subarray(0, length));
      await checkedStore(reader, context);
      await checkedFile(reader, context, session.path);
      await checkedRead(reader, context, session);
    });
    await fc.assert(property, RUNS);
  });

  test(
    "with JSON values of other types, it gives well-typed events or a HandoffError",
    PATIENCE,
    async ({ sandbox }) => {
      const { reader, context, session, files } = await plant(sandbox);
      const originals = files
        .filter((path) => /\.jsonl?$/.test(path))
        .map((path) => [path, fs.readFileSync(path, "utf8")]);
      const database = /\.(?:db|vscdb)$/.test(session.path) ? await jsonCellsOf(session.path) : undefined;
      const swaps = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(...OTHER_VALUES)), {
        minLength: 1,
        maxLength: 60,
        size: "max",
      });
      const property = fc.asyncProperty(swaps, async (picks) => {
        for (const [path, text] of originals) {
          const isDocument = path.endsWith(".json");
          const records = swapValues(
            (isDocument ? [text] : text.trim().split("\n")).map((line) => JSON.parse(line)),
            picks,
          );
          fs.writeFileSync(
            path,
            records.map((record) => `${JSON.stringify(record, null, isDocument ? 2 : 0)}\n`).join(""),
          );
        }
        database?.rewrite((values) => swapValues(values, picks));
        await checkedStore(reader, context);
        await checkedFile(reader, context, session.path);
        await checkedRead(reader, context, session);
      });
      await fc.assert(property, RUNS);
    },
  );
});
