import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult, Origin, SessionEvent } from "../../core/bundle/events.ts";
import { editIntent } from "../kit/edits.ts";
import { callEvents, type Intent, type Outcome, PENDING, UNFINISHED } from "../kit/events.ts";
import {
  commandIntent,
  planIntent,
  procedureIntent,
  questionsIntent,
  readIntent,
  searchIntent,
} from "../kit/intents.ts";
import { outsideIntent } from "../kit/outside-calls.ts";

const ENDED = new Set<unknown>(["done", "errored", "canceled"]);
const ANSWER = /^User (?:selected option \d+|provided custom answer|answered): "(.*)"$/s;

export function toolEvents(state: JsonObject, origin: Origin): SessionEvent[] {
  const { name } = asObject(asObject(state.toolCall).function);
  const intent = intentOf(name, asObject(state.parsedArgs), asString(state.toolCallId)?.startsWith("shell-"));
  return intent ? callEvents(intent, ENDED.has(state.status) ? outcomeOf(state) : PENDING, origin) : [];
}

/** The CLI's tools have capitals, and the extension's underscores. */
function intentOf(name: unknown, args: JsonObject, byUser: boolean | undefined): Intent | undefined {
  const path = args.file_path ?? args.filepath;
  switch (name) {
    case "Bash":
    case "run_terminal_command":
      return commandIntent(args.command, {
        inBackground: args.waitForCompletion === false,
        byUser: byUser || undefined,
      });
    case "Edit":
    case "MultiEdit":
    case "Write":
    case "edit_existing_file":
    case "single_find_and_replace":
    case "multi_edit":
      return editIntent(path, "modified", args);
    case "create_new_file":
      return editIntent(path, "added");
    case "Read":
    case "read_file":
      return readIntent(path);
    case "Search":
    case "grep_search":
    case "file_glob_search":
      return searchIntent(args.pattern ?? args.query, args.path);
    case "Checklist":
      return planIntent(
        Array.from(
          (asString(args.checklist) ?? "").matchAll(/^[ \t]*[-*] \[([ xX])\] (.+)/gm),
          ([, mark, content]) => ({
            content,
            status: mark === " " ? "pending" : "completed",
          }),
        ),
      );
    case "AskQuestion":
      return questionsIntent([args]);
    case "Skills":
      return procedureIntent(args.skill_name);
    case "Fetch":
    case "fetch_url_content":
    case "search_web":
      return outsideIntent(name, args);
    default:
      return undefined;
  }
}

function outcomeOf({ status, output }: JsonObject): Outcome {
  const text = asArray(output)
    .flatMap((item) => asString(asObject(item).content) ?? [])
    .join("\n");
  return {
    succeeded: status === "done",
    text,
    refused: status === "canceled",
    created: text.startsWith("Successfully created"),
    answers: [ANSWER.exec(text)?.[1] || undefined],
    result: commandResult(status, text),
  };
}

/** A command that fails is `done` too. It has a code only if it also wrote to standard error. */
function commandResult(status: unknown, output: string): CommandResult {
  if (status === "canceled")
    return { exitCode: null, ended: /denied|blocked/i.test(output) ? "refused" : "interrupted" };
  if (/^(?:Command moved|Failed to move) to background/.test(output)) return { ...UNFINISHED, output };
  if (/\[Command timed out after [^\]]+\]/.test(output)) return { exitCode: null, output, ended: "interrupted" };
  const code = status === "errored" ? /Error \(exit code (\d{1,10})\)/.exec(output)?.[1] : undefined;
  return code ? { exitCode: Number(code), output } : { exitCode: null, output, mayHaveFailed: true };
}
