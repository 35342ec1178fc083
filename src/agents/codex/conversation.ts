import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Emit, Origin } from "../../core/bundle/events.ts";
import { compactionEvents } from "../kit/compaction.ts";
import { withoutBlocks, withoutReasoning } from "../kit/message-text.ts";
import { readDirectives } from "./directives.ts";
import { textParts } from "./tools/outputs.ts";
import { readUserText } from "./user-text.ts";

/** Which of its memory files the agent used. Some clients leave this at the end of a message. */
const MEMORY_CITATION = "oai-mem-citation";
const SUMMARY_OPENING = /^Another language model started to solve this problem.*\n/;
export const SKILL_TAG = "<skill>";
const SKILL = /^<skill>\s*<name>([^<\n]+)<\/name>\s*(?:<path>([^<\n]+)<\/path>)?(.*)<\/skill>\s*$/s;

/** What the user and the agent said to each other, less what the client wrote in the user's name. */
export function createConversation(emit: Emit) {
  let isPlanning = false;
  /** The plan that awaits the user's verdict. */
  let proposal: string | undefined;
  let objective: string | undefined;
  let unanswered: { text: string; origin: Origin }[] = [];
  /** A review opens with a prompt that the client writes in the user's name, and old clients record it twice. */
  let review: { prompt?: string } | undefined;

  function reviewBegan(subject: unknown, origin: Origin): void {
    review = undefined;
    userSaid(`/review ${asString(subject) ?? ""}`, false, origin);
    review = {};
  }

  function reviewEnded(): void {
    review = undefined;
  }

  function userSaid(message: string, isMidTurn: boolean, origin: Origin): void {
    if (review) review.prompt ??= message;
    if (review?.prompt === message) return;
    // A review that was killed records no end.
    review = undefined;
    for (const said of readUserText(message)) {
      const plan = said.kind === "approval" ? (said.plan ?? proposal) : undefined;
      const inReplyTo = said.kind === "words" ? said.inReplyTo : undefined;
      if (plan) emit({ kind: "proposal", text: plan, approved: true, isPrompt: true, ...origin });
      else if (inReplyTo) emit({ kind: "prompt", text: said.text, via: "answer", inReplyTo, ...origin });
      else emit({ kind: "prompt", text: said.text, ...(isMidTurn && { via: "mid_turn" }), ...origin });
      proposal = undefined;
      unanswered = inReplyTo ? unanswered.filter(({ text }) => text !== inReplyTo) : [];
    }
  }

  /** `questions` are those that the agent asks without waiting: an answer arrives as a later message. */
  function agentSaid(message: string, questions: unknown, origin: Origin): void {
    const reply = withoutReasoning(message);
    const { text, pullRequests } = readDirectives(reply);
    const words = withoutBlocks(text, MEMORY_CITATION);
    if (reply) emit({ kind: "message", text: words, ...origin });
    for (const url of pullRequests) emit({ kind: "artifact", text: url, ...origin });
    for (const { title } of asArray(questions).map(asObject)) {
      if (typeof title === "string") unanswered.push({ text: title, origin });
    }
  }

  function proposed(plan: unknown, origin: Origin): void {
    proposal = asString(plan)?.trim();
    if (proposal) emit({ kind: "proposal", text: proposal, approved: false, ...origin });
  }

  /** A goal is recorded again whenever its status or its use of tokens changes. */
  function goalSet(goal: unknown, byUser: boolean, origin: Origin): void {
    const text = asString(asObject(goal).objective);
    if (!text || text === objective) return;
    objective = text;
    if (byUser) emit({ kind: "goal", text, ...origin });
  }

  function modeSet(kind: unknown, origin: Origin): void {
    if (typeof kind !== "string" || isPlanning === (kind === "plan")) return;
    isPlanning = kind === "plan";
    emit({ kind: "mode", planning: isPlanning, ...origin });
  }

  /** A skill that the user named is sent to the model as a message of the user's. */
  function modelInput({ role, content }: JsonObject, origin: Origin): void {
    const [, name, path, text] = (role === "user" && SKILL.exec(textParts(content)[0] ?? "")) || [];
    if (name) emit({ kind: "procedure", name, path, text: text?.trim(), ...origin });
  }

  /** A summary that the server made is encrypted, and leaves `message` empty. */
  function compacted({ message }: JsonObject, origin: Origin): void {
    compactionEvents(asString(message)?.replace(SUMMARY_OPENING, ""), origin).forEach(emit);
  }

  function finish(): void {
    for (const { text, origin } of unanswered) emit({ kind: "question", text, ...origin });
  }

  return { reviewBegan, reviewEnded, userSaid, agentSaid, proposed, goalSet, modeSet, modelInput, compacted, finish };
}
