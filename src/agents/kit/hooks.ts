import { isAbsolute, resolve } from "node:path";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { inertJson } from "../../base/text.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks, HookDialect, HookSetup, Moment, Occasion } from "../agent.ts";
import { cutOf } from "./cut-output.ts";

/** What each event means, by its name in any case: agents differ in how they spell the same event. */
type Meanings = Record<string, (payload: JsonObject) => Moment | null>;

interface HookOptions extends Partial<Omit<AgentHooks, "settings" | "parse">> {
  name: string;
  settings: Pick<HookSetup, "file" | "events"> & Partial<HookSetup>;
  /** Adds to the standard meanings, or replaces some. */
  meanings?: Meanings;
  /** The event before each prompt, if its output reaches the model. A session that was left open has no other. */
  promptEvent?: string;
  /** With this, test runs are observed. */
  shell?: ShellHooks;
}

interface ShellHooks {
  /** The names of the tools that run a command line. */
  tools: readonly string[];
  /** The event before a call. */
  before: string;
  /** The events after it, each with how the command ended. Null leaves the run to the session's history. */
  after: Record<string, (payload: JsonObject) => CommandResult | null>;
  /** The keys of a call's input that name its folder, and that send it to the background. */
  folderKeys?: readonly string[];
  backgroundKey?: string;
}

export const TRUST_FOLDER = "trust this folder when it asks; until then it runs none of the hooks.";

const SESSION_ID = /^\w[\w.:-]{0,127}$/;
const STARTS = new Map<string, Moment>([
  ["startup", { kind: "start" }],
  ["new", { kind: "start" }],
  ["clear", { kind: "start" }],
  ["resume", { kind: "return" }],
  ["compact", { kind: "compacted" }],
]);

const STANDARD_MEANINGS: Meanings = {
  sessionstart: ({ source }) => STARTS.get(asString(source) ?? "new") ?? null,
  stopfailure: ({ error }) => save(error === "rate_limit" ? "limit" : "turn_end"),
  stop: ({ status }) => (status === "completed" ? null : save("turn_end")),
  precompact: () => save("compaction"),
  sessionend: () => save("session_end"),
};

/** Hooks in the dialect that most agents share, but for what the options say. */
export function standardHooks({ name, settings, meanings, promptEvent, shell, ...rest }: HookOptions): AgentHooks {
  const beforePrompt: Meanings = promptEvent ? { [promptEvent]: () => ({ kind: "return" }) } : {};
  const aroundShell = shell ? shellMeanings(shell) : {};
  const laterEvents = Object.keys({ ...beforePrompt, ...aroundShell }).filter((one) => !settings.events.includes(one));
  return {
    ...standardDialect(name, { ...beforePrompt, ...aroundShell, ...meanings }),
    settings: {
      key: "hooks",
      grouped: true,
      handler: inSeconds,
      ...settings,
      events: [...settings.events, ...laterEvents],
      laterEvents,
      shell: shell && { events: Object.keys(aroundShell), matcher: shell.tools.join("|") },
    },
    ...rest,
  };
}

export function standardDialect(name: string, own: Meanings = {}): HookDialect {
  const meanings = new Map(
    Object.entries({ ...STANDARD_MEANINGS, ...own }).map(([event, means]) => [event.toLowerCase(), means]),
  );
  return {
    parse(event, payload) {
      const id = asString(payload.session_id ?? payload.sessionId ?? payload.conversation_id ?? payload.conversationId);
      const moment = meanings.get(event.toLowerCase())?.(payload);
      if (!moment || id === undefined || !SESSION_ID.test(id)) return null;
      const cwd = [payload.cwd, asArray(payload.workspace_roots)[0], asArray(payload.workspacePaths)[0]]
        .map(asString)
        .find((path) => path !== undefined && isAbsolute(path));
      const folder = moment.kind === "command" ? moment.folder : undefined;
      return { session: { provider: name, id }, cwd: folder ? resolve(cwd ?? "", folder) : cwd, moment };
    },
    reply: jsonReply((text, hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: text } })),
  };
}

export function jsonReply(wrap: (text: string, event: string) => object, silence = ""): HookDialect["reply"] {
  return (text, event = "SessionStart") => (text === null ? silence : inertJson(wrap(text, event)));
}

export function save(occasion: Occasion): Moment {
  return { kind: "save", occasion };
}

function shellMeanings({ tools, before, after, folderKeys = [], backgroundKey = "" }: ShellHooks): Meanings {
  const call = (payload: JsonObject, result: CommandResult | null): Moment | null => {
    const input = asObject(payload.tool_input ?? payload.toolArgs);
    const command = asString(input.command);
    const isShell = tools.some((tool) => tool === (payload.tool_name ?? payload.toolName));
    // No hook sees the end of a command in the background, so nothing can be said about its tree.
    if (!isShell || !command || input[backgroundKey] === true || result?.unfinished) return null;
    const folder = folderKeys.map((key) => asString(input[key])).find(Boolean);
    return { kind: "command", callId: asString(payload.tool_use_id) ?? folder ?? "", command, folder, result };
  };
  const meanings: Meanings = { [before]: (payload) => call(payload, null) };
  for (const [event, resultOf] of Object.entries(after)) {
    meanings[event] = (payload) => {
      const result = resultOf(payload);
      return result && call(payload, { ...result, cut: result.cut ?? cutOf(result.output) });
    };
  }
  return meanings;
}

function inSeconds(command: string, timeout: number): object {
  return { type: "command", command, timeout };
}

export function inMilliseconds(command: string, seconds: number): object {
  return inSeconds(command, seconds * 1000);
}
