#!/usr/bin/env node
// Starts the program from code that V8 compiled on earlier runs, which saves a third of a short command's time.
// Like Python's __pycache__, that code is kept beside the program, so whoever can change it could change the program
// too. Where that folder is read-only, each run compiles for itself.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { tuneEngine } from "./engine.ts";

/** Set by the build. V8 itself compares only the length of the source. */
declare const PROGRAM_DIGEST: string;

/** V8 keeps only the functions that have been called, so each new kind of run adds its own. */
interface Cache {
  kindsOfRun: string[];
  code: Buffer | undefined;
}

/** These are worth a cache each. */
const FREQUENT = /^(?:export|show|list|sessions|status|resume|run|push|hook (?:agent|queued))(?= |$)(?!.* -h$)/;
const MOST_KINDS = 32;

const args = process.argv.slice(2);
const command = FREQUENT.exec(args.slice(0, 3).join(" "))?.[0].replace(" ", "-") ?? "other";
if (command === "export" || command === "hook-queued") tuneEngine();
const cacheFile = join(__dirname, "cache", `${PROGRAM_DIGEST}-${process.version}-${process.arch}-${command}`);
const filename = join(__dirname, "program.js");
const cache = readCache();
const source = `(function (require, loadedParts) {${readFileSync(filename, "utf8")}\n})`;
const script = new Script(source, { filename, cachedData: cache.code });
const loadedParts: string[] = [];
process.once("exit", (status) => {
  const known = script.cachedDataRejected ? [] : cache.kindsOfRun;
  const kind = [...loadedParts, ...args.filter((arg) => arg === "--dry-run")].sort().join(" ");
  if (status === 0 && known.length < MOST_KINDS && !known.includes(kind)) writeCache([...known, kind]);
});
script.runInThisContext()(require, loadedParts);

function readCache(): Cache {
  try {
    const bytes = readFileSync(cacheFile);
    const end = bytes.indexOf("\n");
    return { kindsOfRun: bytes.toString("utf8", 0, end).split("\t"), code: bytes.subarray(end + 1) };
  } catch {
    return { kindsOfRun: [], code: undefined };
  }
}

function writeCache(kindsOfRun: readonly string[]): void {
  const partial = `${cacheFile}.${process.pid}`;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    const bytes = Buffer.concat([Buffer.from(`${kindsOfRun.join("\t")}\n`), script.createCachedData()]);
    writeFileSync(partial, bytes, { flush: true });
    renameSync(partial, cacheFile);
  } catch {
    if (existsSync(partial)) rmSync(partial);
  }
}
