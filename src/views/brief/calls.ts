import { oneLine } from "../../base/text.ts";
import type { Bundle, Command, OutwardAction, Step, TestRun } from "../../core/bundle/schema.ts";
import { bySeq, type ResolvedTurn } from "../../core/bundle/turns.ts";
import { onlyLooks } from "../../core/checks/analyze.ts";
import { code, plainOrCode } from "../markdown.ts";

/** A tool call of any kind. */
export interface Call {
  seq: number;
  /** As Markdown, with its result. A short one names a file without its folder. */
  describe(isShort?: boolean): string;
  /** It only read or searched, and found no trouble. */
  isLook: boolean;
  /** An edit that was applied. */
  isEdit?: boolean;
  command?: Command;
  run?: TestRun | undefined;
}

const LENGTH = { short: 70, long: 160 };
const ENDINGS = new Map([
  ["failed", "FAILED"],
  ["refused", "refused"],
  ["interrupted", "interrupted"],
  ["unfinished", "no result recorded"],
]);

/** All calls of a turn that the bundle holds, in order. A subagent's count only if they ran a check or failed. */
export function callsOf(bundle: Bundle, turn: ResolvedTurn): Call[] {
  const runs = new Map(bundle.tests.filter(turn.holds).map((run) => [run.seq, run]));
  const commands = bundle.commands.filter(turn.holds).map((command) => commandCall(command, runs.get(command.seq)));
  const edits = bundle.files.filter(turn.holds).map(({ path, seq = 0 }): Step => ({ kind: "edit", path, seq }));
  const reports = (bundle.reports ?? [])
    .filter((report) => turn.holds(report) && report.via === "subagent")
    .map(({ in_reply_to, seq = 0 }): Step => ({ kind: "subagent", name: in_reply_to, seq }));
  const steps = [...(bundle.steps ?? []).filter(turn.holds), ...edits, ...reports].map(stepCall);
  const outward = (bundle.outward ?? [])
    .filter(turn.holds)
    .map((action): Call => ({ seq: action.seq ?? 0, describe: () => describeOutward(action), isLook: false }));
  // A command stands for the edits, searches and outward actions that were found in it.
  const seen = new Set<number>();
  return [...commands, ...steps, ...outward]
    .filter(({ seq }) => !seen.has(seq) && seen.add(seq))
    .filter((call) => !call.command?.subagent || call.run || hasFailed(call))
    .sort(bySeq);
}

export function hasFailed({ command, run }: Pick<Call, "command" | "run">): boolean {
  if (!command) return false;
  if (command.errors || run?.outcome === "failed") return true;
  const isSearch =
    onlyLooks(command.command) && /\b(?:rg|grep) /.test(command.command) && !/\bgh /.test(command.command);
  return Boolean(command.exit_code) && !command.ended && !(command.exit_code === 1 && isSearch);
}

/** Each call, with a run of like ones as one. */
export function describeCalls(calls: readonly Call[], isShort = false): string[] {
  const runs: { text: string; times: number }[] = [];
  for (const text of calls.map((call) => call.describe(isShort))) {
    const last = runs.at(-1);
    if (last?.text === text) last.times += 1;
    else runs.push({ text, times: 1 });
  }
  return runs.map(({ text, times }) => (times > 1 ? `${text} (${times} times)` : text));
}

/** A script that spans lines is named by its flattened text, since its first line may be a lone backslash. */
export function nameCommand(command: string, most = LENGTH.long): string {
  return code(command.replace(/\\\r?\n/g, " "), most);
}

export function describeOutward({ call, address, ended }: OutwardAction): string {
  return `${code(call, LENGTH.long)}${address ? ` at ${code(address)}` : ""}${describeEnding(ended)}`;
}

/** `lines` may be a stranger's text. */
export function describeLines(lines: string | undefined): string | undefined {
  return lines && /^[\d,-]{1,100}$/.test(lines) ? lines.replaceAll(",", ", ") : undefined;
}

function commandCall(command: Command, run: TestRun | undefined): Call {
  const who = command.by === "user" ? "the user ran " : command.subagent ? "a subagent ran " : "";
  const describe = (isShort = false): string => {
    const most = isShort ? LENGTH.short : LENGTH.long;
    const purpose = command.command.length > most && command.description;
    const name = purpose && isShort ? plainOrCode(oneLine(purpose, most)) : nameCommand(command.command, most);
    return `${who}${name}${purpose && !isShort ? ` (${plainOrCode(purpose, 80)})` : ""} → ${resultOf(command, run)}`;
  };
  const isLook = onlyLooks(command.command) && !/\bgit (?:push|add)\b/.test(command.command) && !hasFailed({ command });
  return { seq: command.seq ?? 0, describe, isLook, command, run };
}

function resultOf(command: Command, run: TestRun | undefined): string {
  if (command.ended) return ENDINGS.get(command.ended) ?? "did not finish";
  if (hasFailed({ command, run })) return "FAILED";
  if (run) return run.outcome === "passed" ? "passed" : "result unknown";
  return command.exit_code === null ? "no exit code" : command.exit_code === 0 ? "ok" : "nothing found";
}

function stepCall(step: Step): Call {
  const describe = (isShort = false): string => {
    const error = step.errors && !isShort ? `: ${code(step.errors, LENGTH.long)}` : "";
    return describeStep(step, isShort) + describeEnding(step.ended) + error;
  };
  return {
    seq: step.seq,
    describe,
    isLook: step.kind === "read" || step.kind === "search",
    isEdit: step.kind === "edit" && !step.ended,
  };
}

function describeStep({ kind, name, pattern, path, address, lines }: Step, isShort = false): string {
  const file = path ? code(isShort ? path.replace(/.*\//, "") : path) : "a file outside the repository";
  const range = isShort ? undefined : describeLines(lines);
  if (kind === "edit" || kind === "read") return `${kind} ${file}${range ? ` (${range})` : ""}`;
  if (kind === "search") return `search for ${code(pattern ?? "", 80)}${path && path !== "." ? ` in ${file}` : ""}`;
  const verb = kind === "subagent" ? "subagent" : kind === "procedure" ? "follow" : "call";
  return [verb, name && code(name, 80), address && code(address, isShort ? LENGTH.short : LENGTH.long)]
    .filter(Boolean)
    .join(" ");
}

function describeEnding(ended: string | undefined): string {
  return ended ? ` → ${ENDINGS.get(ended) ?? "did not finish"}` : "";
}
