import { asArray, asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { EventOf, SessionEvent, StopReason } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest } from "../kit/events.ts";
import { visibleText, withoutReasoning } from "../kit/message-text.ts";
import type { Entry, LogFormat, SessionLog } from "../kit/session-log.ts";
import type { CommandFinder } from "../kit/slash-commands.ts";
import { intentOf, outcomeOf, stepsOf } from "./tools.ts";
import { typedIn } from "./user-text.ts";

const TYPES = new Set<unknown>([
  "session_start",
  "session_end",
  "agent_turn_outcome",
  "todo_state",
  "compaction_state",
]);
const STOPS = new Map<unknown, StopReason>([
  ["completed", "completed"],
  ["spec_handoff", "completed"],
  ["model_usage_exhausted", "usage_limit"],
  ["model_rate_limited", "rate_limit"],
  ["cancelled", "interrupted"],
  ["permission_rejected", "interrupted"],
  ["process_exit", "interrupted"],
]);
const INTERRUPTED = /^Request (?:cancelled|interrupted) by user\.?$/;
const CONTINUED: SessionEvent = {
  kind: "note",
  text: "This session continues an earlier one after a compaction. The earlier one's requests and work are not included.",
};

export const formatWith = (findCommand: CommandFinder): LogFormat => ({
  agent: "droid",
  label: "Droid",
  knows: ({ type, message }) => (type === "message" ? "role" in asObject(message) : TYPES.has(type)),
  timeOf: (record) => asTime(record.timestamp),
  promptOf: (record) => promptOf(record, findCommand),
  events: (log) => events(log, findCommand),
});

function* events(log: SessionLog, findCommand: CommandFinder): Generator<SessionEvent> {
  const calls = createLedger();
  const seen = new Set<unknown>();
  let prompted = false;
  let failure: EventOf<"stop"> | undefined;
  for (const entry of log.entries()) {
    const { record, origin } = entry;
    if (record.type === "session_start") yield { kind: "meta", cwd: asString(record.cwd) || undefined };
    else if (record.type === "todo_state")
      yield { kind: "plan", steps: stepsOf(asObject(record.todos).todos), ...origin };
    else if (record.type === "compaction_state") {
      if (!prompted) yield CONTINUED;
      yield* compactionEvents(record.summaryText, origin);
    } else if (record.type === "agent_turn_outcome") {
      const reason = STOPS.get(record.reason) ?? (asString(record.reason) ? "error" : "unknown");
      // The outcome calls a spent quota a rate limit; the notice before it tells them apart.
      const told = reason !== "completed" && reason !== "interrupted" && failure?.reason !== "error" && failure;
      yield told || { kind: "stop", reason, ...origin };
      failure = undefined;
    } else if (record.type === "message" && !seen.has(record.id)) {
      if (typeof record.id === "string") seen.add(record.id);
      const prompt = promptOf(record, findCommand);
      prompted ||= prompt !== undefined;
      failure = prompt || asObject(record.message).role === "assistant" ? undefined : (failureOf(entry) ?? failure);
      yield* messageEvents(entry, prompt, calls);
    }
  }
  yield* calls.unanswered();
  if (failure) yield failure;
}

function* messageEvents(
  { record, origin }: Entry,
  prompt: string | undefined,
  calls: CallLedger,
): Generator<SessionEvent> {
  const { role, content, visibility, modelId } = asObject(record.message);
  const blocks = asArray(content).map(asObject);
  const results = blocks.filter(({ type }) => type === "tool_result");
  for (const block of results) yield* calls.close(block.tool_use_id, (intent) => outcomeOf(intent, block), origin);
  const text = visibleText(content);
  if (prompt) {
    const via = results.length > 0 ? "mid_turn" : undefined;
    yield* calls.unanswered(via);
    yield { kind: "prompt", text: prompt, via, ...origin };
  } else if (INTERRUPTED.test(text)) {
    yield { kind: "stop", reason: "interrupted", ...origin };
  } else if (role === "assistant" && visibility !== "user_only") {
    const uses = blocks.filter(({ type }) => type === "tool_use");
    yield { kind: "meta", model: asString(modelId) };
    const said = withoutReasoning(text);
    if (said && visibility !== "llm_only") yield { kind: "message", text: said, ...origin };
    for (const use of uses) yield* calls.open(use.id, intentOf(use), origin);
    // Earlier versions record no outcome.
    if (text && uses.length === 0) yield { kind: "stop", reason: "completed", ...origin };
  }
}

function promptOf(record: JsonObject, findCommand: CommandFinder): string | undefined {
  const { role, content, visibility } = asObject(record.message);
  if (role !== "user" || visibility === "user_only" || visibility === "llm_only") return undefined;
  if (asString(record.id)?.startsWith("context-")) return undefined;
  const text = typedIn(content, findCommand);
  return text && !INTERRUPTED.test(text) ? text : undefined;
}

/** Errors are among the notices that only the user sees. */
function failureOf({ record, origin }: Entry): EventOf<"stop"> | undefined {
  const { visibility, content } = asObject(record.message);
  const notice = visibility === "user_only" ? visibleText(content) : "";
  return /^(?:BYOK )?Error\b/.test(notice) ? failedRequest(notice, origin) : undefined;
}
