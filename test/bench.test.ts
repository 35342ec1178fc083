import fs from "node:fs";
import { expect } from "vitest";
import { MB, writeSession } from "../bench/inputs/session.ts";
import { formatResult } from "../bench/table.ts";
import { test } from "./support/sandbox.ts";

// Of 273 published sessions: shares of all bytes in percent, and records per megabyte.
const REAL_BYTES = { details: 43, progress: 20, tool_result: 12.7, tool_use: 2.9, thinking: 1.4, text: 0.8 };
const REAL_RECORDS = { tool_use: 53, thinking: 32, text: 26, bash_progress: 45, hook_progress: 24, agent_progress: 17 };

test("a generated session has the mix of real ones, to within a third", ({ sandbox }) => {
  const { path, bytes } = writeSession("claude", { home: sandbox.home, cwd: "/home/dev/work/acme/shop" }, 15 * MB);
  const [shares, rates] = [{}, {}];
  const weigh = (part, value) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    shares[part] = (shares[part] ?? 0) + (100 * Buffer.byteLength(text)) / bytes;
  };
  for (const line of fs.readFileSync(path, "utf8").trimEnd().split("\n")) {
    const { type, data, message, toolUseResult } = JSON.parse(line);
    const block = message?.content[0];
    const kind = data?.type ?? block?.type;
    rates[kind] = (rates[kind] ?? 0) + MB / bytes;
    if (type === "progress") weigh(type, line);
    if (toolUseResult) weigh("details", toolUseResult);
    if (block?.type) weigh(kind, block.text ?? block.thinking ?? block.input ?? block.content);
  }
  const far = (real, found) => Object.keys(real).filter((name) => !(Math.abs(found[name] / real[name] - 1) < 1 / 3));
  expect([far(REAL_BYTES, shares), far(REAL_RECORDS, rates)]).toEqual([[], []]);
});

test("the table marks time and memory apart", () => {
  const cost = { cpu: 900, wall: 700, memory: 151 };
  const target = { must: 1, aim: 0.5, memory: 150 };
  expect(formatResult({ work: "w", cost, against: "floor", value: 0.9, unit: "×", target })).toBe(
    "| w | 900 ms | 700 ms | 151 MB | floor | 0.90 × | 1 ×: met; 150 MB: **missed** | 0.5 ×: **missed** |",
  );
});
