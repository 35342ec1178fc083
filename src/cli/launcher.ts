#!/usr/bin/env node
// Starts the program from code that V8 compiled on an earlier run, which saves a third of a short command's time.
// Like Python's __pycache__, that code is kept beside the program, so whoever can change it could change the program
// too. Where that folder is read-only, each run compiles for itself.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { tuneEngine } from "./engine.ts";

/** Set by the build. V8 itself compares only the length of the source. */
declare const PROGRAM_DIGEST: string;

/** These are worth a cache each, since V8 keeps only the functions that a run has called. */
const FREQUENT = /^(?:export|show|list|sessions|status|resume|run|push|hook (?:agent|queued))(?= |$)(?!.* -h$)/;

const command = FREQUENT.exec(process.argv.slice(2, 5).join(" "))?.[0].replace(" ", "-") ?? "other";
if (command === "export" || command === "hook-queued") tuneEngine();
const cacheFile = join(__dirname, "cache", `${PROGRAM_DIGEST}-${process.version}-${process.arch}-${command}`);
const filename = join(__dirname, "program.js");
const cachedData = readCache();
const script = new Script(`(function (require) {${readFileSync(filename, "utf8")}\n})`, { filename, cachedData });
if (!cachedData || script.cachedDataRejected) process.once("exit", writeCache);
script.runInThisContext()(require);

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(status: number): void {
  if (status !== 0) return;
  const partial = `${cacheFile}.${process.pid}`;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(partial, script.createCachedData(), { flush: true });
    renameSync(partial, cacheFile);
  } catch {
    if (existsSync(partial)) rmSync(partial);
  }
}
