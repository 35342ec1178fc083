import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult, Origin, SessionEvent } from "../../core/bundle/events.ts";
import { editIntent } from "../kit/edits.ts";
import { type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import { commandIntent, readIntent, searchIntent, todoSteps } from "../kit/intents.ts";
import { mcpIntent, outsideIntent } from "../kit/outside-calls.ts";

/** The blocks of one kind in a message or a tool's result. */
export function blocksOf(message: unknown, kind: string): unknown[] {
  return asArray(asObject(message).content).flatMap((block) =>
    asObject(block).kind === kind ? [asObject(block).data] : [],
  );
}

export function textIn(message: unknown): string {
  return blocksOf(message, "text").filter(asString).join("\n").trim();
}

/** One call can read several files. */
export function intentsOf({ name, input }: JsonObject): (Intent | undefined)[] {
  const fields = asObject(input);
  switch (name) {
    case "shell":
      return [commandIntent(fields.command, { cwd: fields.working_dir, description: fields.__tool_use_purpose })];
    case "write": {
      const change = fields.command === "create" ? "added" : "modified";
      return [editIntent(fields.path, change, { old_str: fields.oldStr, new_str: fields.newStr })];
    }
    case "read":
      return asArray(fields.operations)
        .map(asObject)
        .filter(({ mode }) => mode === "Line")
        .map(({ path, offset, limit }) => readIntent(path, { skip: offset, count: limit }));
    case "grep":
    case "glob":
      return [searchIntent(fields.pattern, fields.path)];
    case "web_fetch":
    case "web_search":
      return [outsideIntent(name, fields)];
    default:
      return [mcpIntent(name, fields)];
  }
}

export function outcomeOf(intent: Intent, result: JsonObject): Outcome {
  const text = textIn(result);
  const refused =
    result.status !== "success" &&
    /\b(?:denied|rejected)\b.{0,20}\buser|user.{0,20}\b(?:denied|rejected)\b/i.test(text);
  if (intent.kind !== "command") return { succeeded: result.status === "success", refused, text };
  return { succeeded: !refused, result: refused ? { exitCode: null, ended: "refused" } : commandResult(result) };
}

/** `status` is `success` whenever the command could be started. */
function commandResult(result: JsonObject): CommandResult {
  const { exit_status, stdout, stderr } = asObject(blocksOf(result, "json")[0]);
  const output = [stdout, stderr].filter(asString).join("\n");
  const status = asString(exit_status) ?? "";
  const code = /^exit (?:status|code): (-?\d{1,10})$/.exec(status)?.[1];
  if (code) return { exitCode: Number(code), output };
  const wasStopped = status.startsWith("signal") || /cancelled/.test(textIn(result));
  return wasStopped ? { exitCode: null, output, ended: "interrupted" } : { ...UNFINISHED, output };
}

/** A call names only what changed, and its result holds the whole list. That is empty once all are done. */
export function planEvents(result: JsonObject, origin: Origin): SessionEvent[] {
  const { tasks } = asObject(blocksOf(result, "json")[0]);
  if (!Array.isArray(tasks)) return [];
  const todos = tasks.map(asObject).map(({ task_description, details, completed }) => ({
    content: task_description,
    description: details,
    status: completed === true ? "completed" : "pending",
  }));
  return [{ kind: "plan", steps: todoSteps(todos), ...origin }];
}
