import { asArray, asObject, asString, asTime, type JsonObject, parseJson } from "../../base/json.ts";
import type { SessionEvent } from "../../core/bundle/events.ts";
import { createLedger } from "../kit/call-ledger.ts";
import { blocksOfType, visibleText, visibleTexts, withoutBlocks, withoutReasoning } from "../kit/message-text.ts";
import type { LogFormat, SessionLog } from "../kit/session-log.ts";
import { intentOf, outcomeOf } from "./tools.ts";

const ROLES = new Set<unknown>(["system", "developer", "user", "assistant", "tool"]);
/** What many clients add to the user's message. */
const ADDED_BLOCKS = ["system-reminder", "environment_details", "environment_context"];
/** As milliseconds this is in 1973, and as seconds in the year 5138. */
const LATEST_SECONDS = 1e11;

export const messageFormat: LogFormat = {
  agent: "generic",
  label: "Generic",
  knows: (message) => ROLES.has(roleOf(message)) && ("content" in message || "tool_calls" in message),
  timeOf: ({ timestamp: time }) => asTime(typeof time === "number" && time < LATEST_SECONDS ? time * 1000 : time),
  promptOf,
  events,
};

function roleOf({ role }: JsonObject): string | undefined {
  return asString(role)?.trim().toLowerCase();
}

function promptOf(message: JsonObject): string | undefined {
  if (roleOf(message) !== "user" || message.injected === true) return undefined;
  const typed = visibleTexts(message.content).map((text) => ADDED_BLOCKS.reduce(withoutBlocks, text));
  return typed.filter(Boolean).join("\n") || undefined;
}

function* events(log: SessionLog): Generator<SessionEvent> {
  const calls = createLedger();
  for (const { record: message, origin } of log.entries()) {
    yield { kind: "meta", cwd: asString(message.cwd) || undefined, model: asString(message.model) };
    const results = resultsIn(message);
    for (const { id, result } of results) yield* calls.close(id, (intent) => outcomeOf(intent, result), origin);
    const prompt = promptOf(message);
    if (prompt) {
      const via = results.length > 0 ? "mid_turn" : undefined;
      yield* calls.unanswered(via);
      yield { kind: "prompt", text: prompt, via, ...origin };
    }
    if (roleOf(message) !== "assistant" || message.injected === true) continue;
    const [text, made] = [withoutReasoning(visibleText(message.content)), callsIn(message)];
    if (text) yield { kind: "message", text, ...origin };
    for (const { id, name, input } of made) yield* calls.open(id, intentOf(asString(name) ?? "", input), origin);
    if (text && made.length === 0) yield { kind: "stop", reason: "completed", ...origin };
  }
  yield* calls.unanswered();
}

function callsIn(message: JsonObject): JsonObject[] {
  const functions = asArray(message.tool_calls).map((call) => {
    const { name, arguments: input } = asObject(asObject(call).function);
    return { id: asObject(call).id, name, input: typeof input === "string" ? parseJson(input) : input };
  });
  return [...functions, ...blocksOfType(message.content, "tool_use")];
}

function resultsIn(message: JsonObject): { id: unknown; result: JsonObject }[] {
  if (roleOf(message) === "tool") return [{ id: message.tool_call_id, result: message }];
  // In Anthropic's form a result without the flag is a success. OpenAI's has no such flag.
  return blocksOfType(message.content, "tool_result").map((block) => ({
    id: block.tool_use_id,
    result: { is_error: false, ...block },
  }));
}
