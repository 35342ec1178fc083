import { fromBothEnds } from "../../base/allocate.ts";
import { GAP_MARK } from "../../base/clip.ts";
import { memoize } from "../../base/memoize.ts";
import type { Statement } from "../bundle/schema.ts";
import { demandOf, sentencesSaid } from "./constraints.ts";
import type { Draft } from "./draft.ts";
import { type Revision, revisionFinder } from "./revisions.ts";

interface Fitting<Content, Result> {
  /** Cuts the content to its budget. It keeps a constraint that is `via: revision` whole, and before any other. */
  fit(content: Content): Result;
  /** The user's words that a result still holds. */
  wordsIn(result: Result): string;
  /** How a text of the content reads in a result. */
  mask?(text: string): string;
  /** Whether a rule is listed away from what was said around it, so that a plain revision belongs beside it. */
  standsApart?(rule: Statement): boolean;
}

/** Quoting a sentence takes room from others. Past so many tries, or quotes for one rule, the rule goes instead. */
const MOST = { tries: 3, quotes: 24, apart: 3 };
/** Letters of a rule by which a reader would know it, though its end was cut. */
const TELLING_START = 50;

/**
 * Cuts a bundle or a brief so that no rule outlives a later sentence that may have lifted it. Such a sentence that
 * would be lost is quoted among the constraints. If there is no room even for that, the rule is cut too, and counted.
 */
export function fitWithRevisions<Content extends Draft, Result>(
  content: Content,
  { fit, wordsIn, mask = (text) => text, standsApart }: Fitting<Content, Result>,
): Result {
  const said = sentencesSaid(content);
  const supplied = content.constraints.filter(({ by, from }) => by === "host" && from);
  const rules = [
    ...supplied,
    ...new Map(said.filter(({ text }) => demandOf(text)).map((rule) => [rule.text, rule])).values(),
  ];
  const revisionsOf = revisionFinder(said);
  const revised = reviser(content, said);
  const lettersOf = memoize((text: string) => letters(mask(text)));
  const quoted = new Map<Statement, Revision[]>();
  const struck = new Set<Statement>();
  for (let tries = 0; ; tries++) {
    const result = fit(revised([...quoted.values()].flat(), struck));
    if (rules.length === 0) return result;
    const kept = letters(wordsIn(result));
    const holds = (text: string, most?: number): boolean => kept.includes(lettersOf(text).slice(0, most));
    const isLost = memoize(({ quote }: Revision) => !holds(quote.text) || !holds(quote.in_reply_to ?? ""));

    let isSettled = true;
    const unseen: Statement[] = [];
    for (const rule of rules) {
      if (struck.has(rule)) continue;
      if (!holds(demandOf(rule.text) ?? rule.text, TELLING_START)) {
        unseen.push(rule);
        if (!quoted.has(rule)) continue;
        // What was quoted for it goes with it, which leaves room for other rules.
        strike(rule);
        isSettled = false;
        continue;
      }
      const before = quoted.get(rule) ?? [];
      const isApart = tries === 0 && standsApart?.(rule);
      const wanted = new Set(before);
      for (const revision of revisionsOf(rule)) {
        if (isLost(revision) || (isApart && revision.isPlain && wanted.size < MOST.apart)) wanted.add(revision);
        if (wanted.size > MOST.quotes) break;
      }
      const hasMore = wanted.size > before.length;
      if (!hasMore && !before.some(isLost)) continue;
      if (hasMore && tries < MOST.tries && wanted.size <= MOST.quotes) quoted.set(rule, [...wanted]);
      else strike(rule);
      isSettled = false;
    }
    if (isSettled) return result;
    // Each of these would come into the freed room only to be struck, at the cost of another try.
    if (tries >= MOST.tries) for (const rule of unseen) if (revisionsOf(rule).some(isLost)) strike(rule);
  }

  function strike(rule: Statement): void {
    struck.add(rule);
    quoted.delete(rule);
  }
}

/** Revisions first, the newest of them longest; then the first and the last rules. */
export function inOrderOfKeeping(constraints: readonly Statement[]): Statement[] {
  const revisions = constraints.filter(({ via }) => via === "revision");
  return [...revisions.reverse(), ...fromBothEnds(constraints.filter(({ via }) => via !== "revision"))];
}

/** Whatever a view does to spaces and signs, these stay. */
function letters(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Gives the content with those revisions quoted among its constraints, and those rules struck wherever they stand. */
function reviser<Content extends Draft>(
  content: Content,
  said: readonly Statement[],
): (revisions: readonly Revision[], struck: ReadonlySet<Statement>) => Content {
  const { objective, instructions, decisions, completeness } = content;
  const placeOf = memoize((sentence: Statement) => said.indexOf(sentence));
  const statements = [objective ?? [], instructions, decisions].flat();
  const holdersOf = memoize((rule: string) => statements.filter(({ text }) => text.includes(rule)));

  return (revisions, struck) => {
    const gone = [...struck].map(({ text }) => text);
    const quotes = new Map(revisions.map(({ sentence, quote }) => [sentence, quote]));
    const quotedTexts = new Set(revisions.map(({ quote }) => quote.text));
    // What an earlier cut quoted is quoted again only if its rule is still there.
    const listed = content.constraints
      .filter(({ text, via }) => !quotedTexts.has(text) && (via !== "revision" || demandOf(text)))
      .map((rule) => ({ entry: rule.via === "revision" ? { ...rule, via: undefined } : rule, place: placeOf(rule) }));
    const all = [...listed, ...[...quotes].map(([sentence, entry]) => ({ entry, place: placeOf(sentence) }))];
    if (quotes.size > 0) all.sort((a, b) => a.place - b.place);
    const constraints = all.map(({ entry }) => entry).filter(({ text }) => !gone.includes(text));
    if (gone.length === 0) return { ...content, constraints };

    const rests = new Map<Statement, string>();
    for (const rule of gone) {
      const gap = rule.replace(demandOf(rule) ?? rule, GAP_MARK);
      for (const holder of holdersOf(rule)) {
        rests.set(
          holder,
          (rests.get(holder) ?? holder.text).replaceAll(rule, () => gap),
        );
      }
    }
    const without = (statement: Statement): Statement => {
      const text = rests.get(statement) ?? statement.text;
      const cut = (statement.cut ?? 0) + Math.max(statement.text.length - text.length, 1);
      return text === statement.text ? statement : { ...statement, text, cut };
    };
    const omitted = { ...completeness.omitted, constraints: (completeness.omitted.constraints ?? 0) + gone.length };
    return {
      ...content,
      objective: objective && without(objective),
      instructions: instructions.map(without),
      decisions: decisions.map(without),
      constraints,
      completeness: { ...completeness, omitted },
    };
  };
}
