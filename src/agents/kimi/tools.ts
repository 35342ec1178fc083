import { asArray, asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import { editIntent } from "../kit/edits.ts";
import { type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import {
  commandIntent,
  delegationIntent,
  planIntent,
  questionsIntent,
  readIntent,
  searchIntent,
} from "../kit/intents.ts";
import { visibleText } from "../kit/message-text.ts";
import { mcpIntent, outsideIntent } from "../kit/outside-calls.ts";

const REFUSED = /^Tool "[^"]+" was not run because /;
const FEEDBACK = /^Tool "[^"]+" was not run because the user rejected the approval request\. Reason: (.+)/s;
const PLAN_FEEDBACK = /^User rejected the plan\. Feedback:\s+(.+)/s;
const IN_BACKGROUND = /^automatic_notification: true$/m;

/** `display` is what the user was shown, with absolute paths. */
export function intentOf(call: JsonObject): Intent | undefined {
  const [args, display] = [asObject(call.args), asObject(call.display)];
  const path = display.path ?? args.path;
  switch (call.name) {
    case "Bash":
      return commandIntent(args.command, {
        cwd: display.cwd ?? args.cwd,
        description: args.description,
        inBackground: args.run_in_background,
      });
    case "Edit":
    case "Write":
      return editIntent(path, "modified", args);
    case "Read":
      return readIntent(path, { first: args.line_offset, count: args.n_lines });
    case "Grep":
    case "Glob":
      return searchIntent(args.pattern, args.path);
    case "TodoList":
      // Without `todos`, the call only asks for the list.
      return planIntent(args.todos && asArray(args.todos).map(asObject).map(toTodo));
    case "AskUserQuestion":
      return questionsIntent(args.questions);
    case "ExitPlanMode":
      return { kind: "proposal", text: asString(display.plan) ?? "" };
    case "Agent":
      return delegationIntent(args.description, args.run_in_background);
    case "FetchURL":
    case "WebSearch":
      return outsideIntent(call.name, args);
    default:
      return mcpIntent(call.name, args);
  }
}

function toTodo({ title, status }: JsonObject): JsonObject {
  return { content: title, status: status === "done" ? "completed" : status };
}

export function outcomeOf(intent: Intent, { output, isError }: JsonObject): Outcome {
  const [text, succeeded] = [visibleText(output), isError !== true];
  switch (intent.kind) {
    case "command":
      return { succeeded, result: commandResult(text, succeeded) };
    case "questions": {
      const answers = asObject(asObject(parseJson(text)).answers);
      return { succeeded, answers: intent.questions.map((question) => asString(answers[question])) };
    }
    case "proposal":
      // In its automatic mode the client leaves plan mode without asking.
      return {
        succeeded: /^Exited plan mode.*?^## Approved Plan/ms.test(text),
        feedback: PLAN_FEEDBACK.exec(text)?.[1],
      };
    case "delegation":
      return { succeeded, text: /\n\[summary\]\n(.*?)(?:\n\nresume_hint: |$)/s.exec(text)?.[1] };
    default:
      return { succeeded, text, refused: REFUSED.test(text) };
  }
}

export function feedbackIn({ output, isError }: JsonObject): string | undefined {
  return isError === true ? FEEDBACK.exec(visibleText(output))?.[1] : undefined;
}

function commandResult(output: string, succeeded: boolean): CommandResult {
  if (succeeded) return IN_BACKGROUND.test(output) ? { ...UNFINISHED, output } : { exitCode: 0, output };
  if (REFUSED.test(output)) return { exitCode: null, ended: "refused" };
  const code = [...output.matchAll(/Command failed with exit code: (\d{1,10})\./g)].at(-1)?.[1];
  if (code) return { exitCode: Number(code), output };
  return {
    exitCode: null,
    output,
    ended: /killed by timeout|Interrupted by user/.test(output) ? "interrupted" : undefined,
  };
}
