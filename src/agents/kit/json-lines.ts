import { encodingOf } from "../../base/decode-document.ts";
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { KIB, MIB } from "../../base/limits.ts";
import { type ChunkOptions, readLines, splitLines, toUtf8 } from "./lines.ts";
import { readRange } from "./store-files.ts";

/** Each try reads to the end of the line, so their number is bounded to keep a hostile line linear. */
const RECOVERY_TRIES = 4;

export function* readJsonLines(
  path: string,
  options?: ChunkOptions,
): Generator<{ line: number; record: JsonObject | undefined }> {
  for (const { number, bytes } of readLines(path, options)) {
    for (const record of parseLine(bytes)) yield { line: number, record };
  }
}

/** The records on one line: two writers can share a line, and one can be cut short. Undefined stands for a lost one. */
export function parseLine(bytes: Buffer | undefined): (JsonObject | undefined)[] {
  if (!bytes) return [undefined];
  const value = parseJson(bytes.toString());
  if (value !== undefined) return [isObject(value) ? value : undefined];

  const records: (JsonObject | undefined)[] = [];
  for (let start = 0; ; ) {
    const end = endOfObject(bytes, start);
    const text = bytes.toString("utf8", start, end).trim();
    if (!text) return records;
    const record = parseJson(text);
    if (!isObject(record)) return [...records, undefined, ...recordAfterTear(bytes.toString("utf8", start).trim())];
    records.push(record);
    start = end;
  }
}

const [QUOTE, BACKSLASH, OPENING_BRACE, CLOSING_BRACE] = Buffer.from('"\\{}');

export function endOfObject(bytes: Buffer, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < bytes.length; index++) {
    const byte = bytes[index];
    if (inString && byte === BACKSLASH) index++;
    else if (byte === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (byte === OPENING_BRACE) depth++;
    else if (byte === CLOSING_BRACE && --depth === 0) return index + 1;
  }
  return bytes.length;
}

/** A record that was appended to a torn one usually opens with the same key. */
function recordAfterTear(text: string): JsonObject[] {
  const opening = /^\{"\w+":/.exec(text)?.[0];
  let start = 0;
  for (let tries = 0; opening && tries < RECOVERY_TRIES; tries++) {
    start = text.indexOf(opening, start + 1);
    if (start === -1) break;
    const record = parseJson(text.slice(start));
    if (isObject(record)) return [record];
  }
  return [];
}

/** The records on the lines that hold a text. No other line is parsed, so this costs little more than reading. */
export function* recordsMarked(path: string, marker: string): Generator<JsonObject> {
  for (const { bytes } of readLines(path)) {
    if (bytes?.includes(marker)) yield* parseLine(bytes).filter((record) => record !== undefined);
  }
}

// A bounded look at an open JSONL file (see `withStoreFile`). Reads start small and grow, and a line is parsed only
// when it is asked for, so a caller that stops early pays for little. Lines that do not parse are passed over.

export interface LookOptions {
  /** How far to look into the file. */
  bytes?: number;
  /** Lets a caller pass over a line without parsing it. */
  wanted?: (line: Buffer) => boolean;
}

const FIRST_READ = 16 * KIB;
const NEWLINE = 0x0a;

/** The records at the start of a file, first one first. */
export function* headRecords(file: number, size: number, options: LookOptions = {}): Generator<JsonObject> {
  for (const { bytes } of splitLines(toUtf8(growingChunks(file, Math.min(size, options.bytes ?? MIB))))) {
    if (bytes) yield* recordsOn(bytes, options);
  }
}

/** The records at the end of a file, last one first. A file in UTF-16 gives none. */
export function* tailRecords(file: number, size: number, options: LookOptions = {}): Generator<JsonObject> {
  const limit = Math.max(0, size - (options.bytes ?? MIB));
  let rest: Buffer = Buffer.alloc(0);
  for (let end = size, length = FIRST_READ; end > limit; length *= 2) {
    const start = Math.max(limit, end - length);
    const chunk = readRange(file, start, end - start);
    rest = rest.length > 0 ? Buffer.concat([chunk, rest]) : chunk;
    end = start;
    for (let cut = rest.lastIndexOf(NEWLINE); cut !== -1; cut = rest.lastIndexOf(NEWLINE)) {
      yield* recordsOn(rest.subarray(cut + 1), options).reverse();
      rest = rest.subarray(0, cut);
    }
  }
  if (limit > 0 || encodingOf(rest) !== "utf-8") return;
  for (const firstLine of toUtf8([rest])) yield* recordsOn(firstLine, options).reverse();
}

function* growingChunks(file: number, total: number): Generator<Buffer> {
  for (let start = 0, length = FIRST_READ; start < total; start += length, length *= 2) {
    yield readRange(file, start, Math.min(length, total - start));
  }
}

function recordsOn(line: Buffer, { wanted }: LookOptions): JsonObject[] {
  if (line.length === 0 || (wanted && !wanted(line))) return [];
  return parseLine(line).filter((record) => record !== undefined);
}
