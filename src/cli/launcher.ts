#!/usr/bin/env node
// Starts the program from code that V8 compiled on earlier runs, which saves a third of a short command's time.
// Like Python's __pycache__, that code is kept beside the program, so whoever can change it could change the program
// too. Where that folder is read-only, each run compiles for itself.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

/** Set by the build. V8 itself compares only the length of the source. */
declare const PROGRAM_DIGEST: string;

/** On disk: the digest of the rest, a line with the parts, and the code. */
interface Cache {
  /** V8 keeps only the functions that have been called, so a run that loads a further part adds to the cache. */
  parts: string[];
  code: Buffer;
}

const DIGEST_BYTES = 20;

const args = process.argv.slice(2);
const command = /^(?:hook-)?[a-z]+/.exec(args.slice(0, 2).join("-"))?.[0] ?? "other";
const cacheFile = join(__dirname, "cache", `${PROGRAM_DIGEST}-${process.version}-${process.arch}-${command}`);
const filename = join(__dirname, "program.js");
const cache = readCache();
// The build has wrapped it in a function of `require` and `loadedParts`.
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: cache?.code });
// A dry run loads the same parts as a real one, but calls less of them.
const loadedParts = [args.includes("--dry-run") ? "dry run" : "real run"];
process.once("exit", (status) => {
  const known = cache && !script.cachedDataRejected ? cache.parts : [];
  const added = loadedParts.filter((part) => !known.includes(part));
  if (status === 0 && added.length > 0) writeCache([...known, ...added]);
});
script.runInThisContext()(require, loadedParts);

/** V8 does not check the code that it is given, and one damaged block would crash every later run. */
function digestOf(content: Buffer): Buffer {
  return createHash("sha1").update(content).digest();
}

function readCache(): Cache | undefined {
  try {
    const bytes = readFileSync(cacheFile);
    const content = bytes.subarray(DIGEST_BYTES);
    if (!digestOf(content).equals(bytes.subarray(0, DIGEST_BYTES))) return undefined;
    const end = content.indexOf("\n");
    return { parts: content.toString("utf8", 0, end).split("\t"), code: content.subarray(end + 1) };
  } catch {
    return undefined;
  }
}

function writeCache(parts: readonly string[]): void {
  const partial = `${cacheFile}.${process.pid}`;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    const content = Buffer.concat([Buffer.from(`${parts.join("\t")}\n`), script.createCachedData()]);
    writeFileSync(partial, Buffer.concat([digestOf(content), content]));
    renameSync(partial, cacheFile);
  } catch {
    if (existsSync(partial)) unlinkSync(partial);
  }
}
