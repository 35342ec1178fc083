import { asObject, asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { quoteWords } from "../../base/text.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import { editIntent, editsInPatch } from "../kit/edits.ts";
import { type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import {
  commandIntent,
  delegationIntent,
  procedureIntent,
  questionsIntent,
  readIntent,
  searchIntent,
} from "../kit/intents.ts";
import { visibleText } from "../kit/message-text.ts";
import { mcpIntent, outsideIntent } from "../kit/outside-calls.ts";

const REFUSED = /rejected by the user|denied by user/;

/** One call may run several commands, or read several files. Its results come in the same order. */
export function intentsOf(name: unknown, input: unknown): (Intent | undefined)[] {
  const args = asObject(input);
  // The client also takes one item for a list, and the list alone for the arguments.
  const each = (items: unknown): unknown[] => [items ?? input].flat();
  switch (name) {
    case "run_commands":
      return each(args.commands).map((item) => commandIntent(commandLine(item)));
    case "read_files":
      return each(args.files).map((item) => {
        const { path = item, start_line, end_line } = asObject(item);
        return readIntent(path, { first: start_line, last: end_line });
      });
    case "search_codebase":
      return each(args.queries).map((query) => searchIntent(query, undefined));
    case "fetch_web_content":
      return each(args.requests).map((request) => outsideIntent(name, request));
    case "editor":
      return [editIntent(args.path, "modified", { oldText: args.old_text, newText: args.new_text })];
    case "apply_patch":
      return [{ kind: "edit", files: editsInPatch(asString(args.input ?? input) ?? "", undefined) }];
    case "ask_question":
      return [questionsIntent([args])];
    case "spawn_agent":
      // Its task is the whole briefing, and no short description.
      return [delegationIntent(undefined)];
    case "skills":
      return [procedureIntent(args.skill)];
    default:
      return [mcpIntent(name, args)];
  }
}

function commandLine(item: unknown): unknown {
  const { command = item, args } = asObject(item);
  const words = Array.isArray(args) ? [command, ...args] : undefined;
  return words?.every((word) => typeof word === "string") ? quoteWords(words) : command;
}

/** A result for each of a call's intents. An error of the whole call is that of each. */
export function resultsOf({ content, is_error }: JsonObject, count: number): JsonObject[] {
  const value = typeof content === "string" ? parseJson(content) : content;
  const reports = [value].flat().filter(isObject);
  if (reports.some((report) => "success" in report)) return reports;
  const [{ text = visibleText(content), error = text } = {}] = reports;
  // Without `success`, nothing says how a command ended.
  return Array.from({ length: count }, () => (is_error === true ? { success: false, error } : { result: text }));
}

export function outcomeOf(intent: Intent, report: JsonObject): Outcome {
  const succeeded = report.success !== false;
  const [output, error] = [asString(report.result) ?? "", asString(report.error) ?? ""];
  return {
    succeeded,
    text: succeeded ? output : error,
    refused: REFUSED.test(error),
    created: output.startsWith("File created"),
    answers: succeeded ? [output] : [],
    result: intent.kind === "command" ? commandResult(report.success === true, output, error) : undefined,
  };
}

function commandResult(succeeded: boolean, output: string, error: string): CommandResult {
  if (output.startsWith("[Command is still running")) return { ...UNFINISHED, output };
  if (succeeded) return { exitCode: 0, output };
  const code = /^Command exited with code (\d{1,10})$/.exec(error)?.[1];
  if (code) return { exitCode: Number(code), output };
  if (REFUSED.test(error)) return { exitCode: null, ended: "refused" };
  return { exitCode: null, output, ended: /timed out|terminated|abort/.test(error) ? "interrupted" : undefined };
}
