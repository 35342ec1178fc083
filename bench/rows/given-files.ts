import { deepEqual } from "node:assert/strict";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { readSessionFile, writeRepeated } from "../inputs/repeat.ts";
import { MB } from "../inputs/session.ts";
import { compare, floorJob } from "../measure.ts";
import { COMMAND, prepare, type Site, writeIn } from "../site.ts";
import { type Result, type Row, ratio, type Target } from "../table.ts";
import { emptyStore, LARGE, SMALL, storedBundle } from "./export.ts";

/** Rows for sessions of your own, so that nothing is tuned to the generator alone. */
export function givenFileRows(paths: readonly string[]): Row[] {
  const { site } = prepare("given-files", () => null);
  const alone = (path: string, rounds: number): Result => {
    const name = basename(path, ".gz");
    writeIn(site.root, name, readSessionFile(path));
    return timeFile(site, name, SMALL, rounds);
  };
  const repeated = (rounds: number): Result[] => {
    writeRepeated(paths, join(site.root, "repeated.jsonl"), 200 * MB);
    return [timeFile(site, "repeated.jsonl", LARGE, rounds)];
  };
  return [
    { name: "alone", rounds: 11, run: (rounds) => paths.map((path) => alone(path, rounds)) },
    { name: "repeated", rounds: 11, run: repeated },
  ];
}

function timeFile(site: Site, name: string, target: Target, rounds: number): Result {
  const path = join(site.root, name);
  const { size } = statSync(path);
  const check = (): void => {
    const { source, objective } = storedBundle(site);
    deepEqual([source?.parts[0]?.extent, objective?.by], [size, "user"]);
  };
  const job = { site, argv: [...COMMAND, "export", "--file", path], before: () => emptyStore(site), check };
  const [floor, cost] = compare([floorJob(site, path), job], rounds);
  return ratio(`\`export\`, ${(size / MB).toFixed(1)} MB, ${name.slice(0, 8)}`, cost, ["floor", floor.cpu], target);
}
