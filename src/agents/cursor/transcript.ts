import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventOf } from "../../core/bundle/events.ts";
import { headRecords, readJsonLines, tailRecords } from "../kit/json-lines.ts";
import { type ChunkOptions, readLines } from "../kit/lines.ts";
import { unsupportedFormat, withStoreFile } from "../kit/store-files.ts";
import { type Chat, emptyChat } from "./chat.ts";
import { addAssistantParts, errorStop, promptIn } from "./messages.ts";
import { addToolCall } from "./tools.ts";

/** `part` is the file's index in refs. */
export function readTranscript(path: string, part: number, options: ChunkOptions): Chat {
  const chat = emptyChat();
  if (path.endsWith(".txt")) {
    for (const { line, ...turn } of textTurns(path, options)) chat.events.push({ ...turn, ref: `${part}:${line}` });
    return { ...chat, records: chat.events.filter(({ kind }) => kind === "prompt").length };
  }
  let stop: EventOf<"stop"> | undefined;
  for (const { line, record = {} } of readJsonLines(path, options)) {
    const origin = { ref: `${part}:${line}` };
    const content = contentOf(record);
    // Most turns have no such line, so one says nothing once another record follows it.
    stop = stopOf(record);
    if (record.role === "user") {
      const prompt = promptIn(content);
      if (prompt) chat.events.push({ ...prompt, ...origin });
    } else if (record.role === "assistant") {
      addAssistantParts(chat, content, origin, (call) => addToolCall(chat, { ...call, state: "unrecorded" }, origin));
    } else {
      if (!stop) chat.events.push({ kind: "unreadable" });
      continue;
    }
    chat.records += 1;
  }
  if (stop) chat.events.push(stop);
  return chat;
}

/** The first prompt; null if there are messages but no prompt near the start; undefined if there are no messages. */
export function transcriptOpening(path: string): string | null | undefined {
  if (path.endsWith(".txt")) {
    for (const { kind, text } of textTurns(path)) if (kind === "prompt") return text;
    throw unsupportedFormat("Cursor", path);
  }
  return withStoreFile(path, (file, size) => {
    let opening: null | undefined;
    let isKnown = false;
    for (const record of headRecords(file, size)) {
      const prompt = record.role === "user" && promptIn(contentOf(record));
      if (prompt) return prompt.text;
      if (record.role === "user" || record.role === "assistant") opening = null;
      isKnown ||= opening === null || stopOf(record) !== undefined;
    }
    if (!isKnown) throw unsupportedFormat("Cursor", path);
    return opening;
  });
}

/** How the last turn ended, if the last line says so. */
export function finalStop(path: string): EventOf<"stop"> | undefined {
  return withStoreFile(path, (file, size) => stopOf(tailRecords(file, size).next().value ?? {}));
}

/** Other agents write `role` and `message` too, but none without any id, and with this tag around the prompt. */
export function looksLikeTranscript(path: string): boolean {
  return withStoreFile(path, (file, size) => {
    const { role, message, ...others } = asObject(headRecords(file, size).next().value);
    return role === "user" && Object.keys(others).length === 0 && /<user_query>/.test(JSON.stringify(message ?? ""));
  });
}

function contentOf(record: JsonObject): unknown {
  const { content } = asObject(record.message);
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function stopOf({ type, status, error }: JsonObject): EventOf<"stop"> | undefined {
  if (type !== "turn_ended") return undefined;
  if (status === "success") return { kind: "stop", reason: "completed" };
  return status === "aborted" ? { kind: "stop", reason: "interrupted" } : errorStop(asString(error) ?? "");
}

/** The plain-text form runs reasoning and replies together, so of a reply only this is known: it came. */
function* textTurns(path: string, options?: ChunkOptions): Generator<EventOf<"prompt" | "message"> & { line: number }> {
  let isUsers = false;
  let query: { line: number; lines: string[] } | undefined;
  for (const { number, bytes } of readLines(path, options)) {
    const text = bytes?.toString().trimEnd() ?? "";
    if (query && text === "</user_query>") {
      // Blank lines are not handed over, and are the holes in the list.
      yield { kind: "prompt", line: query.line, text: query.lines.join("\n").trim() };
      query = undefined;
    } else if (query) query.lines[number - query.line - 1] = text;
    else if (text === "user:" || text === "assistant:") {
      if (isUsers && text === "assistant:") yield { kind: "message", line: number, text: "" };
      isUsers = text === "user:";
    } else if (isUsers && text === "<user_query>") query = { line: number, lines: [] };
  }
}
