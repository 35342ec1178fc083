import { asArray, asInteger, asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest, refusalEvent } from "../kit/events.ts";
import { commandIntent } from "../kit/intents.ts";
import { textBetween, unescaped, visibleText, visibleTexts, withoutReasoning } from "../kit/message-text.ts";
import type { LogFormat, SessionLog } from "../kit/session-log.ts";
import { typedCommand } from "../kit/slash-commands.ts";
import { feedbackIn, intentOf, outcomeOf } from "./tools.ts";

/** The first word of each type. Most records are the client's own state, or repeat those that are read. */
const FAMILIES = new Set(
  `agent config context cron file_history forked full_compaction goal human interaction llm mcp metadata permission plan
  plan_mode plugin profile prompt runtime subagent swarm_mode task token_counting tools tower_mode turn usage`.split(
    /\s+/,
  ),
);

export const format: LogFormat = {
  agent: "kimi",
  label: "Kimi Code",
  knows: ({ type }) => FAMILIES.has(asString(type)?.split(".")[0] ?? ""),
  timeOf: (record) => asTime(record.time ?? record.created_at),
  promptOf,
  events,
};

export function directoryIn(record: JsonObject): string | undefined {
  return asString(asObject(record.environmentDisclosure).cwd) || undefined;
}

function* events(log: SessionLog): Generator<SessionEvent> {
  const calls = createLedger();
  const undone = undoneRanges(log);
  const names = new Map<unknown, string | undefined>();
  const isLive = ({ position }: { position: number }): boolean =>
    !undone.some(([from, to]) => from <= position && position < to);
  for (const { record, origin } of log.entries(isLive)) {
    switch (record.type) {
      case "profile.bind":
        yield { kind: "meta", cwd: directoryIn(record) };
        break;
      case "llm.request":
        yield { kind: "meta", model: asString(record.model) };
        break;
      case "context.append_message":
        yield* userEvents(record, calls, origin);
        break;
      case "context.append_loop_event":
        yield* loopEvents(asObject(record.event), calls, names, origin);
        break;
      case "context.apply_compaction":
        yield* compactionEvents(record.summary, origin);
        break;
      case "plan_mode.enter":
      case "plan_mode.exit":
      case "plan_mode.cancel":
        yield { kind: "mode", planning: record.type === "plan_mode.enter", ...origin };
        break;
      case "turn.ended":
        yield* calls.unanswered();
        yield stopOf(record, origin);
    }
  }
  yield* calls.unanswered();
}

/** An undo takes back the latest turns, and `/clear` all of them. */
function undoneRanges(log: SessionLog): [from: number, to: number][] {
  const turns: number[] = [];
  const ranges: [number, number][] = [];
  for (const { record, position } of log.survey()) {
    if (promptOf(record) !== undefined && sourceOf(record).inTurn !== true) turns.push(position);
    const count =
      record.type === "context.undo" ? asInteger(record.count) : record.type === "context.clear" && turns.length;
    const [from] = count && count > 0 ? turns.splice(-count) : [];
    if (from !== undefined) ranges.push([from, position]);
  }
  return ranges;
}

function sourceOf(record: JsonObject): JsonObject {
  return asObject(asObject(record.message).origin);
}

function promptOf(record: JsonObject): string | undefined {
  const { role, content } = asObject(record.message);
  if (record.type !== "context.append_message" || role !== "user") return undefined;
  const { kind, trigger, skillActivations, skillName, skillArgs, pluginId, commandName, commandArgs } =
    sourceOf(record);
  // The text of each skill that a prompt names is a part before it.
  if (kind === "user")
    return visibleTexts(content).slice(asArray(skillActivations).length).join("\n").trim() || undefined;
  if (trigger !== "user-slash") return undefined;
  const name = asString(skillName) ?? `${asString(pluginId)}:${asString(commandName)}`;
  return typedCommand({ name, args: asString(skillArgs ?? commandArgs) });
}

function* userEvents(record: JsonObject, calls: CallLedger, origin: Origin): Generator<SessionEvent> {
  const { kind, inTurn, phase, isError, skillName, skillPath } = sourceOf(record);
  const sent = visibleText(asObject(record.message).content);
  const prompt = promptOf(record);
  if (prompt) {
    const via = inTurn === true ? "mid_turn" : undefined;
    yield* calls.unanswered(via);
    yield { kind: "prompt", text: prompt, via, ...origin };
  }
  if (typeof skillName === "string")
    yield { kind: "procedure", name: skillName, path: asString(skillPath), text: sent, ...origin };
  if (kind !== "shell_command") return;
  const tagged = (tag: string): string => unescaped(textBetween(sent, `<${tag}>`, `</${tag}>`) ?? "");
  if (phase === "input") return yield* calls.open(kind, commandIntent(tagged("bash-input"), { byUser: true }), origin);
  const output = `${tagged("bash-stdout")}\n${tagged("bash-stderr")}`.trim();
  yield* calls.close(kind, (intent) => outcomeOf(intent, { output, isError }), origin);
}

/** `names` holds what the user saw of each open call, for a refusal to refer to. */
function* loopEvents(
  event: JsonObject,
  calls: CallLedger,
  names: Map<unknown, string | undefined>,
  origin: Origin,
): Generator<SessionEvent> {
  const { type, toolCallId } = event;
  if (type === "content.part") {
    const text = withoutReasoning(visibleText([event.part]));
    if (text) yield { kind: "message", text, ...origin };
  } else if (type === "tool.call") {
    names.set(toolCallId, asString(asObject(event.args).command ?? event.name));
    yield* calls.open(toolCallId, intentOf(event), origin);
  } else if (type === "tool.result") {
    const result = asObject(event.result);
    yield* calls.close(toolCallId, (intent) => outcomeOf(intent, result), origin);
    const feedback = feedbackIn(result);
    if (feedback) yield refusalEvent(feedback, names.get(toolCallId), origin);
    names.delete(toolCallId);
  }
}

function stopOf({ reason, error }: JsonObject, origin: Origin): SessionEvent {
  if (reason === "completed") return { kind: "stop", reason, ...origin };
  if (reason === "cancelled") return { kind: "stop", reason: "interrupted", ...origin };
  const { name, message } = asObject(error);
  // Its own service words a spent quota in other ways, and in other languages.
  if (name === "APIProviderQuotaExhaustedError") return { kind: "stop", reason: "usage_limit", ...origin };
  return failedRequest(asString(message) ?? "", origin);
}
