import { asInteger, asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";
import { quoteWords } from "../../base/text.ts";
import { editIntent, editsInPatch } from "../kit/edits.ts";
import { type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import { commandIntent, planIntent, readIntent, searchIntent } from "../kit/intents.ts";
import { visibleText } from "../kit/message-text.ts";
import { mcpIntent } from "../kit/outside-calls.ts";

const STATUSES = new Map([
  ["done", "completed"],
  ["complete", "completed"],
  ["canceled", "cancelled"],
]);

// Any agent can have written the file, so a tool is told by the words in its name together with its arguments.

export function intentOf(name: string, input: unknown): Intent | undefined {
  const fields = asObject(input);
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  const says = (...any: string[]): boolean => any.some((word) => words.includes(word));
  const path = fields.path ?? fields.file_path ?? fields.filePath;

  const outside = mcpIntent(name, fields);
  if (outside) return outside;
  if (says("bash", "shell", "terminal", "command", "cmd", "exec", "execute", "run")) {
    return commandIntent(lineOf(fields.command ?? fields.cmd), {
      cwd: fields.cwd ?? fields.workdir,
      inBackground: fields.run_in_background ?? fields.is_background,
    });
  }
  if (Array.isArray(fields.todos)) return planIntent(fields.todos.map(withKnownStatus));
  // Anthropic's editor is one tool, whose `command` says what it does.
  if (says("read", "view") || fields.command === "view") return readIntent(path);
  if (says("create") || fields.command === "create") return editIntent(path, "added");
  if (says("write", "edit", "editor", "replace", "patch")) {
    const files = editsInPatch(asString(fields.patch ?? fields.input) ?? "", undefined);
    return files.length > 0 ? { kind: "edit", files } : editIntent(path, "modified", fields);
  }
  return says("grep", "glob", "search") ? searchIntent(fields.pattern, path) : undefined;
}

function withKnownStatus(todo: unknown): JsonObject {
  const status = asString(asObject(todo).status)?.trim().toLowerCase().replace(/[ -]/, "_") ?? "";
  return { ...asObject(todo), status: STATUSES.get(status) ?? status };
}

function lineOf(command: unknown): unknown {
  return Array.isArray(command) ? quoteWords(command.flatMap((word) => asString(word) ?? [])) : command;
}

export function outcomeOf(intent: Intent, { content, is_error, exit_code }: JsonObject): Outcome {
  const text = visibleText(content);
  if (intent.kind !== "command") return { succeeded: is_error !== true, text, confirmed: is_error === false };
  // A converter written in the shell has its numbers as text.
  const exitCode = asInteger(typeof exit_code === "string" ? parseJson(exit_code) : exit_code);
  // Nothing else shows that the command ended, and was not cut off or left running.
  return { succeeded: true, result: { ...(exitCode === undefined ? UNFINISHED : { exitCode }), output: text } };
}
