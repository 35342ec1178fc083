import { ok } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import type { Site } from "./site.ts";

/** One whole process to time. Only `argv` is timed. */
export interface Job {
  site: Site;
  argv: readonly string[];
  input?: string;
  before?: () => void;
  /** Throws unless the run did its work: a wrong answer is never a fast one. */
  check: (stdout: string) => void;
}

export interface Cost {
  /** User and system time in ms, with that of child processes. */
  cpu: number;
  wall: number;
  /** The peak of the largest process, in MB. */
  memory: number;
}

// Node cannot ask what a child used. bash tells times to the millisecond, and GNU time tells the peak of memory.
const GNU_TIME = process.platform === "linux" ? "time" : "gtime";
const TIMED = `TIMEFORMAT='%3U %3S %3R'; time command ${GNU_TIME} -f '\\n%M' "$@"`;
const USAGE = /\n(\d+)\n([\d.]+) ([\d.]+) ([\d.]+)\n$/;

export function floorJob(site: Site, path: string): Job {
  const check = (records: string): void => ok(Number(records) > 0, `${path} holds no JSON lines.`);
  return { site, argv: [process.execPath, resolve("bench/floor.mjs"), path], check };
}

/** The median cost of each job. They take turns, so that a busy moment hits all alike; the first round only warms up. */
export function compare<const Jobs extends readonly Job[]>(jobs: Jobs, rounds: number): { [At in keyof Jobs]: Cost } {
  const samples = Array.from({ length: rounds + 1 }, () => jobs.map(measure)).slice(1);
  return jobs.map((_job, index) => {
    const middle = (field: keyof Cost): number => median(samples.map((round) => round[index]?.[field] ?? Number.NaN));
    return { cpu: middle("cpu"), wall: middle("wall"), memory: middle("memory") };
  }) as { [At in keyof Jobs]: Cost };
}

function measure({ site: { cwd, env }, argv, input = "", before, check }: Job): Cost {
  before?.();
  const options = { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-c", TIMED, "bash", ...argv], options);
  const usage = USAGE.exec(stderr ?? "");
  if (!usage) throw new Error(`The benchmark needs bash and GNU time (as \`${GNU_TIME}\`). Install them.\n${stderr}`);
  if (status !== 0) throw new Error(`\`${argv.join(" ")}\` failed in ${cwd}:\n${stderr.slice(0, usage.index)}`);
  check(stdout);
  const [kibibytes = 0, user = 0, system = 0, wall = 0] = usage.slice(1).map(Number);
  return { cpu: (user + system) * 1000, wall: wall * 1000, memory: (kibibytes * 1024) / 1e6 };
}

function median(values: number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}
