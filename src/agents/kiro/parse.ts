import { asArray, asInteger, asObject, asString, asTime, type JsonObject, timeOfSeconds } from "../../base/json.ts";
import type { SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest } from "../kit/events.ts";
import { withoutReasoning } from "../kit/message-text.ts";
import type { Entry, LogFormat, SessionLog } from "../kit/session-log.ts";
import { blocksOf, intentsOf, outcomeOf, planEvents, textIn } from "./tools.ts";

const KINDS = new Set<unknown>(["Prompt", "AssistantMessage", "ToolResults", "Compaction", "Clear"]);
/** The client writes these in the agent's name. */
const INTERRUPTED = /^(?:Response was interrupted by the user|Tool uses were interrupted, waiting for the next user)/;

/** `turns` are the records of how each turn ended, from the file beside the log. */
export function formatWith(turns: readonly JsonObject[]): LogFormat {
  return {
    agent: "kiro",
    label: "Kiro CLI",
    knows: ({ version, kind }) => version === "v1" && KINDS.has(kind),
    timeOf: ({ data }) => timeOfSeconds(asInteger(asObject(asObject(data).meta).timestamp)),
    promptOf,
    events: (log) => events(log, turns),
  };
}

function promptOf({ kind, data }: JsonObject): string | undefined {
  return kind === "Prompt" ? textIn(data) || undefined : undefined;
}

function* events(log: SessionLog, turns: readonly JsonObject[]): Generator<SessionEvent> {
  const calls = createLedger();
  const tools = new Map<unknown, { name: unknown; parts: number }>();
  let prompt: unknown;
  for (const entry of liveEntries(log)) {
    const { record, origin } = entry;
    const data = asObject(record.data);
    for (const result of blocksOf(data, "toolResult").map(asObject)) {
      const { name, parts = 0 } = tools.get(result.toolUseId) ?? {};
      for (let part = 0; part < parts; part++) {
        yield* calls.close(`${asString(result.toolUseId)}/${part}`, (intent) => outcomeOf(intent, result), origin);
      }
      if (name === "todo_list") yield* planEvents(result, origin);
    }
    const text = promptOf(record);
    if (text) {
      yield* calls.unanswered();
      yield { kind: "prompt", text, ...origin };
      prompt = data.message_id;
    } else if (record.kind === "Compaction") yield* compactionEvents(data.summary, origin);
    else if (record.kind === "AssistantMessage") yield* replyEvents(entry, calls, tools);
  }
  yield* calls.unanswered();
  const last = turns.findLast(({ message_ids }) => asArray(message_ids).includes(prompt));
  if (last) yield stopOf(last);
}

/** A rewind writes the turns that it keeps once more, so a prompt that comes again ends all since its first time. */
function liveEntries(log: SessionLog): Generator<Entry> {
  const prompts = new Map<unknown, number>();
  const undone: { from: number; until: number }[] = [];
  for (const { record, position } of log.survey()) {
    const id = record.kind === "Prompt" ? asString(asObject(record.data).message_id) : undefined;
    if (!id) continue;
    const from = prompts.get(id);
    if (from !== undefined) undone.push({ from, until: position });
    prompts.set(id, position);
  }
  return log.entries(({ position }) => !undone.some(({ from, until }) => from <= position && position < until));
}

function* replyEvents(
  { record, origin }: Entry,
  calls: CallLedger,
  tools: Map<unknown, { name: unknown; parts: number }>,
): Generator<SessionEvent> {
  const text = withoutReasoning(textIn(record.data));
  if (INTERRUPTED.test(text)) return yield { kind: "stop", reason: "interrupted", ...origin };
  if (text) yield { kind: "message", text, ...origin };
  const uses = blocksOf(record.data, "toolUse").map(asObject);
  for (const use of uses) {
    const intents = intentsOf(use);
    tools.set(use.toolUseId, { name: use.name, parts: intents.length });
    for (const [part, intent] of intents.entries())
      yield* calls.open(`${asString(use.toolUseId)}/${part}`, intent, origin);
  }
  if (text && uses.length === 0) yield { kind: "stop", reason: "completed", ...origin };
}

function stopOf({ end_reason, end_timestamp, result }: JsonObject): SessionEvent {
  const at = asTime(end_timestamp);
  if (end_reason === "UserTurnEnd") return { kind: "stop", reason: "completed", at };
  if (end_reason === "Cancelled" || end_reason === "ToolUseRejected")
    return { kind: "stop", reason: "interrupted", at };
  const error = JSON.stringify(asObject(result).Err);
  if (!error) return { kind: "stop", reason: "unknown", at };
  if (/monthly\W?(?:request\W?)?(?:limit|count)/i.test(error)) return { kind: "stop", reason: "usage_limit", at };
  return /throttl/i.test(error) ? { kind: "stop", reason: "rate_limit", at } : failedRequest(error, { at });
}
