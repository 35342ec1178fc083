import { asArray, asInteger, asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { EventOf, SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest } from "../kit/events.ts";
import { typedText, visibleText, visibleTexts, withoutBlocks, withoutReasoning } from "../kit/message-text.ts";
import { type Entry, type Link, type LogFormat, liveBranch, type SessionLog } from "../kit/session-log.ts";
import { intentOf, outcomeOf } from "./tools.ts";

const TYPES = new Set<unknown>(["user", "assistant", "tool_result", "system"]);
/** The client's own state, which it writes beside the tree. */
const OFF_TREE = /^(?:session_artifact_|session_sources_|generated_ui_|managed_session_)/;
const MID_TURN = "mid_turn_user_message";
const COMPRESSED = 1;

export const format: LogFormat = {
  agent: "qwen",
  label: "Qwen Code",
  knows: (record) => TYPES.has(record.type) && typeof record.uuid === "string",
  timeOf: (record) => asTime(record.timestamp),
  promptOf,
  title: {
    marker: '"custom_title"',
    of: (record) => (record.subtype === "custom_title" ? asString(payloadOf(record).customTitle) : undefined),
  },
  events,
};

export function isSubagents(record: JsonObject): boolean {
  return record.isSidechain === true || typeof record.agentId === "string";
}

function* events(log: SessionLog): Generator<SessionEvent> {
  const calls = createLedger();
  let failure: SessionEvent | undefined;
  let answered = false;
  /** The slash command whose template the next prompt is. */
  let command: string | undefined;
  for (const entry of liveBranch(log, linkOf)) {
    const { record, origin } = entry;
    if (record.type !== "system") yield metaOf(record);
    const prompt = promptOf(record);
    if (prompt) {
      [failure, answered] = [undefined, false];
      const via = record.subtype === MID_TURN ? "mid_turn" : undefined;
      yield* calls.unanswered(via);
      yield { kind: "prompt", text: command ?? prompt, via, ...origin };
      const name = command && /^\/(\S+)/.exec(command)?.[1];
      if (name) yield { kind: "procedure", name, text: prompt, ...origin };
    } else if (record.type === "assistant" && !isSubagents(record)) {
      [failure, answered] = [undefined, partsOf(record, "functionCall").length === 0];
      const text = withoutReasoning(visibleText(asObject(record.message).parts, ""));
      if (text) yield { kind: "message", text, ...origin };
      if (text && answered) yield { kind: "stop", reason: "completed", ...origin };
    } else if (record.subtype === "chat_compression" && !isSubagents(record)) {
      const { compressionStatus = COMPRESSED } = asObject(payloadOf(record).info);
      if (compressionStatus === COMPRESSED) yield* compactionEvents(summaryOf(record), origin);
    } else {
      const failed = failureOf(entry);
      // After a finished turn, a request that fails is one of the client's own, such as for a title.
      if (failed && (!answered || failed.reason === "usage_limit")) failure = failed;
    }
    if (record.type !== "system") command = undefined;
    else if (payloadOf(record).phase === "invocation") command = sentCommand(record);
    yield* toolEvents(entry, calls);
  }
  yield* calls.unanswered();
  if (failure) yield failure;
}

function* toolEvents({ record, origin }: Entry, calls: CallLedger): Generator<SessionEvent> {
  for (const call of partsOf(record, "functionCall")) yield* calls.open(call.id ?? call.name, intentOf(call), origin);
  const responses = partsOf(record, "functionResponse");
  const noted = asObject(record.toolCallResult);
  for (const { id, name, response } of responses) {
    const recorded = responses.length === 1 || noted.callId === id ? noted : {};
    yield* calls.close(id ?? name, (intent) => outcomeOf(intent, asObject(response), recorded), origin);
  }
}

/** The history that takes the place of the old one opens with the summary. */
function summaryOf(record: JsonObject): string | undefined {
  const [first] = asArray(payloadOf(record).compressedHistory);
  return visibleTexts(asObject(first).parts)[0];
}

function linkOf(record: JsonObject): Link | undefined {
  const id = asString(record.uuid);
  const inTree = id !== undefined && !isSubagents(record) && !OFF_TREE.test(asString(record.subtype) ?? "");
  return inTree ? { id, parent: record.parentUuid } : undefined;
}

function metaOf(record: JsonObject): SessionEvent {
  return {
    kind: "meta",
    cwd: asString(record.cwd) || undefined,
    clientVersion: asString(record.version),
    branch: asString(record.gitBranch),
    model: isSubagents(record) ? undefined : asString(record.model),
  };
}

function promptOf(record: JsonObject): string | undefined {
  const { type, subtype = MID_TURN, provenance = "real_user" } = record;
  if (type !== "user" || subtype !== MID_TURN || provenance !== "real_user") return undefined;
  if (isSubagents(record) || record.externalInputKind) return undefined;
  const sent = visibleTexts(asObject(record.message).parts)
    .map((text) => withoutBlocks(withoutBlocks(text, "system-reminder"), "qwen:user-prompt-submit-context"))
    .join("\n")
    .trim()
    .replace(/^\[User message received during tool execution\]: /, "");
  return asString(payloadOf(record).displayText)?.trim() || typedText(sent) || undefined;
}

/** Only the terminal UI records this. */
function sentCommand(record: JsonObject): string | undefined {
  const { sentToModel, rawCommand } = payloadOf(record);
  return record.subtype === "slash_command" && sentToModel === true ? asString(rawCommand) : undefined;
}

/** Telemetry is the only place that tells of a failed request. */
function failureOf({ record, origin }: Entry): EventOf<"stop"> | undefined {
  const event = asObject(payloadOf(record).uiEvent);
  if (event["event.name"] !== "qwen-code.api_error" || isSubagents(record)) return undefined;
  const message = asString(event.error_message) ?? asString(event.error) ?? "";
  return failedRequest(`${asInteger(event.status_code) ?? ""} ${message}`, origin);
}

function partsOf(record: JsonObject, key: "functionCall" | "functionResponse"): JsonObject[] {
  return asArray(asObject(record.message).parts).flatMap((part) => {
    const value = asObject(part)[key];
    return value ? [asObject(value)] : [];
  });
}

function payloadOf(record: JsonObject): JsonObject {
  return asObject(record.systemPayload);
}
