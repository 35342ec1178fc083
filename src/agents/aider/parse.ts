import type { Origin, SessionEvent } from "../../core/bundle/events.ts";
import { failedRequest } from "../kit/events.ts";
import { withoutReasoning } from "../kit/message-text.ts";
import type { Block } from "./history.ts";

const REASONING = /<(thinking-content-[0-9a-f]+)>.*?(?:<\/\1>|$)/gs;
/** The file's name and the fence around an edit. The client applies it and says so, so it is no part of the reply. */
const EDIT = /^(?:[^\s`]+\n)?(`{3,4})[^\n`]*\n(?:[^\s`]+\n)?<{5,9} SEARCH$.*?(?:^>{5,9} REPLACE\n\1$|(?!.))/gms;
/** The same where the model writes out whole files. */
const LISTING = /^([^\s`]+)\n(`{3,4})[^\n`]*\n.*?(?:^\2$\n*|(?!.))/gms;
const APPLIED = /^Applied edit to (.+)/;
const SHELL_COMMAND = /^(?:!|\/(?:run|test) |\/(?=git ))(.+)/s;
/** These send the rest of the line to the model. Other commands are for the client. */
const CHAT_COMMAND = /^\/(?:ask|code|architect|context)\s+/;
/** Neither a command's output nor its exit code is written down. */
const NO_RESULT = { exitCode: null };

export function promptOf({ by, text }: Block): string | undefined {
  const typed = text.trim();
  if (by !== "user" || typed === "<blank>") return undefined;
  return /^[/!]/.test(typed) && !CHAT_COMMAND.test(typed) ? undefined : typed.replace(CHAT_COMMAND, "") || undefined;
}

export function* sessionEvents(blocks: readonly Block[]): Generator<SessionEvent> {
  const edited = new Set(blocks.map(({ by, text }) => by === "client" && APPLIED.exec(text)?.[1]));
  const state: State = { created: new Set(), added: [], previous: "", asked: undefined, stop: undefined };
  // The client applies a reply's edits after it has written the reply down. Told in that order, no turn would look finished.
  const reply: SessionEvent[] = [];
  for (const block of blocks) {
    const origin = { ref: `0:${block.line}` };
    if (block.by !== "client") yield* reply.splice(0);
    if (block.by === "user") yield* userEvents(block, state, origin);
    else if (block.by === "client") yield* clientEvents(block.text.trim(), state, origin);
    else if (block.by === "unreadable") yield { kind: "unreadable", ...origin };
    else if (block.by === "model") {
      state.asked = undefined;
      const whole = withoutReasoning(block.text.replace(REASONING, "")).trim();
      const text = whole
        .replace(EDIT, "")
        .replace(LISTING, (listing, name: string) => (edited.has(name) ? "" : listing))
        .trim();
      // One that is nothing but edits has no text, and is a reply all the same.
      if (whole) reply.push({ kind: "message", text, ...origin });
    }
  }
  yield* reply;
  // Edits are applied after the line that ends a reply, and an event after a stop would mean that the turn went on.
  if (state.stop) yield state.stop;
}

interface State {
  /** The files that the client was allowed to create, until it has. */
  created: Set<string>;
  /** The files that the user has added to the chat. The model reads them with the next prompt. */
  added: SessionEvent[];
  /** The client's line before this one. */
  previous: string;
  /** The prompt of a command such as `/ask`, which the client then writes once more. */
  asked: string | undefined;
  stop: SessionEvent | undefined;
}

function* userEvents(block: Block, state: State, origin: Origin): Generator<SessionEvent> {
  const command = SHELL_COMMAND.exec(block.text.trim())?.[1]?.trim();
  if (command) yield { kind: "command", command, byUser: true, result: NO_RESULT, ...origin };
  const text = promptOf(block);
  const isRepeat = text === state.asked && !CHAT_COMMAND.test(block.text);
  state.asked = CHAT_COMMAND.test(block.text) ? text : undefined;
  if (!text || isRepeat) return;
  state.stop = undefined;
  yield { kind: "prompt", text, ...origin };
  yield* state.added.splice(0);
}

function* clientEvents(line: string, state: State, origin: Origin): Generator<SessionEvent> {
  const after = (opening: RegExp): string | undefined => (opening.test(line) ? line.replace(opening, "") : undefined);
  const [edited, command, read] = [APPLIED.exec(line)?.[1], after(/^Running /), /^Added (\S+) to the chat/.exec(line)];
  const clientVersion = after(/^Aider v/);
  const model = /^(?:Main model|Model): (\S+) with /.exec(line)?.[1];
  const failed = /^## SearchReplaceNoExactMatch: .* lines in (.+)/.exec(line)?.[1];

  if (clientVersion || model) yield { kind: "meta", clientVersion, model };
  else if (edited)
    yield { kind: "edit", path: edited, change: state.created.delete(edited) ? "added" : "modified", ...origin };
  else if (failed) yield { kind: "failed-edit", path: failed, error: "the text to replace was not found", ...origin };
  else if (command) yield { kind: "command", command, result: NO_RESULT, ...origin };
  else if (read?.[1]) state.added.push({ kind: "read", path: read[1], ...origin });
  else if (/^Commit [0-9a-f]{7,} |^Removed: [0-9a-f]{7,} /.test(line))
    yield { kind: "artifact", text: line, ...origin };
  else if (/^Create new file\?.*: [ya]$/.test(line)) state.created.add(state.previous);
  else if (/^Tokens: |^Only \d+ reflections allowed/.test(line))
    state.stop = { kind: "stop", reason: "completed", ...origin };
  else if (line === "^C again to exit" && !state.stop) state.stop = { kind: "stop", reason: "interrupted", ...origin };
  else if (/^litellm\.\w+:/.test(line)) state.stop = failedRequest(line, origin);
  else if (line.endsWith(" has hit a token limit!")) state.stop = { kind: "stop", reason: "context_limit", ...origin };
  // The client asks the model again by itself.
  else if (/^Attempt to fix (?:test|lint) errors\?.*: y$/.test(line)) state.stop = undefined;
  state.previous = line;
}
