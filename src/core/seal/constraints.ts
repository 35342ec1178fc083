import type { Statement } from "../bundle/schema.ts";
import type { Draft } from "./draft.ts";

const LONGEST_SENTENCE = 300;
/** Beyond this a message is mostly pasted, and only its first and last lines are likely the user's own. */
const PASTE_LENGTH = 4000;
const OWN_WORDS = 600;
/** Of the question that a reply is quoted with. */
const QUESTION_END = 120;
const SHORT_REPLY = 40;

const CUE =
  /n'?t\b|\bnot? |never|always|avoid|keep|preserve|sure|stick|only|stop|leave|must|stay|remain|without|instead of|rather than/;
const CLAUSE_START = String.raw`(?:^|[,;:(] ?| - |\b(?:and|but|so|also|please|just|then|let'?s) )`;
const ORDER = `do not|don'?t|never|always|avoid|keep|preserve|make sure|ensure|stick (?:to|with)|only (?:use|change|edit|touch|modify)|use only|stop \\w+ing|no (?:new|more|other|extra|additional|need)|leave .{1,60} (?:alone|as is|as it is|unchanged|untouched)`;
const RULE = new RegExp(
  `${CLAUSE_START}(?:${ORDER})\\b` +
    String.raw`|\b(?:must|mustn't|may not|shouldn'?t|should (?:not|never|always|only|stay|remain)|(?:has|have|needs?) to (?:stay|remain|keep))\b` +
    `|${CLAUSE_START}(?:use|prefer) .{1,80}(?:, not|instead of|rather than) ` +
    String.raw`|\b(?:you|we) (?:can'?t|cannot) (?:use|add|change|edit|touch|modify|break)\b|\b(?:you|we)(?: are not| aren'?t|'re not) allowed to\b` +
    String.raw`|\b(?:i|we) (?:do not|don'?t|never) (?:want|need)\b` +
    String.raw`|\bwithout (?:adding|changing|touching|breaking|modifying|editing|using)\b`,
);
const FOLLOWS_SUBJECT = /^(?:must|may|should|has|have|need)/;
const LOOKS_LIKE_A_RULE =
  /\b(?:never ?mind|keep (?:going|on|working|at it)|don'?t (?:know|think|understand|see|worry|mind|care)|must(?: have (?:been|missed|forgotten|broken|changed|made|done)|'ve| be (?:something|a bug|why))|(?:that|this|it) must be (?:the (?:bug|cause|problem|issue|reason)|it))\b/g;
const LOG_OR_CODE = /^(?:\s{4,}|\t|\s*(?:>|\/\/|#|\$ |[\w./-]+:\d+|\w*(?:error|warning)\b.{0,20}:))/i;

/** The sentences in which the user forbids or requires something, word for word. Only English is recognised. */
export function findConstraints(statement: Statement): Statement[] {
  return sentencesIn(statement)
    .filter(({ text }) => demandOf(text))
    .map(({ in_reply_to, ...rule }) => rule);
}

/** Every sentence of the user, oldest first. One that is among the constraints is that very entry. */
export function sentencesSaid({
  objective,
  instructions,
  constraints,
}: Pick<Draft, "objective" | "instructions" | "constraints">): Statement[] {
  const said = [objective ?? [], instructions].flat().flatMap(sentencesIn);
  const keyOf = ({ text, seq, at }: Statement): string => `${seq}\n${at}\n${text}`;
  const listed = constraints.filter(({ by }) => by === "user");
  const texts = new Set(listed.map(({ text }) => text));
  const places = new Map<string, number>();
  said.forEach((sentence, index) => {
    if (texts.has(sentence.text)) places.set(keyOf(sentence), index);
  });
  const merged: Statement[] = [];
  let next = 0;
  for (const entry of listed) {
    const place = places.get(keyOf(entry));
    // Its message was cut, so only the time can tell which of the others came before it.
    const isBefore = ({ at }: Statement): boolean =>
      place === undefined ? Date.parse(at ?? "") < Date.parse(entry.at ?? "") : next < place;
    for (let sentence = said[next]; sentence && isBefore(sentence); sentence = said[++next]) merged.push(sentence);
    if (place === next) next++;
    merged.push(entry);
  }
  return merged.concat(said.slice(next));
}

/** The part of a sentence that forbids or requires something, if any does. */
export function demandOf(sentence: string): string | undefined {
  if (sentence.length > LONGEST_SENTENCE || sentence.endsWith("?")) return undefined;
  const plain = sentence.toLowerCase().replaceAll("’", "'").replace(/[—–]/g, ",");
  // Compiling the full pattern takes milliseconds, and most sessions have no sentence that could match it.
  const match = CUE.test(plain) && RULE.exec(plain.replace(LOOKS_LIKE_A_RULE, (words) => " ".repeat(words.length)));
  if (!match) return undefined;
  return FOLLOWS_SUBJECT.test(match[0]) ? sentence : sentence.slice(match.index).trim() || sentence;
}

function sentencesIn(statement: Statement): Statement[] {
  if (statement.by !== "user" || statement.via === "approved_plan") return [];
  const { text, via, in_reply_to: question, seq, at, ref, from, author } = statement;
  const asked = via !== "refusal" && text.length <= SHORT_REPLY && question && sentencesOf(question).findLast(Boolean);
  const reply = asked ? { in_reply_to: asked.slice(-QUESTION_END).toWellFormed() } : {};
  // A sentence that a message repeats says nothing more, and stands where it last was.
  return [...new Set(sentencesOf(text).reverse())]
    .reverse()
    .filter((sentence) => sentence && sentence.length <= 2 * LONGEST_SENTENCE)
    .map((sentence) => ({ text: sentence, by: "user", ...reply, seq, at, ref, from, author }));
}

function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  let fenced = false;
  let offset = 0;
  for (const line of text.split("\n")) {
    const pasted = text.length > PASTE_LENGTH && offset > OWN_WORDS && offset + line.length < text.length - OWN_WORDS;
    offset += line.length + 1;
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    else if (!fenced && !pasted && !LOG_OR_CODE.test(line)) {
      const prose = line.replace(/^\s*(?:[-*•]|\d+[.)])\s/, "");
      for (const sentence of prose.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.) /)) sentences.push(sentence.trim());
    }
  }
  return sentences;
}
