import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import { recordTime } from "../../base/record-time.ts";
import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { failedRequest } from "../kit/events.ts";
import {
  textBetween,
  typedText,
  visibleText,
  visibleTexts,
  withoutBlocks,
  withoutReasoning,
} from "../kit/message-text.ts";

const TYPES = new Set<unknown>(["user", "gemini", "info", "error", "warning"]);
const INJECTED = [
  "<session_context>",
  "This is the Gemini CLI. We are setting up",
  "System: ",
  "Here is the user's editor context",
  "Here is a summary of changes in the user's editor context",
  "User has manually exited Plan Mode.",
];
/** What the client writes in the model's place, to keep the turns alternating. */
const FILLERS = new Set([
  "[The previous response was interrupted before it completed.]",
  "Binary content received. Proceeding with analysis.",
]);
const CLIENT_COMMAND = /^(?:\/[\w:-]+(?:\s|$)|\?)/;
const STEERING = "User steering update:";
const USER_SHELL = "I ran the following shell command:\n```sh\n";
const USER_SHELL_RESULT = "\n```\n\nThis produced the following result:\n```\n";

export function knows(record: JsonObject): boolean {
  const isChange = isObject(record.$set) || isObject(record.$patch) || typeof record.$rewindTo === "string";
  return isChange || isMessage(record) || typeof record.projectHash === "string";
}

export function timeOf(record: JsonObject): string | undefined {
  return recordTime(record.timestamp ?? record.lastUpdated);
}

export function isMessage(record: JsonObject): boolean {
  return typeof record.id === "string" && TYPES.has(record.type);
}

/** A record is one message, or it can hold a whole list of them. */
export function messagesIn(record: JsonObject): JsonObject[] {
  if (isMessage(record)) return [record];
  return asArray(record.messages ?? asObject(record.$set).messages)
    .map(asObject)
    .filter(isMessage);
}

export function callsIn(message: JsonObject): JsonObject[] {
  return asArray(message.toolCalls).map(asObject);
}

export function promptOf(record: JsonObject): string | undefined {
  const events = messagesIn(record).map((message) => eventOf(message, {}));
  return events.find((event) => event?.kind === "prompt")?.text;
}

/** What a message says, apart from its tool calls. */
export function eventOf(message: JsonObject, origin: Origin): SessionEvent | undefined {
  if (message.type === "user") return userEvent(message, origin);
  const text = withoutReasoning(visibleText(message.content, ""));
  if (message.type === "gemini") return text && !FILLERS.has(text) ? { kind: "message", text, ...origin } : undefined;
  if (text.startsWith("[API Error")) return failedRequest(text, origin);
  if (text.startsWith("Request cancelled")) return { kind: "stop", reason: "interrupted", ...origin };
  return /^Sending this message .{0,80}context window/.test(text) ? failedRequest(text, origin) : undefined;
}

function userEvent(message: JsonObject, origin: Origin): SessionEvent | undefined {
  const texts = visibleTexts(message.content).map((text) => withoutBlocks(text, "hook_context"));
  const steering = texts.find((text) => text.startsWith(STEERING));
  const hint = steering && textBetween(steering, "<user_input>", "</user_input>");
  if (hint) return { kind: "prompt", text: hint, via: "mid_turn", ...origin };
  // Any other text beside a tool's result is the tool's.
  if (asArray(message.content).some((part) => asObject(part).functionResponse)) return undefined;

  const sent = typedText(texts.filter(Boolean).join("\n"));
  if (INJECTED.some((opening) => sent.startsWith(opening))) return undefined;
  if (sent.startsWith(USER_SHELL)) return userCommand(sent.slice(USER_SHELL.length), origin);
  if (sent.includes("<state_snapshot>") && sent.includes("</state_snapshot>")) return { kind: "compaction", ...origin };
  // Behind a hook's context the client does not see a command, and sends it to the model as it was typed.
  if (CLIENT_COMMAND.test(visibleText(message.content))) return undefined;
  const text = typedText(withoutBlocks(visibleText(message.displayContent), "hook_context")) || sent;
  return text ? { kind: "prompt", text, ...origin } : undefined;
}

/** The client tells the model of each `!command` in the user's name, and gives no exit code. */
function userCommand(report: string, origin: Origin): SessionEvent | undefined {
  const [command, output] = report.split(USER_SHELL_RESULT, 2);
  if (!command || output === undefined) return undefined;
  const result = { exitCode: null, output: output.replace(/\n```$/, "") };
  return { kind: "command", command, byUser: true, result, ...origin };
}
