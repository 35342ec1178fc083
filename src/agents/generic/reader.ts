import { basename } from "node:path";
import { shortDigest } from "../../base/digest.ts";
import { HandoffError } from "../../base/errors.ts";
import { asArray, asObject, asString, isObject } from "../../base/json.ts";
import type { Reader, Session } from "../agent.ts";
import { openingText, readJsonDocument } from "../kit/json-document.ts";
import { parseLine, readJsonLines } from "../kit/json-lines.ts";
import { type ChunkOptions, readLines } from "../kit/lines.ts";
import { modifiedAt, readOpening } from "../kit/log-ends.ts";
import { readLogs } from "../kit/read-logs.ts";
import type { LogFormat, Row } from "../kit/session-log.ts";
import { messageFormat } from "./parse.ts";

const format: LogFormat = { ...messageFormat, rows };

export const reader: Reader = {
  list: async () => ({ sessions: [], problems: [], truncated: false }),
  openFile: async (_context, path) =>
    /^\s*[[{].*"(?:role|messages)"\s*:/s.test(openingText(path)) ? describe(path) : undefined,
  read: async (context, { path }, emit) => readLogs(context, format, { main: [path] }, emit),
};

function describe(path: string): Session | undefined {
  const { opening, prompt } = readOpening(format, recordsIn(path));
  if (opening.length === 0) return undefined;
  // Neither tells two sessions apart by itself: converters reuse a name, and people a prompt.
  const id = shortDigest(`${basename(path)}\n${prompt}`);
  const cwd = opening.map((message) => asString(message.cwd)).find(Boolean) ?? null;
  return { provider: format.agent, id, cwd, path, title: prompt ?? null, updatedAt: modifiedAt(path) };
}

function* recordsIn(path: string): Generator<NonNullable<Row["record"]>> {
  for (const { record } of rows(path, {})) if (record) yield record;
}

function rows(path: string, options: ChunkOptions): Iterable<Row> {
  if (isJsonLines(path)) return readJsonLines(path, options);
  const document = readJsonDocument(path);
  if (document === undefined) {
    throw new HandoffError("unsupported-format", `${path} looks like a transcript, but is not valid JSON.`, {
      hint: "Give one JSON document with no comments or trailing commas, or one whole message on each line.",
    });
  }
  const messages = asArray(Array.isArray(document) ? document : asObject(document).messages);
  return messages.map((message, index) => ({ line: index + 1, record: isObject(message) ? message : undefined }));
}

function isJsonLines(path: string): boolean {
  const [first] = readLines(path);
  const [record] = first ? parseLine(first.bytes) : [];
  return record !== undefined && !("messages" in record);
}
