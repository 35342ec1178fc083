import { asInteger, asObject, asString, type JsonObject, parseJson, timeOfSeconds } from "../../base/json.ts";
import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { callEvents, failedRequest } from "../kit/events.ts";
import { commandIntent } from "../kit/intents.ts";
import { withoutReasoning } from "../kit/message-text.ts";
import { bounded, type Queries } from "../kit/sqlite/queries.ts";
import { heldOutput, rowRef } from "../kit/sqlite/sessions.ts";
import { delegatedWork, mergeSubagents } from "../kit/subagents.ts";
import { intentOf, outcomeOf } from "./tools.ts";

// Times are whole seconds, so only the order of the rows is the order of the messages.
const MESSAGES = `SELECT id, role, model, created_at, is_summary_message, ${bounded("parts")} FROM messages WHERE session_id = ? ORDER BY rowid`;
const UNUSED_PARTS = new Set<unknown>(["reasoning", "image_url", "binary"]);
/** After a compaction in mid-turn, the client sends the prompt again with this before it. */
const REPEATED_PROMPT = "The previous session was interrupted because it got too long";

export function eventsWithSubagents(queries: Queries, id: string): SessionEvent[] {
  const merge = mergeSubagents<SessionEvent>();
  for (const child of [...queries.rows("SELECT id FROM sessions WHERE parent_session_id = ? ORDER BY rowid", id)]) {
    merge.add([...messageEvents(queries, String(child.id))].flatMap((event) => delegatedWork(event)).values());
  }
  return [...merge.into(messageEvents(queries, id))];
}

export function* messageEvents(queries: Queries, id: string): Generator<SessionEvent> {
  const calls = createLedger();
  for (const row of queries.rows(MESSAGES, id)) {
    const origin = { at: timeOfSeconds(row.created_at), ref: rowRef(String(row.id)) };
    const parts = parseJson(asString(row.parts) ?? "");
    if (!Array.isArray(parts)) {
      yield { kind: "unreadable", ...origin };
    } else if (row.is_summary_message) {
      yield* summaryEvents(parts.map(asObject), origin);
    } else {
      if (row.role === "assistant") yield { kind: "meta", model: asString(row.model) || undefined };
      for (const part of parts) yield* partEvents(row.role, asObject(part), calls, origin);
    }
  }
  yield* calls.unanswered();
}

/** A limit can strike while the summary is written. */
function summaryEvents(parts: JsonObject[], origin: Origin): SessionEvent[] {
  const dataOf = (type: string): JsonObject => asObject(parts.find((part) => part.type === type)?.data);
  const finish = dataOf("finish");
  return finish.reason === "end_turn" ? compactionEvents(dataOf("text").text, origin) : stopEvents(finish, origin);
}

function partEvents(role: unknown, part: JsonObject, calls: CallLedger, origin: Origin): SessionEvent[] {
  const data = asObject(part.data);
  switch (part.type) {
    case "text": {
      const sent = data.hidden ? "" : (asString(data.text) ?? "").trim();
      const text = role === "assistant" ? withoutReasoning(sent) : sent;
      if (text && role === "assistant") return [{ kind: "message", text, ...origin }];
      if (!text || role !== "user" || text.startsWith(REPEATED_PROMPT)) return [];
      return [...calls.unanswered(), { kind: "prompt", text, ...origin }];
    }
    case "tool_call":
      return calls.open(data.id, intentOf(data.name, asObject(parseJson(asString(data.input) ?? ""))), origin);
    case "tool_result":
      return calls.close(data.tool_call_id, (intent) => outcomeOf(intent, data), origin);
    case "shell_command": {
      const intent = commandIntent(data.command, { byUser: true });
      const result = { exitCode: asInteger(data.exit_code) ?? null, output: heldOutput(asString(data.output)) };
      return intent ? callEvents(intent, { succeeded: true, result }, origin) : [];
    }
    case "finish":
      return role === "assistant" ? stopEvents(data, origin) : [];
    default:
      return UNUSED_PARTS.has(part.type) ? [] : [{ kind: "unreadable", ...origin }];
  }
}

function stopEvents({ reason, message, details, time }: JsonObject, started: Origin): SessionEvent[] {
  const origin = { ...started, at: timeOfSeconds(time) ?? started.at };
  switch (reason) {
    case "end_turn":
      return [{ kind: "stop", reason: "completed", ...origin }];
    case "canceled":
    case "permission_denied":
      return [{ kind: "stop", reason: "interrupted", ...origin }];
    case "error":
    case "max_tokens":
    case "content_filter":
      return [failedRequest(`${asString(message) ?? ""} ${asString(details) ?? ""}`, origin)];
    default:
      return [];
  }
}
