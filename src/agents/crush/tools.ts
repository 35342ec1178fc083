import { asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import { editIntent } from "../kit/edits.ts";
import { type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import { commandIntent, delegationIntent, planIntent, readIntent, searchIntent } from "../kit/intents.ts";
import { mcpIntent, outsideIntent } from "../kit/outside-calls.ts";
import { heldOutput } from "../kit/sqlite/sessions.ts";

const REFUSED = /^(?:User denied permission|Permission denied$)/;

export function intentOf(name: unknown, input: JsonObject): Intent | undefined {
  switch (name) {
    case "bash":
      return commandIntent(input.command, {
        cwd: input.working_dir,
        description: input.description,
        inBackground: input.run_in_background,
      });
    case "edit":
    case "multiedit":
    case "write":
      return editIntent(input.file_path, "modified", input);
    case "view":
      return readIntent(input.file_path, { skip: input.offset, count: input.limit });
    case "grep":
    case "glob":
      return searchIntent(input.pattern, input.path);
    case "todos":
      return planIntent(input.todos);
    case "agent":
      return delegationIntent(undefined);
    case "fetch":
    case "agentic_fetch":
    case "download":
    case "sourcegraph":
      return outsideIntent(name, input);
    default:
      return mcpIntent(name, input);
  }
}

export function outcomeOf(intent: Intent, { content, metadata, is_error }: JsonObject): Outcome {
  const [text, noted] = [asString(content) ?? "", asObject(parseJson(asString(metadata) ?? ""))];
  const succeeded = is_error !== true;
  if (intent.kind === "command") return { succeeded, result: commandResult(text, noted) };
  const created = text.includes("File created") || asString(noted.diff)?.includes("\n@@ -0,0 ");
  return { succeeded, text: heldOutput(text), refused: REFUSED.test(text), created };
}

/** A command that fails is no error of the tool. Its code is the last line of the output, and 0 is left out. */
function commandResult(text: string, { output, background, end_time }: JsonObject): CommandResult {
  if (background === true) return UNFINISHED;
  if (end_time === undefined) {
    return { exitCode: null, ended: REFUSED.test(text) ? "refused" : /cancel/i.test(text) ? "interrupted" : undefined };
  }
  const printed = heldOutput(asString(output)) ?? "";
  if (printed.endsWith("Command was aborted before completion")) {
    return { exitCode: null, output: printed, ended: "interrupted" };
  }
  // Its mark for a missing middle is the one that Claude Code puts for a missing end.
  const cut = /\.\.\. \[\d+ lines truncated|\n…\n/.test(printed) ? "start" : undefined;
  return { exitCode: Number(/\nExit code (\d{1,10})$/.exec(printed)?.[1] ?? 0), output: printed, cut };
}
