import { win32 } from "node:path";
import { asArray, asInteger, asObject, asString, asTime, isObject, type JsonObject } from "../../base/json.ts";
import type { Origin, SessionEvent, StopReason } from "../../core/bundle/events.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { failedRequest } from "../kit/events.ts";
import { withoutReasoning } from "../kit/message-text.ts";
import { pathOf, workEvents } from "./tools.ts";

// A request is one turn: the user's message, and the response in parts.

/** By `modelState.value`. The others are a turn that goes on, or waits for the user. */
const STOPS = new Map<unknown, StopReason>([
  [1, "completed"],
  [2, "interrupted"],
  [3, "error"],
]);
const TEXT_PARTS = new Set<unknown>([undefined, "markdownContent", "markdownVuln", "inlineReference"]);
/** The client puts each edit into a code block of its own, whose fences stay in the text before and after. */
const OPENING_FENCE = /(?:^|\n)`{3,}[\w+#-]*\s*$/;
const CLOSING_FENCE = /^\s*`{3,}[ \t]*(?:\n|$)/;

export function* chatEvents({ requests }: JsonObject): Generator<SessionEvent> {
  for (const [index, request] of asArray(requests).entries()) {
    if (isObject(request) && isObject(request.message)) yield* turnEvents(request, `0:${index + 1}`);
    else yield { kind: "unreadable" };
  }
}

/** A button such as "Continue" sends a request too, and so does a background command that ends. */
export function promptOf(request: JsonObject): string | undefined {
  if (request.confirmation || request.isSystemInitiated || isUndone(request)) return undefined;
  return asString(asObject(request.message).text)?.trim() || undefined;
}

/** An undone turn stays until the next request. One with `afterUndoStop` is undone only from that part on. */
function isUndone({ shouldBeRemovedOnSend: undo, isHidden }: JsonObject): boolean {
  return isHidden === true || (isObject(undo) && !undo.afterUndoStop);
}

function* turnEvents(request: JsonObject, ref: string): Generator<SessionEvent> {
  if (isUndone(request)) return;
  const origin = { at: asTime(request.timestamp), ref };
  const text = promptOf(request);
  const clientVersion = asString(asObject(request.agent).extensionVersion);
  yield { kind: "meta", model: asString(request.modelId), clientVersion };
  if (text) yield { kind: "prompt", text, ...origin };

  const { summary, summaries = summary ? [summary] : [] } = asObject(asObject(request.result).metadata);
  for (const each of asArray(summaries)) yield* compactionEvents(asObject(each).text, origin);

  const parts = asArray(request.response).map(asObject);
  const undoneFrom = asObject(request.shouldBeRemovedOnSend).afterUndoStop;
  const end = undoneFrom ? parts.findIndex(({ kind, id }) => kind === "undoStop" && id === undoneFrom) : -1;
  yield* responseEvents(end === -1 ? parts : parts.slice(0, end), ref);
  yield* stopEvents(request);
}

function* responseEvents(parts: JsonObject[], turn: string): Generator<SessionEvent> {
  let text = "";
  let inEditBlock = false;
  let tool: unknown;

  function* endMessage(origin: Origin): Generator<SessionEvent> {
    const said = withoutReasoning(text);
    text = "";
    if (said) yield { kind: "message", text: said, ...origin };
  }

  for (const [index, part] of parts.entries()) {
    const ref = `${turn}.${index + 1}`;
    if (TEXT_PARTS.has(part.kind)) {
      text += inEditBlock ? textOf(part).replace(CLOSING_FENCE, "") : textOf(part);
      inEditBlock = false;
      continue;
    }
    if (part.kind === "codeblockUri" && part.isEdit) {
      text = text.replace(OPENING_FENCE, "");
      inEditBlock = true;
    }
    const events = workEvents(part, tool, ref);
    tool = part.toolId ?? tool;
    if (events.length > 0 || part.toolId) yield* endMessage({ ref: `${turn}.${index}` });
    yield* events;
  }
  yield* endMessage({ ref: `${turn}.${parts.length}` });
}

function textOf(part: JsonObject): string {
  if (part.kind !== "inlineReference") return asString(part.value ?? part.content) ?? "";
  const target = asObject(part.inlineReference);
  const name = asString(part.name ?? target.name) ?? win32.basename(pathOf(target.uri ?? target) ?? "");
  return name && `\`${name}\``;
}

function stopEvents({ result, modelState, isCanceled, timestamp }: JsonObject): SessionEvent[] {
  const { errorDetails: error, timings } = asObject(result);
  const { value: state, completedAt } = asObject(modelState);
  const at = asTime(completedAt ?? Number(asInteger(timestamp)) + Number(asInteger(asObject(timings).totalElapsed)));
  const stop = (reason: StopReason | undefined): SessionEvent[] => (reason ? [{ kind: "stop", reason, at }] : []);
  if (isCanceled === true || STOPS.get(state) === "interrupted") return stop("interrupted");
  if (!isObject(error)) return stop(state === undefined && result ? "completed" : STOPS.get(state));
  if (error.isQuotaExceeded) return stop("usage_limit");
  return error.isRateLimited ? stop("rate_limit") : [failedRequest(asString(error.message) ?? "", { at })];
}
