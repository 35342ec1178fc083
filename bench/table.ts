import type { Cost } from "./measure.ts";

/** The most that a result may be, and the most that it should be. */
export interface Target {
  must: number;
  aim?: number;
  /** In MB. It is part of `must`. */
  memory?: number;
}

export interface Result {
  work: string;
  cost: Cost;
  /** What the cost is held against, with its own time. */
  against: string;
  value: number;
  unit: "×" | "ms" | "MB";
  target: Target;
}

/** A part of the benchmark that can be run by name. */
export interface Row {
  name: string;
  /** The default number of timed runs. */
  rounds: number;
  run: (rounds: number) => Result[];
}

export const HEADER = [
  "| work | CPU | wait | memory | against | result | must | aim |",
  "|---|--:|--:|--:|---|--:|---|---|",
].join("\n");

export function ratio(work: string, cost: Cost, [name, cpu]: [name: string, cpu: number], target: Target): Result {
  return { work, cost, against: `${name}, ${milliseconds(cpu)}`, value: cost.cpu / cpu, unit: "×", target };
}

export function formatResult({ work, cost, against, value, unit, target: { must, aim, memory } }: Result): string {
  const verdict = (limit: string, isMet: boolean): string => `${limit}: ${isMet ? "met" : "**missed**"}`;
  const musts = [verdict(`${must} ${unit}`, value <= must)];
  if (memory !== undefined) musts.push(verdict(`${memory} MB`, cost.memory <= memory));
  const cells = [
    work,
    milliseconds(cost.cpu),
    milliseconds(cost.wall),
    `${Math.round(cost.memory)} MB`,
    against,
    `${value.toFixed(unit === "ms" ? 0 : 2)} ${unit}`,
    musts.join("; "),
    aim === undefined ? "" : verdict(`${aim} ${unit}`, value <= aim),
  ];
  return `| ${cells.join(" | ")} |`;
}

export function milliseconds(time: number): string {
  return `${Math.round(time).toLocaleString("en")} ms`;
}
