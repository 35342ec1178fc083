import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { visibleText, visibleTexts, withoutReasoning } from "../kit/message-text.ts";
import { toolEvents } from "./tools.ts";

/** A tool's result is also in the state of its call. */
const UNUSED_ROLES = new Set<unknown>(["system", "thinking", "tool"]);

export function* historyEvents(history: readonly unknown[]): Generator<SessionEvent> {
  let isCompacted = false;
  for (const [index, entry] of history.entries()) {
    const item = asObject(entry);
    const origin = { ref: `0:${index + 1}` };
    const { role, content } = asObject(item.message);
    const summary = asString(item.conversationSummary);
    if (role === "user") {
      const text = typedText(item.editorState, content);
      // After a compaction, the client tells the model to go on.
      if (text && !(isCompacted && text === "continue")) yield { kind: "prompt", text, ...origin };
    } else if (role === "assistant") {
      // The extension hangs a summary on a reply. The CLI puts it in the place of all that came before.
      if (summary === undefined || summary !== content) yield* replyEvents(item, origin);
      else if (index === 0)
        yield { kind: "note", text: "Continue deleted the start of this session when it compacted it." };
    } else if (!UNUSED_ROLES.has(role)) {
      yield { kind: "unreadable", ...origin };
    }
    if (summary !== undefined) yield* compactionEvents(summary, origin);
    isCompacted ||= summary !== undefined;
  }
}

/** The extension puts selected code and a command's template into the message, and keeps what was typed as a tree. */
function typedText(editorState: unknown, content: unknown): string {
  if (!isObject(editorState)) return visibleText(content);
  return asArray(editorState.content).map(asObject).flatMap(lineOf).join("\n").trim();
}

function lineOf({ type, attrs, content }: JsonObject): string[] {
  if (type === "prompt-block") return [`/${asString(asObject(asObject(attrs).item).name) ?? ""}`];
  if (type !== "paragraph") return [];
  const words = asArray(content).map((node) => {
    const { type, attrs } = asObject(node);
    if (type === "hardBreak") return "\n";
    return type === "mention" ? `@${asString(asObject(attrs).label) ?? ""}` : visibleTexts([node]).join("");
  });
  return [words.join("")];
}

function* replyEvents({ message, toolCallStates, toolCallState }: JsonObject, origin: Origin): Generator<SessionEvent> {
  const { content, usage } = asObject(message);
  const model = asString(asObject(usage).model);
  if (model) yield { kind: "meta", model };
  const text = withoutReasoning(visibleText(content));
  const calls = [toolCallStates ?? toolCallState].flat().filter(isObject);
  if (text) yield { kind: "message", text, ...origin };
  if (text && calls.length === 0) yield { kind: "stop", reason: "completed", ...origin };
  for (const call of calls) yield* toolEvents(call, origin);
}
