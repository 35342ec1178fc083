import { asArray, asInteger, asObject, asString, asTime, type JsonObject, parseJson } from "../../base/json.ts";
import type { CommandResult, FileChange, SessionEvent } from "../../core/bundle/events.ts";
import { cutOf } from "../kit/cut-output.ts";
import { callEvents, type Intent, type Outcome, UNFINISHED } from "../kit/events.ts";
import { commandIntent, delegationIntent, planIntent, readIntent, searchIntent } from "../kit/intents.ts";
import { outsideIntent } from "../kit/outside-calls.ts";
import { pathOfFileUrl } from "../kit/paths.ts";
import { delegatedWork } from "../kit/subagents.ts";

/** Values of `isConfirmed.type`: denied, and skipped. */
const NOT_RUN = new Set<unknown>([0, 5]);

/** What a part of a response did. `lastTool` is the call before it: an edit is a part of its own, whoever made it. */
export function workEvents(part: JsonObject, lastTool: unknown, ref: string): SessionEvent[] {
  const edit = (uri: unknown, change: FileChange): SessionEvent[] => {
    const path = pathOf(uri);
    return path ? [{ kind: "edit", path, change, ref }] : [];
  };
  switch (part.kind) {
    case "textEditGroup":
    case "notebookEditGroup":
      return edit(part.uri, lastTool === "copilot_createFile" ? "added" : "modified");
    case "workspaceEdit":
      return asArray(part.edits)
        .map(asObject)
        .flatMap(({ oldResource, newResource }) => [...edit(oldResource, "deleted"), ...edit(newResource, "added")]);
    case "questionCarousel":
      return questionEvents(part, ref);
    case "planReview": {
      const { rejected, feedback } = asObject(part.data);
      const outcome = { succeeded: rejected === false, feedback: asString(feedback) };
      return callEvents({ kind: "proposal", text: asString(part.content) ?? "" }, outcome, { ref });
    }
    case "toolInvocationSerialized": {
      const events = toolEvents(part, ref);
      return part.subAgentInvocationId ? events.flatMap((event) => delegatedWork(event, undefined)) : events;
    }
    default:
      return [];
  }
}

/** The path in a URI as VS Code stores one. A window on WSL, SSH or a container has its files under a scheme of its own. */
export function pathOf(uri: unknown): string | undefined {
  const { scheme = "file", authority, path } = asObject(uri);
  if (typeof path !== "string" || (scheme !== "file" && scheme !== "vscode-remote")) return undefined;
  const server = scheme === "file" && asString(authority);
  return server ? `\\\\${server}${path.replaceAll("/", "\\")}` : path.replace(/^\/(?=[A-Za-z]:)/, "");
}

function toolEvents(part: JsonObject, ref: string): SessionEvent[] {
  const data = asObject(part.toolSpecificData);
  const refused = part.isConfirmed === false || NOT_RUN.has(asObject(part.isConfirmed).type);
  if (data.kind === "terminal") return commandEvents(data, refused, ref);
  const intent = intentOf(part, data);
  const { isError, output } = asObject(part.resultDetails);
  const answer = asArray(output).flatMap((item) => asString(asObject(item).value) ?? []);
  const outcome: Outcome = {
    succeeded: !refused && !isError && !part.resultError,
    text: asString(data.result) ?? answer.join("\n"),
  };
  return intent ? callEvents(intent, outcome, { ref }) : [];
}

/** A call's arguments are not stored with it, so they are taken from the line that the user is shown. */
function intentOf(part: JsonObject, data: JsonObject): Intent | undefined {
  const shown = asString(part.invocationMessage) ?? "";
  if (data.kind === "todoList") {
    const todos = asArray(data.todoList).map(asObject);
    return planIntent(
      todos.map(({ title, status }) => ({ content: title, status: asString(status)?.replace("-", "_") })),
    );
  }
  if (data.kind === "subagent") return delegationIntent(data.description);
  switch (part.toolId) {
    case "copilot_readFile": {
      const [, url, after = ""] = /\]\((file:\S+)\)(.*)/.exec(shown) ?? [];
      const [, first, last] = /(\d+)\D+(\d+)/.exec(after) ?? [];
      return readIntent(pathOfFileUrl(url), { first, last });
    }
    case "copilot_findTextInFiles":
    case "copilot_findFiles":
      return searchIntent(/`(.+?)`(?= |$)/.exec(shown)?.[1], undefined);
    case "vscode_fetchWebPage_internal":
      return outsideIntent("fetch", { url: /https?:\/\/[^\s)\]]+/.exec(shown)?.[0] });
    default: {
      const name = asString(part.toolId);
      if (!name || asObject(part.source).type !== "mcp") return undefined;
      return outsideIntent(name, parseJson(asString(asObject(part.resultDetails).input) ?? ""));
    }
  }
}

function commandEvents(data: JsonObject, refused: boolean, ref: string): SessionEvent[] {
  const { userEdited, original } = asObject(data.commandLine);
  const inBackground = data.isBackground === true || data.didContinueInBackground === true;
  const intent = commandIntent(userEdited ?? original ?? data.command, { cwd: pathOf(data.cwd), inBackground });
  if (intent?.kind !== "command") return [];
  const { timestamp, duration } = asObject(data.terminalCommandState);
  const at = asTime(Number(asInteger(timestamp)) + (asInteger(duration) ?? 0));
  const result: CommandResult = refused ? { exitCode: null, ended: "refused" } : resultOf(data);
  return callEvents({ ...intent, startedAt: asTime(timestamp) }, { succeeded: !refused, result }, { at, ref });
}

/** Without shell integration VS Code only guesses when a command has ended, and stores no code. */
function resultOf({ terminalCommandState, terminalCommandOutput }: JsonObject): CommandResult {
  const exitCode = asInteger(asObject(terminalCommandState).exitCode);
  const { text, truncated } = asObject(terminalCommandOutput);
  const output = asString(text);
  const printed = { output, cut: truncated ? "start" : cutOf(output) } as const;
  return exitCode === undefined ? { ...UNFINISHED, ...printed } : { exitCode, ...printed };
}

function questionEvents({ questions, data, autoReply }: JsonObject, ref: string): SessionEvent[] {
  // With this setting the client answers in the user's place.
  if (autoReply) return [];
  const asked = asArray(questions).map(asObject);
  const answers = asked.map(({ id }) => {
    const answer = asObject(data)[asString(id) ?? ""];
    const { selectedValue, selectedValues, freeformValue } = asObject(answer);
    return [answer, selectedValue, ...asArray(selectedValues), freeformValue].filter(asString).join(", ") || undefined;
  });
  const texts = asked.map(({ message, title }) => asString(message) ?? asString(title) ?? "");
  return callEvents({ kind: "questions", questions: texts }, { succeeded: true, answers }, { ref });
}
