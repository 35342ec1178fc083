import { MIB } from "../../base/limits.ts";
import type { CommandResult } from "../../core/bundle/events.ts";

// What clients write where they leave part of an output out. A command that prints such words itself loses only the
// trust in its output, so the marks need not be tied to their clients.

const END_LEFT_OUT = anyOf(
  /^<persisted-output>|\.\.\. \[\d+ lines truncated\] \.\.\./, // Claude Code
  /^Output too large to read at once/, // Copilot
  /\.\.\.\d+ (?:lines|bytes) truncated\.\.\.|tool truncated output after exceeding/, // OpenCode
  /\[\.\.\.truncated\]|^Tool output exceeded \d+ characters/, // Kimi
);

const START_LEFT_OUT = anyOf(
  /\.\.\. \[[\d,.]+ characters (?:truncated|omitted)\] \.\.\.|\[Truncated\. Full output: /, // Claude Code, Gemini
  /…\d+ (?:tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines|\.\.\. \d+ bytes omitted \.\.\./, // Codex
  /\[CONTENT TRUNCATED\]/, // Qwen
  /<truncated \d+ (?:lines|bytes)>/, // Antigravity
  /\[Showing (?:lines \d+-\d+|last \S+ of line)/, // Pi
  /\.\.\.output truncated\.\.\./, // OpenCode
  /\[\.\.\. (?:truncated \d+ |\d+ lines skipped)/, // Droid
  /<output too long - dropped /, // Copilot
  /\[\.\.\. output truncated: \d+ chars total/, // Cline
  /^\(previous (?:output truncated: |\d+ \w+ truncated\))/, // Continue
  /\n…\n/, // `heldOutput`
);

export function cutOf(output: string | undefined = ""): CommandResult["cut"] {
  if (END_LEFT_OUT.test(output)) return "end";
  return START_LEFT_OUT.test(output) ? "start" : undefined;
}

const JOINED_OUTPUT = MIB / 4;

/** Each poll of a running command brings only what is new, and the latest says how the command stands. */
export function joinSlices<Result extends CommandResult>(earlier: CommandResult, latest: Result): Result {
  const before = earlier.output ?? "";
  const lacksStart = earlier.cut ?? cutOf(before) ?? before.length > JOINED_OUTPUT;
  const cut = latest.cut ?? cutOf(latest.output) ?? (lacksStart ? "start" : undefined);
  return { ...latest, output: before.slice(-JOINED_OUTPUT) + (latest.output ?? ""), cut };
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
