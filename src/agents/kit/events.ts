import { asTime } from "../../base/json.ts";
import type {
  CommandResult,
  EventOf,
  LineRange,
  Origin,
  PlanStep,
  SessionEvent,
  StopReason,
} from "../../core/bundle/events.ts";
import { cutOf } from "./cut-output.ts";
import { withoutReasoning } from "./message-text.ts";

// A reader says what a tool call asked for and how it ended, or how a request failed; the events are made here.
// The order of their keys counts, since a database's digest is that of its events as JSON.

/** What a tool call asks for, less its bulky arguments. */
export type Intent =
  | {
      kind: "command";
      command: string;
      cwd?: string | undefined;
      shellCwd?: string | undefined;
      startedAt?: string | undefined;
      description?: string | undefined;
      byUser?: boolean;
      inBackground?: boolean;
    }
  | { kind: "edit"; files: EditedFile[] }
  | Pick<EventOf<"read">, "kind" | "path" | "lines">
  | Pick<EventOf<"search">, "kind" | "pattern" | "path">
  | Pick<EventOf<"outside-call">, "kind" | "tool" | "address" | "outward" | "posted">
  | Pick<EventOf<"procedure">, "kind" | "name">
  | Pick<EventOf<"mode">, "kind" | "planning">
  | { kind: "delegation"; task: string | undefined }
  | { kind: "plan"; steps: PlanStep[] }
  | { kind: "questions"; questions: string[] }
  | { kind: "proposal"; text: string; endsPlanMode?: boolean };

export type EditedFile = Pick<EventOf<"edit">, "path" | "change" | "lines" | "symbols">;

export type IntentOf<Kind extends Intent["kind"]> = Extract<Intent, { kind: Kind }>;

export interface Outcome {
  /** The tool did what was asked: the edit was applied, the todo list accepted, or the proposal approved. */
  succeeded: boolean;
  /** The records end before its result. */
  pending?: boolean | undefined;
  /** The user turned it down. Where no field tells, `text` does. */
  refused?: boolean | undefined;
  /** What the tool answered: an edit's error, a subagent's report, or the answer to an outside call. */
  text?: string | undefined;
  result?: CommandResult | undefined;
  /** The edit made a new file. */
  created?: boolean;
  /** Where in its file the edit was made. */
  lines?: LineRange | undefined;
  /** False where the store keeps no tool results, so that the edit's success is assumed. */
  confirmed?: boolean | undefined;
  /** In the order of the questions. Undefined for one that got no answer. */
  answers?: (string | undefined)[];
  /** What the user said on turning a proposal down. */
  feedback?: string | undefined;
}

/** Of a command that went on after its call returned, and of which nothing more is known. */
export const UNFINISHED: CommandResult = { exitCode: null, unfinished: true };

/** Of a call that the stop cut off. */
export const PENDING: Outcome = { succeeded: false, pending: true };

/** A call and its outcome, reported together. A command's `id` lets a result that is not known yet follow later. */
export function callEvents(intent: Intent, outcome: Outcome, origin: Origin = {}, id?: string): SessionEvent[] {
  switch (intent.kind) {
    case "command": {
      const { command, cwd, shellCwd, startedAt, description, byUser } = intent;
      const result = outcome.result && knownResult(intent, outcome.result);
      return [{ kind: "command", id, command, cwd, shellCwd, startedAt, description, byUser, result, ...origin }];
    }
    case "edit":
      if (!outcome.succeeded) {
        return intent.files.map(({ path }) => ({ kind: "failed-edit", path, ...failureOf(outcome), ...origin }));
      }
      return intent.files.map(({ path, change, lines, symbols }) => ({
        kind: "edit",
        path,
        change: outcome.created ? "added" : change,
        confirmed: outcome.confirmed,
        lines: lines ?? outcome.lines,
        symbols,
        ...origin,
      }));
    case "read":
    case "search":
    case "procedure":
      return outcome.succeeded || outcome.pending ? [{ ...intent, ...origin }] : [];
    case "mode":
      return outcome.succeeded ? [{ ...intent, ...origin }] : [];
    case "outside-call":
      if (outcome.pending) return [{ ...intent, unfinished: true, ...origin }];
      return [{ ...intent, ...(outcome.succeeded ? { answer: outcome.text } : { failed: true }), ...origin }];
    case "delegation": {
      const text = outcome.succeeded ? withoutReasoning(outcome.text ?? "") : "";
      return [{ kind: "report", text, task: intent.task, ...origin }];
    }
    case "plan":
      return outcome.succeeded ? [{ kind: "plan", steps: intent.steps, ...origin }] : [];
    case "questions":
      return intent.questions.map((question, index) => {
        const text = outcome.answers?.[index];
        if (text === undefined) return { kind: "question", text: question, ...origin };
        return { kind: "prompt", text, via: "answer", inReplyTo: question, ...origin };
      });
    case "proposal": {
      const events: SessionEvent[] = [];
      if (intent.text) events.push({ kind: "proposal", text: intent.text, approved: outcome.succeeded, ...origin });
      if (outcome.feedback) events.push(refusalEvent(outcome.feedback, "the proposed plan", origin));
      if (intent.endsPlanMode) events.push({ kind: "mode", planning: !outcome.succeeded, ...origin });
      return events;
    }
  }
}

const REFUSED_BY_USER =
  /^[^/\\]{0,60}?\b(?:user (?:rejected|denied|declined|did not allow)|(?:rejected|denied|declined) by (?:the )?user)\b/i;

/** An error goes on to quote the file or the text that was not found, so only its first line is taken. */
function failureOf({ pending, refused, text = "" }: Outcome): Pick<EventOf<"failed-edit">, "error" | "refused"> {
  if (pending) return {};
  const [error = ""] = text.trim().split("\n", 1);
  return refused || REFUSED_BY_USER.test(error) ? { refused: true } : { error: error || "no reason was recorded" };
}

/** A call whose outcome is still to come. A command counts once it is asked for, all else only by its outcome. */
export function startEvents(intent: Intent, origin: Origin, id: string): SessionEvent[] {
  return intent.kind === "command" ? callEvents(intent, { succeeded: false }, origin, id) : [];
}

/** The outcome of a call that went through `startEvents` with the same `id`. */
export function endEvents(intent: Intent, outcome: Outcome, origin: Origin, id: string): SessionEvent[] {
  if (intent.kind !== "command") return callEvents(intent, outcome, origin);
  return [{ kind: "result", id, result: knownResult(intent, outcome.result ?? { exitCode: null }), ...origin }];
}

/** What the user said on turning down the call that `inReplyTo` names. */
export function refusalEvent(text: string, inReplyTo: string | undefined, origin: Origin = {}): SessionEvent {
  return { kind: "prompt", text, via: "refusal", inReplyTo, ...origin };
}

/** Names a command that was refused. It is not cut, nor are its lines joined: a secret would escape redaction. */
export function commandName(command: string, description: string | undefined): string {
  const text = command.replace(/ ?\\\r?\n[ \t]*/g, " ").trim();
  return (text.includes("\n") && description) || text;
}

function knownResult({ inBackground }: IntentOf<"command">, result: CommandResult): CommandResult {
  // The call that starts a background command succeeds whatever becomes of the command.
  if (inBackground) return result.ended ? { exitCode: null, ended: result.ended } : UNFINISHED;
  // A reader that tells `cut` itself knows more, or has not decoded the output yet.
  const cut = "cut" in result ? undefined : cutOf(result.output);
  return cut ? { ...result, cut } : result;
}

// Agents that work with any model service pass its error on as text. The first match counts: a quota per minute is a
// rate limit, and a spent quota comes with the same status as a rate limit does.
const REASONS: [StopReason, RegExp][] = [
  ["rate_limit", /per[ _-]?min/i],
  ["usage_limit", /exceeded your current quota|exhausted your|daily quota|quota (?:reached|exceeded|exhausted)/i],
  [
    "usage_limit",
    /usage[ _](?:limit|balance)|insufficient[ _](?:quota|credits|balance)|credit balance|out of credits/i,
  ],
  ["usage_limit", /payment required|^402\b|status:? 402\b/i],
  ["context_limit", /context[ _](?:length|window)|prompt is too long|exceeds the maximum number of tokens/i],
  ["rate_limit", /\b429\b|rate[ _-]?limit|too many requests|resource_exhausted/i],
];

const WAIT = /resets? (?:in|after) (?=\d)(?:(\d{1,4})h ?)?(?:(\d{1,4})m ?)?(?:(\d{1,6})s)?/i;

/** The stop that a failed model request stands for. Only its kind and the time of a reset are kept, never its text. */
export function failedRequest(error: string, origin: Origin): EventOf<"stop"> {
  const reason = REASONS.find(([, pattern]) => pattern.test(error))?.[0] ?? "error";
  const [, hours = 0, minutes = 0, seconds = 0] = WAIT.exec(error) ?? [];
  const wait = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  const resetsAt = origin.at && wait > 0 ? asTime(Date.parse(origin.at) + wait) : undefined;
  return { kind: "stop", reason, resetsAt, ...origin };
}

/** Reads no further than the first prompt. */
export function firstPromptIn(events: Iterable<SessionEvent>): string | null {
  for (const event of events) if (event.kind === "prompt") return event.text;
  return null;
}
