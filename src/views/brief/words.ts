import { AGENT_WORDS } from "../../agents/index.ts";
import { clipMiddle, clipStart } from "../../base/clip.ts";
import { memoize } from "../../base/memoize.ts";
import { oneLine } from "../../base/text.ts";
import { headline } from "../../core/bundle/handoff.ts";
import type { Bundle, Statement } from "../../core/bundle/schema.ts";
import { onlyAsksToGoOn } from "../../core/bundle/stands-alone.ts";
import { findConstraints } from "../../core/seal/constraints.ts";
import type { Item } from "../layout.ts";
import { code, quote } from "../markdown.ts";
import { describeOutward, nameCommand } from "./calls.ts";
import { latestFirst, type Section } from "./fit.ts";
import { asLine, shortenDocument } from "./shorten.ts";
import type { Situation } from "./situation.ts";
import { labelled, sourceOf, speaker } from "./statements.ts";

export const REQUEST_ROOM = { first: 3200, most: 7000 };
/** Past these, an earlier message is a pasted log, and the question before it is a report. */
const LONGEST = { earlier: 1600, question: 800, earlierQuestion: 160 };
const POSTED_PLAN = 400;
const BARE_ASSENT = /^(?:y(?:es|ep|eah|up)?|ok(?:ay)?|sure|go (?:on|ahead)|do it|continue)(?:,? please)?\W*$/i;
const CORRECTION = /^(?:no\b|wait|actually|hmm|but\b|why\b)|\b(?:instead|rather|wrong|prefer|should)\b/i;

/** `extra` is room that the brief was given for a long request alone. */
export function requestSection({ request, turn, isFinished, isContinued }: Situation, extra: number): Section {
  const title = !turn?.request ? "last request on record" : isFinished ? "last request" : "request in progress";
  const from = request?.from ? `, ${sourceOf(request)}` : "";
  const origin =
    request?.via === "approved_plan" ? "a plan that an agent wrote and the user approved" : "the user, word for word";
  const wasCut = request?.cut ? ", but for […]" : "";
  const items: Item[] = request ? [(keep) => quote(shortenDocument(request.text, keep))] : [];
  return {
    heading: `## The ${title} (${origin}${wasCut}${from}${isContinued ? "; since then only told to go on" : ""})`,
    items,
    counts: { instructions: items },
    room: [REQUEST_ROOM.first + extra, REQUEST_ROOM.most + extra],
    floor: REQUEST_ROOM.first + extra,
    takesRest: true,
  };
}

/** Only one that was supplied. The opening request is the first of the user's earlier words. */
export function objectiveSection({ objective }: Bundle): Section {
  const isSupplied = objective !== null && objective.by !== "user";
  return {
    heading: `## Objective (${speaker(objective)})`,
    items: isSupplied ? [(keep) => quote(shortenDocument(objective.text, keep))] : [],
    room: [1200, 3000],
    floor: 600,
    takesRest: true,
  };
}

export function addedSection({ added }: Situation): Section {
  const items = added.map(exchange);
  return {
    heading: "## The user added during this turn (later words win)",
    ...latestFirst(items),
    counts: { instructions: items },
    separator: "\n\n",
    room: [1200, 2400],
    takesRest: true,
  };
}

export function beforeSection({ request, before, turn, isSelfContained }: Situation): Section {
  const asked = before.request;
  const answer = before.answer?.text ?? (turn?.request ? request?.in_reply_to : undefined);
  const user: Item[] = asked
    ? [(keep) => `The user${asked.from ? ` (${sourceOf(asked)})` : ""}:\n${quote(shortenDocument(asked.text, keep))}`]
    : [];
  const label = before.isUnfinished ? "The agent, before it was cut off" : "The agent";
  const agent: Item[] = answer ? [(keep) => `${label} (a claim):\n${quote(shortenAnswer(answer, keep))}`] : [];
  const standsAlone = isSelfContained && !before.isUnfinished;
  return {
    heading: "## The exchange just before, which the request may refer to",
    items: [...user, ...agent],
    counts: { instructions: user },
    separator: "\n\n",
    room: standsAlone ? [600, 900] : [2000, 3600],
  };
}

/** Options and questions stand at an answer's end. */
function shortenAnswer(text: string, keep: number): string {
  if (text.length <= keep) return text;
  return `${oneLine(text, Math.ceil(keep / 4))}\n${clipStart(text, Math.floor((keep * 3) / 4))}`;
}

/** What the agent posted elsewhere just before a short request is the specification, as an approved plan is. */
export function planSection({ bundle, plan, turns, isShort }: Situation): Section {
  const posted = (bundle.outward ?? [])
    .filter((action) => isShort && turns.at(-2)?.holds(action) && (action.text?.length ?? 0) > POSTED_PLAN)
    .filter(({ call }) => !/\b(?:pr|mr) (?:create|edit)\b/.test(call))
    .slice(-1)
    .map((action): Item => {
      const lead = `The agent posted this just before the request, with ${describeOutward(action)}:`;
      return (keep) => `${lead}\n${quote(shortenDocument(action.text ?? "", keep))}`;
    });
  return {
    heading: "## The plan",
    items: [...(plan ? [labelled(plan)] : []), ...posted],
    separator: "\n\n",
    room: [2200, 5000],
    takesRest: true,
  };
}

/** One line each. The opening request, corrections and rules are kept longest, and then the newest. */
export function earlierWordsSection({ bundle, request, added, before, plan }: Situation): Section {
  const { objective, instructions, decisions } = bundle;
  const shown = new Set([request, before.request, plan, ...added]);
  const said = [...(objective?.by === "user" ? [objective] : []), ...instructions];
  const earlier = [...said, ...decisions.filter(({ via }) => via === "approved_plan")].filter((statement, index) => {
    // A prompt that was interrupted and sent again says nothing new.
    const isRepeat = !statement.via && statement.text === said[index + 1]?.text;
    return !shown.has(statement) && !isRepeat && (statement.via || !isBare(statement));
  });
  const items = new Map(earlier.map((statement) => [statement, earlierLine(statement)]));
  const weight = memoize((statement: Statement) => (statement === objective ? 2 : Number(mayStillBind(statement))));
  return {
    heading: "## What the user said earlier (old requests, not to be redone; preferences still hold)",
    items: [...items.values()],
    counts: { instructions: [...items.values()] },
    ranked: earlier
      .toReversed()
      .sort((a, b) => weight(b) - weight(a))
      .flatMap((statement) => items.get(statement) ?? []),
    room: [1000, 2200],
    takesRest: true,
  };
}

/** A "yes" that keeps its question is a decision. */
function isBare(statement: Statement): boolean {
  return (
    statement.in_reply_to === undefined && (BARE_ASSENT.test(statement.text) || onlyAsksToGoOn(statement, AGENT_WORDS))
  );
}

function mayStillBind(statement: Statement): boolean {
  if (statement.via === "approved_plan") return false;
  return statement.via !== undefined || CORRECTION.test(statement.text) || findConstraints(statement).length > 0;
}

function earlierLine(statement: Statement): Item {
  const { text, via, by, from, in_reply_to: question } = statement;
  const notes = [
    by !== "user" && via !== "approved_plan" ? speaker(statement) : from && sourceOf(statement),
    via === "approved_plan" && "approving a plan",
    via === "refusal" && `refusing ${question ? nameCommand(question, 100) : "a tool call"}`,
    via !== "refusal" && question && `replying to ${code(clipStart(question, LONGEST.earlierQuestion))}`,
  ].filter(Boolean);
  const lead = notes.length > 0 ? `(${notes.join(", ")}) ` : "";
  const words = via === "approved_plan" ? headline(text) : text;
  return (keep) => quote(`- ${lead}${asLine(words, Math.min(keep, LONGEST.earlier))}`);
}

/** The user's words, after whatever they answer. */
export function exchange(statement: Statement): Item {
  const { in_reply_to: question, via, from, text } = statement;
  const when = from ? ` (${sourceOf(statement)})` : "";
  return (keep) => {
    const words = quote(clipMiddle(text, keep));
    if (via === "refusal") return `Refusing ${question ? nameCommand(question) : "a tool call"}${when}:\n${words}`;
    if (question === undefined) return from ? `Earlier${when}:\n${words}` : words;
    const asked = quote(clipMiddle(question, Math.min(keep, LONGEST.question)));
    return `The agent asked${when}:\n${asked}\n\nThe user replied:\n${words}`;
  };
}
