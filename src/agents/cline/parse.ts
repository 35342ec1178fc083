import { asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest } from "../kit/events.ts";
import {
  blocksOfType,
  textBetween,
  visibleText,
  visibleTexts,
  withoutBlocks,
  withoutReasoning,
} from "../kit/message-text.ts";
import { intentsOf, outcomeOf, resultsOf } from "./tools.ts";

export interface Compaction {
  /** The number of messages that came before it. */
  after: number;
  at: string | undefined;
  summary: unknown;
}

const USER_INPUT = /<user_input\b(?: mode="(\w+)")?[^>]*>/;
const COMMAND = /^<user_command slash="([^"]+)">/;
/** What `/team` puts before the task. Any other command's tag holds only its template. */
const TEAM_LEAD_IN = /^spawn a team of agents for the following task:/i;
/** The client sends these as if they had been typed. */
const CONTINUATION = /^\[TASK RESUMPTION\]|^The user approved switching to act mode\. Continue with the approved plan/;

export function* messageEvents(
  messages: readonly unknown[],
  part: number,
  compaction?: Compaction,
): Generator<SessionEvent> {
  const calls = createLedger();
  /** How many intents each open call has. */
  const sizes = new Map<unknown, number>();
  let planning = false;
  for (const [index, item] of messages.entries()) {
    const message = asObject(item);
    const origin = { at: asTime(message.ts), ref: `${part}:${index + 1}` };
    const { displayRole, displayOnly, kind, userRunSpan } = asObject(message.metadata);
    const isClients = displayOnly === true || displayRole === "system" || displayRole === "status";
    if (displayRole === "error") {
      yield* calls.unanswered();
      yield failedRequest(visibleText(message.content), origin);
    } else if (message.role === "assistant") {
      if (!isClients) yield* replyEvents(message, origin);
    } else if (message.role !== "user") {
      yield { kind: "unreadable", ...origin };
    } else if (!isClients && kind === undefined && userRunSpan !== 0) {
      for (const text of visibleTexts(message.content)) {
        const [opening, mode] = USER_INPUT.exec(text) ?? [];
        if (mode && planning !== (mode === "plan")) {
          planning = !planning;
          yield { kind: "mode", planning, ...origin };
        }
        yield* promptEvents((opening && textBetween(text, opening, "</user_input>")) ?? text, calls, origin);
      }
    }
    yield* toolEvents(message, calls, sizes, origin);
    if (index + 1 === compaction?.after) yield* compactionEvents(compaction.summary, { at: compaction.at });
  }
  yield* calls.unanswered();
}

function* promptEvents(sent: string, calls: CallLedger, origin: Origin): Generator<SessionEvent> {
  const text = withoutBlocks(sent, "mode_notice");
  if (!text || CONTINUATION.test(text)) return;
  yield* calls.unanswered();
  const [opening, name] = COMMAND.exec(text) ?? [];
  if (!opening || !name) return yield { kind: "prompt", text, ...origin };
  const [template = "", after = ""] = text.slice(opening.length).split("</user_command>");
  const args = name === "team" ? template.replace(TEAM_LEAD_IN, "") : after;
  yield { kind: "prompt", text: `/${name} ${args.trim()}`.trim(), ...origin };
  yield { kind: "procedure", name, text: template, ...origin };
}

function* replyEvents({ content, modelInfo }: JsonObject, origin: Origin): Generator<SessionEvent> {
  const model = asString(asObject(modelInfo).id);
  if (model) yield { kind: "meta", model };
  const uses = blocksOfType(content, "tool_use");
  // Without supervision, a turn ends with this tool and not with text.
  const closing = uses.find(({ name }) => name === "submit_and_exit");
  const text = withoutReasoning(asString(asObject(closing?.input).summary) ?? visibleText(content));
  if (text) yield { kind: "message", text, ...origin };
  if (closing || (text && uses.length === 0)) yield { kind: "stop", reason: "completed", ...origin };
}

function* toolEvents(
  { content }: JsonObject,
  calls: CallLedger,
  sizes: Map<unknown, number>,
  origin: Origin,
): Generator<SessionEvent> {
  for (const { id, name, input } of blocksOfType(content, "tool_use")) {
    const intents = intentsOf(name, input);
    sizes.set(id, intents.length);
    for (const [index, intent] of intents.entries()) yield* calls.open(`${asString(id)}/${index}`, intent, origin);
  }
  for (const block of blocksOfType(content, "tool_result")) {
    for (const [index, result] of resultsOf(block, sizes.get(block.tool_use_id) ?? 0).entries()) {
      yield* calls.close(`${asString(block.tool_use_id)}/${index}`, (intent) => outcomeOf(intent, result), origin);
    }
  }
}
