import { asArray, asInteger, asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { CommandResult, Origin, SessionEvent } from "../../core/bundle/events.ts";
import { type CallLedger, createLedger } from "../kit/call-ledger.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { editIntent } from "../kit/edits.ts";
import { failedRequest, type Intent, type Outcome } from "../kit/events.ts";
import { commandIntent, readIntent, searchIntent } from "../kit/intents.ts";
import { visibleText, withoutReasoning } from "../kit/message-text.ts";
import { mcpIntent } from "../kit/outside-calls.ts";
import { type Link, type LogFormat, liveBranch, type SessionLog } from "../kit/session-log.ts";

const ROLES = new Set<unknown>(
  "user assistant toolResult bashExecution custom hookMessage branchSummary compactionSummary system".split(" "),
);
const TYPES = new Set<unknown>([
  ..."session compaction model_change thinking_level_change branch_summary custom custom_message label".split(" "),
  ..."session_info title title_change session_init mode_change".split(" "),
]);
const SKILL = /^<skill name="([^"\n]*)"(?: location="([^"\n]*)")?>(.*?)<\/skill>/s;
/** The name is a whole path, and the text of a file starts on the next line. */
const FILE_OPENING = /<file name="((?:[\\/]|[A-Za-z]:)[^"\n]*)">(?=\n|\[Image|<\/file>)/g;
const FILE_CLOSING = "</file>";

export const format: LogFormat = {
  agent: "pi",
  label: "Pi",
  knows: (record) => (record.type === "message" ? ROLES.has(asObject(record.message).role) : TYPES.has(record.type)),
  timeOf: (record) => asTime(record.timestamp),
  promptOf,
  title: { marker: '"session_info"', of: ({ type, name }) => (type === "session_info" ? asString(name) : undefined) },
  events,
};

function* events(log: SessionLog): Generator<SessionEvent> {
  const calls = createLedger();
  let failure: SessionEvent | undefined;
  let midTurn = false;
  for (const { record, origin } of liveBranch(log, linkOf)) {
    const message = asObject(record.message);
    if (record.type === "session") yield { kind: "meta", cwd: asString(record.cwd) || undefined };
    else if (record.type === "compaction") yield* compactionEvents(record.summary, origin);
    else if (message.role === "bashExecution") yield* userCommand(message, origin);
    else if (message.role === "toolResult") {
      midTurn = true;
      yield* calls.close(message.toolCallId, () => outcomeOf(message), origin);
    } else if (message.role === "assistant") {
      midTurn = false;
      // Each retry leaves an error, so only the last reply can say why the session stopped.
      failure =
        message.stopReason === "error" ? failedRequest(asString(message.errorMessage) ?? "", origin) : undefined;
      yield* reply(message, calls, origin);
    } else {
      const text = promptOf(record);
      if (!text) continue;
      failure = undefined;
      const via = midTurn ? "mid_turn" : undefined;
      yield* calls.unanswered(via);
      yield { kind: "prompt", text, via, ...origin };
      const [, name, path, template] = SKILL.exec(visibleText(message.content)) ?? [];
      if (name) yield { kind: "procedure", name, path, text: template?.trim(), ...origin };
    }
  }
  yield* calls.unanswered();
  if (failure) yield failure;
}

function linkOf({ type, id, parentId }: JsonObject): Link | undefined {
  return type !== "session" && typeof id === "string" ? { id, parent: parentId } : undefined;
}

function promptOf(record: JsonObject): string | undefined {
  const { role, content, synthetic } = asObject(record.message);
  return role === "user" && synthetic !== true ? asTyped(visibleText(content)) || undefined : undefined;
}

/** Pi puts a skill's text, or the files that were named with `@`, before the user's words. Piped input comes first. */
function asTyped(text: string): string {
  const [skill, name] = SKILL.exec(text) ?? [];
  if (skill) return `/skill:${name} ${text.slice(skill.length).trim()}`.trim();
  const files = [...text.matchAll(FILE_OPENING)];
  const start = files[0]?.index;
  // A file may hold the closing tag itself, so the last one counts.
  const end = `${text}\n`.lastIndexOf(`${FILE_CLOSING}\n`);
  if (start === undefined || end < start) return text;
  const mentions = files.filter(({ index }) => index < end).map(([, path]) => `@${path}`);
  return [text.slice(0, start).trim(), ...mentions, text.slice(end + FILE_CLOSING.length).trim()].join(" ").trim();
}

function* reply(message: JsonObject, calls: CallLedger, origin: Origin): Generator<SessionEvent> {
  const { stopReason } = message;
  const text = withoutReasoning(visibleText(message.content));
  yield { kind: "meta", model: asString(message.model) };
  if (text) yield { kind: "message", text, ...origin };
  if (stopReason === "stop") yield { kind: "stop", reason: "completed", ...origin };
  else if (stopReason === "aborted") yield { kind: "stop", reason: "interrupted", ...origin };
  // The calls in a reply that broke off are never run.
  else if (stopReason !== "error") {
    const toolCalls = asArray(message.content)
      .map(asObject)
      .filter(({ type }) => type === "toolCall");
    for (const call of toolCalls) yield* calls.open(call.id, intentOf(call), origin);
    if (stopReason === "length" && toolCalls.length === 0) yield { kind: "stop", reason: "context_limit", ...origin };
  }
}

function intentOf(call: JsonObject): Intent | undefined {
  const input = asObject(call.arguments);
  // Pi's tools drop the `@` that models copy from a user's mention of a file.
  const path = asString(input.path)?.replace(/^@/, "");
  switch (call.name) {
    case "bash":
      return commandIntent(input.command, { cwd: input.cwd });
    case "edit":
    case "write":
      return editIntent(path, "modified", input);
    case "read":
      return readIntent(path, { first: input.offset, count: input.limit });
    case "grep":
    case "find":
      return searchIntent(input.pattern, path);
    default:
      return mcpIntent(call.name, input);
  }
}

function outcomeOf({ isError, content }: JsonObject): Outcome {
  const output = visibleText(content);
  if (isError === false) return { succeeded: true, text: output, result: { exitCode: 0, output } };
  const lastLine = output.slice(output.lastIndexOf("\n") + 1);
  const code = /^Command exited with code (-?\d{1,10})$/.exec(lastLine)?.[1];
  const ended = /^Command (?:aborted|timed out)/.test(lastLine) ? "interrupted" : undefined;
  return { succeeded: false, text: output, result: { exitCode: code ? Number(code) : null, output, ended } };
}

function* userCommand(message: JsonObject, origin: Origin): Generator<SessionEvent> {
  const command = asString(message.command);
  const result: CommandResult = {
    exitCode: asInteger(message.exitCode) ?? null,
    output: asString(message.output),
    ended: message.cancelled === true ? "interrupted" : undefined,
    cut: message.truncated === true ? "start" : undefined,
  };
  if (command) yield { kind: "command", command, byUser: true, result, ...origin };
}
