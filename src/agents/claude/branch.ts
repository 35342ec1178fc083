import { asString, type JsonObject } from "../../base/json.ts";
import { parseLine } from "../kit/json-lines.ts";
import type { Line } from "../kit/lines.ts";
import { IdTable } from "./id-table.ts";
import { blocksOf, isBookkeeping, type Link } from "./records.ts";
import type { Skimmed, skim } from "./skim.ts";
import { classifyRecord } from "./user-text.ts";

/** What the first pass learned of each line. Lines are counted from 0, without the blank ones. */
export interface LineIndex {
  holds(index: number): Skimmed["holds"];
  isAbandoned(index: number): boolean;
}

const CONTENTS: readonly Skimmed["holds"][] = ["more", "success", "nothing"];

/** The first pass: a rewind shows only after the turns that it undid, and an event cannot be taken back. */
export function indexLines(lines: Iterable<Line>, skimLine: typeof skim): LineIndex {
  const tree = new RecordTree();
  const contents = new IntegerList();
  const nodes = new IntegerList();

  for (const { bytes } of lines) {
    const skimmed = bytes && skimLine(bytes);
    const { node, holds } = skimmed ? { node: tree.add(skimmed), holds: skimmed.holds } : addParsed(tree, bytes);
    nodes.push(node ?? -1);
    contents.push(CONTENTS.indexOf(node === undefined ? "nothing" : holds));
  }

  const abandoned = tree.findAbandoned();
  return {
    holds: (index) => CONTENTS[contents.get(index) ?? 0] ?? "more",
    isAbandoned: (index) => abandoned[nodes.get(index) ?? -1] === 1,
  };
}

function addParsed(tree: RecordTree, bytes: Buffer | undefined): { node: number | undefined; holds: Skimmed["holds"] } {
  const records = parseLine(bytes);
  const nodes = records.map((record) => tree.add(linkOf(record ?? {})));
  const holds = records.every((record) => record && isBookkeeping(record)) ? "nothing" : "more";
  return { node: nodes.findLast((node) => node !== undefined), holds };
}

function linkOf(record: JsonObject): Link {
  if (record.isSidechain === true) return { role: "aside" };
  if (record.type === "last-prompt" && record.explicit === true && (record.leafUuid || record.rewound === true)) {
    return { role: "rewind", parent: asString(record.leafUuid) };
  }
  const parent = asString(record.parentUuid) ?? asString(record.logicalParentUuid);
  return { role: roleOf(record), uuid: asString(record.uuid), parent };
}

function roleOf(record: JsonObject): Link["role"] {
  if (record.type === "assistant") return blocksOf(record)[0]?.type === "tool_use" ? "call" : "work";
  if (record.isCompactSummary === true) return "work";
  if (record.type !== "user") return "aside";
  if (blocksOf(record).some((block) => block.type === "tool_result")) return "work";
  const { kind } = classifyRecord(record);
  if (kind === "plan") return "work";
  if (kind === "local-command") return "housekeeping";
  return kind === "words" || kind === "shell-input" ? "request" : "aside";
}

const START = -1;
/** No rewind leads between a call and its result. Old clients link a request there by mistake, through its progress. */
const MID_CALL = -2;

/**
 * Finds what a rewind left behind. Walking up from the last record would also lose the results of parallel calls, and
 * all that precedes a break in the chain. So everything is kept but what is proven abandoned: a request that has a
 * rival from the same point of the conversation, and loses to it, with all that descends from it. If no prompt
 * followed the rewind, the point where the user last stood is that rival.
 */
class RecordTree {
  readonly #ids = new IdTable();
  readonly #parents = new IntegerList();
  /** For each node, the point that it continues: itself, or for an aside that of its parent. */
  readonly #points = new IntegerList();
  /** The requests made from each point. */
  readonly #requests = new Map<number, number[]>();
  #lastUuid: string | undefined;
  #lastWasLinked = false;
  /** Where the conversation stands. */
  #leaf = START;

  /** The record's node, or undefined for a record that was written before. Nodes count up from 0. */
  add({ role, uuid, parent }: Link): number | undefined {
    const previous = this.#parents.length - 1;
    if (role === "rewind") this.#standAt(parent === undefined ? START : this.#pointOf(parent));
    if (uuid === undefined) return previous;
    const node = previous + 1;
    const linked = parent === undefined ? undefined : parent === this.#lastUuid ? previous : this.#ids.get(parent);
    if (!this.#ids.add(uuid, node)) return undefined;

    // A rewind to the very first request leaves a second root. Any other gap in the chain is bridged by file order.
    const isRoot = parent === undefined && role === "request" && (node === 0 || this.#lastWasLinked);
    const from = isRoot ? START : linked === undefined ? undefined : this.#points.get(linked);
    this.#parents.push(isRoot ? START : (linked ?? previous));
    const isAside = role === "aside" || role === "housekeeping";
    this.#points.push(isAside ? (from ?? node) : role === "call" ? MID_CALL : node);
    if (role === "request" && from !== undefined && from !== MID_CALL) this.#addRequest(from, node);
    if (role === "housekeeping") this.#standAt(from);
    if (!isAside) this.#leaf = node;
    this.#lastUuid = uuid;
    this.#lastWasLinked = linked !== undefined;
    return node;
  }

  /** 1 for each abandoned node. Of rivals, the one that leads to the last record wins, else the latest. */
  findAbandoned(): Uint8Array {
    const leadsToLeaf = new Uint8Array(this.#parents.length);
    for (let node = this.#leaf; node !== START; node = this.#parents.get(node) ?? START) leadsToLeaf[node] = 1;

    const abandoned = new Uint8Array(this.#parents.length);
    for (const [point, rivals] of this.#requests) {
      const winner = point === this.#leaf ? undefined : (rivals.find((node) => leadsToLeaf[node]) ?? rivals.at(-1));
      for (const node of rivals) if (node !== winner) abandoned[node] = 1;
    }
    for (let node = 0; node < abandoned.length; node++) {
      if (abandoned[this.#parents.get(node) ?? START]) abandoned[node] = 1;
    }
    return abandoned;
  }

  #pointOf(uuid: string): number | undefined {
    return this.#points.get(this.#ids.get(uuid) ?? -1);
  }

  /** A rewind goes back to where a request was made. Any other link to the past proves nothing. */
  #standAt(point: number | undefined): void {
    if (point !== undefined && this.#requests.has(point)) this.#leaf = point;
  }

  #addRequest(point: number, node: number): void {
    const rivals = this.#requests.get(point);
    if (rivals) rivals.push(node);
    else this.#requests.set(point, [node]);
  }
}

/** A list for a number about each record. An array would take twice the memory, and leave copies behind as it grows. */
class IntegerList {
  #values = new Int32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.#values.length) {
      const longer = new Int32Array(this.length * 2);
      longer.set(this.#values);
      this.#values = longer;
    }
    this.#values[this.length++] = value;
  }

  get(index: number): number | undefined {
    return index >= 0 && index < this.length ? this.#values[index] : undefined;
  }
}
