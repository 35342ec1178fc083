import { memoize } from "../../base/memoize.ts";
import type { Statement } from "../bundle/schema.ts";
import { demandOf } from "./constraints.ts";
import { isSameMessage } from "./withhold.ts";

/** A sentence that may have lifted or changed an earlier rule. */
export interface Revision {
  sentence: Statement;
  /** As it is listed among the constraints. */
  quote: Statement;
  /** It has words of permission or retraction, and does not merely name the rule's subject. */
  isPlain: boolean;
}

const RETRACTION =
  /\b(?:(?:ignore|forget|disregard|scratch|drop|lift|take back)\b.{0,30}\b(?:i (?:said|told|wrote|asked)|earlier|previous|rules?|restrictions?|constraints?)|(?:forget|scratch) that|take (?:that|it) back|changed my mind|no longer (?:appl|hold|matter|stand)\w*|(?:rule|restriction|constraint|ban|freeze)s? .{0,20}\b(?:over|lifted|gone|off|void))\b/i;
const PERMISSION =
  /\b(?:(?:you|we) (?:can|may)\b(?!['’]t| not)|can now|may now|(?:is|are|['’]s) (?:now )?(?:ok(?:ay)?|fine|allowed|over)|go ahead|feel free|after all|any ?more|no longer|actually|instead|from now on|never ?mind|except)\b/i;
const PROHIBITION = /n['’]?t\b|\b(?:not|never|no|avoid|without|stop)\b/i;
const GRAMMAR = new Set(
  `a about add all also always an and any are as at avoid be but by can change do does don dont edit else ensure ever for from
  has have i if in instead into is it its just keep leave let make may me modify more must my need never new no not now of on
  only or our please s should so stay sure t than that the them then there these they this to touch us use using want we when
  with without yet you your`.split(/\s+/),
);
/** A subject that comes up all the time is that of the work. It is the first mentions that break with a rule. */
const FIRST_MENTIONS = 2;
/** So many words name what a rule or a short sentence is about. Long sentences share any other word by chance. */
const MAIN_SUBJECTS = 3;
/** The subject of a retraction. */
const ANY_RULE = "";
const REMEMBERED_WORDS = 10_000;

interface Facts {
  sentence: Statement;
  place: number;
  subjects: string[];
  retracts: boolean;
  permits: boolean;
  forbids: boolean;
  isPlain: boolean;
}

/** For a rule, the sentences after it in `said` that may have lifted it. In doubt, one counts. */
export function revisionFinder(said: readonly Statement[]): (rule: Statement) => Revision[] {
  let all: Facts[] | undefined;
  // One prohibition never lifts another.
  const indexFor = memoize((isProhibition: boolean) => {
    all ??= said.map(factsOf);
    return bySubject(all.filter(({ forbids }) => !(forbids && isProhibition)));
  });
  const asRevision = memoize(
    ({ sentence, isPlain }: Facts): Revision => ({ sentence, quote: { ...sentence, via: "revision" }, isPlain }),
  );
  return memoize((rule: Statement) => {
    const demand = demandOf(rule.text) ?? rule.text;
    const subjects = subjectsOf(demand);
    const index = indexFor(PROHIBITION.test(demand));
    const after = said.indexOf(rule);
    const mayLift = ({ sentence, place, subjects: named, retracts, permits }: Facts): boolean => {
      if (place <= after) return false;
      // The rest of the rule's own message is no change of mind.
      if (rule.seq !== undefined && isSameMessage(sentence, rule)) return false;
      const telling = permits || named.length <= MAIN_SUBJECTS ? subjects : subjects.slice(0, MAIN_SUBJECTS);
      const isNamed = (subject: string): boolean => named.includes(subject);
      return retracts || telling.some(isNamed) || subjects.filter(isNamed).length > 1;
    };
    const found = [ANY_RULE, ...subjects].flatMap((subject) => firstOf(index.get(subject) ?? [], mayLift));
    const inOrder = [...new Set(found)].sort((a, b) => a.place - b.place);
    return firstOf(inOrder, () => true).map(asRevision);
  });
}

/** Of the sentences that count, each plain one and the first of the mere mentions. */
function firstOf(sentences: readonly Facts[], counts: (facts: Facts) => boolean): Facts[] {
  let mentions = 0;
  return sentences.filter((facts) => {
    if ((!facts.isPlain && mentions === FIRST_MENTIONS) || !counts(facts)) return false;
    if (!facts.isPlain) mentions += 1;
    return true;
  });
}

function bySubject(sentences: readonly Facts[]): Map<string, Facts[]> {
  const index = new Map<string, Facts[]>();
  for (const facts of sentences) {
    for (const subject of facts.retracts ? [ANY_RULE] : facts.subjects) {
      if (!index.get(subject)?.push(facts)) index.set(subject, [facts]);
    }
  }
  return index;
}

function factsOf(sentence: Statement, place: number): Facts {
  const { text, in_reply_to: question } = sentence;
  const retracts = RETRACTION.test(text);
  const permits = PERMISSION.test(text);
  const isPlain = retracts || question !== undefined || permits;
  const forbids = !isPlain && PROHIBITION.test(demandOf(text) ?? "");
  return { sentence, place, subjects: subjectsOf(`${question ?? ""} ${text}`), retracts, permits, forbids, isPlain };
}

/** Roughly stemmed, so that "migrations" meets "migrate". */
function subjectsOf(text: string): string[] {
  const stems = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map(stemOf);
  return [...new Set(stems.filter((stem) => stem !== undefined))];
}

const stemOf = memoize((word: string) => {
  const stem = word.replace(/(?<=...)(?:ions?|ing|ies|e[ds]?|s|y)$/, "").replace(/(\p{L})\1$/u, "$1");
  return GRAMMAR.has(word) || /^(?:chang|touch|modif|ad|edit)$/.test(stem) ? undefined : stem;
}, REMEMBERED_WORDS);
