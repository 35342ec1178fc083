import { asArray, asInteger, asObject, type JsonObject } from "../../base/json.ts";
import { MIB, RECORD_BYTES } from "../../base/limits.ts";
import { openingText, readJsonDocument, sessionTooLarge } from "../kit/json-document.ts";
import { endOfObject, parseLine } from "../kit/json-lines.ts";
import { type ChunkOptions, readLines } from "../kit/lines.ts";
import { unsupportedFormat } from "../kit/store-files.ts";
import { CHAT, keep, type Shape, shapeAt } from "./fields.ts";

const CHANGE = { initial: 0, set: 1, push: 2, delete: 3 } as const;
// These limits bound the memory. A change takes many times its size while it is parsed.
const KEPT_BYTES = 64 * MIB;
const LONG_CHANGES = { each: 4 * MIB, together: 16 * MIB } as const;
const WEIGH_EVERY = 8 * MIB;
const VALUE_BYTES = 16;
/** Within a string the quotes would be escaped. */
const REQUESTS = '"requests":[';
const [OPENING_BRACE, COMMA] = Buffer.from("{,");

export interface Replayed {
  chat: JsonObject;
  /** How many changes were torn, or of an unknown kind. */
  lost: number;
}

interface ReplayOptions extends ChunkOptions {
  /** Ends the replay early. */
  until?(chat: JsonObject): boolean;
}

export function isChatFile(path: string): boolean {
  const opening = openingText(path);
  return isLog(opening) || /^\s*\{[^[]*"(?:requesterUsername|responderUsername|initialLocation)"\s*:/.test(opening);
}

function isLog(opening: string): boolean {
  return /^\s*\{\s*"kind"\s*:\s*0\s*,/.test(opening);
}

/** A chat as it stands after the last change in its log. Earlier versions wrote it as one document. */
export function replay(path: string, options: ReplayOptions = {}): Replayed {
  const replayed = isLog(openingText(path))
    ? replayLog(path, options)
    : { chat: asObject(keep(CHAT, readJsonDocument(path))), lost: 0 };
  if (!Array.isArray(replayed.chat.requests)) throw unsupportedFormat("VS Code", path, "it holds no whole chat");
  return replayed;
}

function replayLog(path: string, options: ReplayOptions): Replayed {
  let chat: JsonObject | undefined;
  let [lost, unweighed, inLongChanges] = [0, 0, 0];
  for (const { bytes } of readLines(path, options)) {
    if (!bytes) throw sessionTooLarge(path, "one line", RECORD_BYTES);
    for (const { length, parse } of chat ? [wholeLine(bytes)] : piecesOfFirstLine(bytes)) {
      if (length > LONG_CHANGES.each) inLongChanges += length;
      if (inLongChanges > LONG_CHANGES.together)
        throw sessionTooLarge(path, "the sum of its turns and changes of over 4 MiB", LONG_CHANGES.together);
      for (const change of parse()) {
        if (change?.kind === CHANGE.initial) chat = asObject(keep(CHAT, change.v));
        else if (!change || !chat || !apply(chat, change)) lost += 1;
      }
      unweighed += length;
      if (!chat || unweighed < WEIGH_EVERY) continue;
      if (weightOf(chat) > KEPT_BYTES) throw sessionTooLarge(path, "a chat's messages and command output", KEPT_BYTES);
      unweighed = 0;
    }
    if (!chat || options.until?.(chat)) break;
  }
  return { chat: chat ?? {}, lost };
}

interface Piece {
  length: number;
  parse(): (JsonObject | undefined)[];
}

function wholeLine(bytes: Buffer): Piece {
  return { length: bytes.length, parse: () => parseLine(bytes) };
}

/** VS Code rewrites a long log as one line. That is parsed as a chat without requests, and then a request at a time. */
function* piecesOfFirstLine(bytes: Buffer): Generator<Piece> {
  const list = bytes.indexOf(REQUESTS);
  if (list === -1) return yield wholeLine(bytes);
  const start = list + REQUESTS.length;
  let end = start;
  for (const request of objectsAt(bytes, start)) end = request.end;
  yield wholeLine(Buffer.concat([bytes.subarray(0, start), bytes.subarray(end)]));
  let index = 0;
  for (const request of objectsAt(bytes, start)) {
    const k = ["requests", index++];
    const text = bytes.subarray(request.start, request.end);
    yield { length: text.length, parse: () => parseLine(text).map((v) => v && { kind: CHANGE.set, k, v }) };
  }
}

function* objectsAt(bytes: Buffer, from: number): Generator<{ start: number; end: number }> {
  for (let start = from; bytes[start] === OPENING_BRACE; ) {
    const end = endOfObject(bytes, start);
    yield { start, end };
    start = bytes[end] === COMMA ? end + 1 : end;
  }
}

/** False for a change that makes no sense here. One to a field that is not kept is understood, and does nothing. */
function apply(chat: JsonObject, { kind, k, v, i }: JsonObject): boolean {
  const keys = asArray(k);
  if (keys.length === 0 || (kind !== CHANGE.set && kind !== CHANGE.push && kind !== CHANGE.delete)) return false;
  const shape = keys.reduce<Shape | undefined>(shapeAt, CHAT);
  if (!shape) return true;
  const parent = keys.slice(0, -1).reduce((value, key) => Reflect.get(Object(value), String(key)), chat);
  const key = keys.at(-1);
  if (typeof parent !== "object" || parent === null) return false;
  // An index far beyond the end would make a list that takes minutes to go through.
  if (Array.isArray(parent) && !(Number(key) <= parent.length)) return false;
  if (kind !== CHANGE.push) return Reflect.set(parent, String(key), kind === CHANGE.set ? keep(shape, v) : undefined);
  const list = asArray(Reflect.get(parent, String(key))).slice(0, asInteger(i));
  return Reflect.set(parent, String(key), list.concat(asArray(keep(shape, v))));
}

function weightOf(chat: JsonObject): number {
  let weight = 0;
  const waiting: unknown[] = [chat];
  while (waiting.length > 0) {
    const value = waiting.pop();
    weight += VALUE_BYTES + (typeof value === "string" ? value.length : 0);
    if (typeof value === "object" && value !== null) for (const inner of Object.values(value)) waiting.push(inner);
  }
  return weight;
}
