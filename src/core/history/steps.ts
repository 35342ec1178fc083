import { KIB } from "../../base/limits.ts";
import type { CommandResult, EventOf, LineRange, Position } from "../bundle/events.ts";
import type { Command, OutwardAction, Read, Statement, Step } from "../bundle/schema.ts";
import { bySeq } from "../bundle/turns.ts";
import { BoundedList, boundText } from "./bounded-list.ts";
import { gistOf, stepHeadings, whatLiesAhead } from "./outlines.ts";
import { type Look, looksOf, outsideCallsOf } from "./shell-calls.ts";

/** What a call returned. It is shown to an agent on this machine, and never stored. */
export interface Answer {
  seq: number;
  text: string;
  /** From a forge, a tracker, the web or an MCP server. */
  isOutside: boolean;
}

export interface StepHistory {
  steps: Step[];
  reads: Read[];
  reports: Statement[];
  outward: OutwardAction[];
  answers: Answer[];
}

/** A look of a tool, or a command that may hold some. Commands are parsed only at the end, when few are left. */
type Seen = { seq: number; subagent: true | undefined } & ({ look: Look } | { entry: Command; cwd: string });

const MOST = { steps: 400, seen: 600, reads: 200, earlierReads: 30, reports: 3, answers: 2, symbols: 6, ranges: 6 };
const LONGEST = { name: KIB, error: KIB, text: 32 * KIB, outward: 256 * KIB };
const LINK = /^https?:\/\/\S+\/(?:pull|pulls|issues|merge_requests|releases)\/\S+$/m;

/** Collects the calls that are not commands, and what was read, reported and sent outward. Paths are absolute. */
export class StepLog {
  private readonly steps = new BoundedList<Step>(MOST.steps);
  private readonly seen = new BoundedList<Seen>(MOST.seen);
  private readonly reports = new BoundedList<Statement>(MOST.reports);
  private readonly outward = new BoundedList<OutwardAction>(LONGEST.outward);
  /** Results are held as they came, since a reader may decode an output only when it is asked for. */
  private readonly answers = new BoundedList<{ seq: number; result: Pick<CommandResult, "output"> }>(MOST.answers);
  private lastResult: { seq: number; result: CommandResult } | undefined;
  private procedure: Step | undefined;
  private summary: Statement | undefined;

  addEdit({ lines, symbols }: EventOf<"edit">, path: string, seq: number): void {
    const named = symbols?.length ? symbols.slice(0, MOST.symbols).map(short) : undefined;
    this.steps.add({ kind: "edit", path, lines: lines && formatRanges([lines]), symbols: named, seq });
  }

  addFailedEdit({ error, refused }: EventOf<"failed-edit">, path: string, seq: number): void {
    const ended = refused ? "refused" : error === undefined ? "unfinished" : "failed";
    const errors = ended === "failed" ? boundText(error?.trim().split("\n", 1)[0] ?? "", LONGEST.error).text : "";
    this.steps.add({ kind: "edit", path, ended, errors: errors || undefined, seq });
  }

  addLook(look: Look, bySubagent: boolean | undefined, seq: number): void {
    const bounded = look.kind === "search" ? { ...look, pattern: short(look.pattern) } : look;
    this.seen.add({ look: bounded, seq, subagent: bySubagent || undefined });
  }

  addCommand(entry: Command, command: string, cwd: string, result: CommandResult | undefined): void {
    const { seq = 0, at, ref, subagent } = entry;
    if (result?.ended === "refused") return;
    if (entry.command.length <= LONGEST.name) this.seen.add({ entry, cwd, seq, subagent: subagent || undefined });
    if (result && !subagent && seq >= (this.lastResult?.seq ?? 0)) this.lastResult = { seq, result };
    const calls = outsideCallsOf(command);
    if (result && !subagent && calls.some(({ outward }) => !outward)) this.answers.add({ seq, result });
    for (const { call, posted } of calls.filter(({ outward }) => outward)) {
      const ended = result?.exitCode
        ? "failed"
        : !result || result.ended || result.unfinished
          ? "unfinished"
          : undefined;
      const address = / create\b/.test(call) ? LINK.exec(result?.output ?? "")?.[0] : undefined;
      this.addOutward({ call, address, text: posted, ended, seq, at, ref });
    }
  }

  addOutsideCall(event: EventOf<"outside-call">, position: Position): void {
    const { tool, address, posted, answer } = event;
    const { seq } = position;
    const ended = event.failed ? "failed" : event.unfinished ? "unfinished" : undefined;
    if (event.outward) {
      this.addOutward({ call: tool, address, text: posted, ended, ...position });
      return;
    }
    this.steps.add({ kind: "fetch", name: short(tool), address: address && short(address), ended, seq });
    if (answer) this.answers.add({ seq, result: { output: boundText(answer, LONGEST.outward).text } });
  }

  addReport({ text, task }: EventOf<"report">, position: Position): void {
    if (text.trim()) this.reports.add(reported(text, "subagent", task && short(task), position));
    else this.steps.add({ kind: "subagent", name: task && short(task), ended: "unfinished", seq: position.seq });
  }

  addSummary(text: string, position: Position): void {
    if (text.trim()) this.summary = reported(whatLiesAhead(text), "compaction", undefined, position);
  }

  addProcedure({ name, text }: EventOf<"procedure">, path: string | undefined, seq: number): void {
    this.procedure = { kind: "procedure", name: short(name), path, text: text && stepHeadings(text), seq };
  }

  forgetBefore(start: number): void {
    this.steps.dropWhile(({ seq = 0 }) => seq < start);
    this.reports.dropWhile(({ seq = 0 }) => seq < start);
  }

  /** `start` is where the work at hand began. Before it, only reads, outward actions and the summary are of use. */
  finish(start: number): StepHistory {
    const isRecent = ({ seq = 0 }: { seq?: number | undefined }): boolean => seq >= start;
    const looks = this.seen.toArray().flatMap((seen) => {
      const found = "look" in seen ? [seen.look] : seen.entry.exit_code ? [] : looksOf(seen.entry.command, seen.cwd);
      return found.map((look) => ({ look, seq: seen.seq, subagent: seen.subagent, inShell: "entry" in seen }));
    });
    // A command stands for its own reads, which `reads` lists too.
    const lookSteps = looks
      .filter(({ look, subagent, inShell }) => !subagent && !(inShell && look.kind === "read"))
      .map(({ look, seq }): Step => {
        return look.kind === "search" ? { ...look, seq } : { ...look, lines: formatRanges([look.lines]), seq };
      });
    const outside = this.answers.toArray();
    const last = outside.some(({ seq }) => seq === this.lastResult?.seq) ? undefined : this.lastResult;
    return {
      steps: [...this.steps.toArray(), ...lookSteps, ...(this.procedure ? [this.procedure] : [])]
        .filter(isRecent)
        .sort(bySeq),
      reads: readsOf(looks, start),
      reports: [...this.reports.toArray().filter(isRecent), ...(this.summary ? [this.summary] : [])].sort(bySeq),
      outward: this.outward.toArray(),
      answers: [...outside, ...(last ? [last] : [])].filter(isRecent).flatMap((held) => {
        const { text } = boundText(held.result.output?.trim() ?? "", LONGEST.outward);
        const isOutside = held !== last;
        return text ? { seq: held.seq, text: isOutside ? gistOf(text) : text, isOutside } : [];
      }),
    };
  }

  private addOutward(action: OutwardAction): void {
    const text = action.text && boundText(action.text.trim(), LONGEST.text).text;
    const bounded = { ...action, call: short(action.call), address: action.address && short(action.address), text };
    this.outward.add(bounded, LONGEST.name + (text?.length ?? 0));
  }
}

/** One entry for each file, with the lines that were read since `start`, or else before it. */
function readsOf(looks: readonly { look: Look; seq: number; subagent: true | undefined }[], start: number): Read[] {
  const files = new Map<string, { ranges: (LineRange | undefined)[]; seq: number; subagent: true | undefined }>();
  for (const { look, seq, subagent } of looks.toSorted(bySeq)) {
    if (look.kind !== "read") continue;
    const earlier = files.get(look.path);
    const same = earlier && earlier.seq >= start === seq >= start ? earlier : undefined;
    const ranges = [...(same?.ranges ?? []), look.lines].slice(-MOST.ranges * 4);
    files.set(look.path, { ranges, seq, subagent: same && !same.subagent ? undefined : subagent });
  }
  const reads = Array.from(files, ([path, { ranges, seq, subagent }]) => {
    return { path, lines: formatRanges(ranges), subagent, seq };
  }).sort(bySeq);
  const recent = reads.filter(({ seq }) => seq >= start);
  const earlier = reads.filter(({ seq, subagent }) => seq < start && !subagent);
  return [...earlier.slice(-MOST.earlierReads), ...recent.slice(-MOST.reads)];
}

/** Such as `8-15,40,90-`. Undefined stands for the whole file. */
function formatRanges(ranges: readonly (LineRange | undefined)[]): string | undefined {
  const known = ranges.filter((range) => range !== undefined);
  if (known.length < ranges.length) return undefined;
  const merged: { start: number; end: number }[] = [];
  for (const { start, end = Number.POSITIVE_INFINITY } of known.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged
    .slice(0, MOST.ranges)
    .map(({ start, end }) => (start === end ? `${start}` : `${start}-${Number.isFinite(end) ? end : ""}`))
    .join(",");
}

function reported(text: string, via: Statement["via"], task: string | undefined, position: Position): Statement {
  const bounded = boundText(text.trim(), LONGEST.text);
  return { text: bounded.text, by: "agent", via, in_reply_to: task, cut: bounded.cut, ...position };
}

function short(text: string): string {
  return boundText(text, LONGEST.name).text;
}
