import type { Mention } from "../names.ts";
import { looksGenerated } from "../randomness.ts";
import { before, endOf, matchAt } from "../scan.ts";
import type { Finding } from "../spans.ts";
import { extentOf, isExpression, isLocation, isPlaceholder, looksChosen, readValue, type Value } from "../values.ts";
import { judgeValue } from "../verdict.ts";
import { isOrdinaryWord } from "../vocabulary.ts";

/** "is", "for the staging database is", "has been changed to" and the like. */
const LINK =
  /(?: (?:for|of|to|on|in|I|we|you|that) (?:[\w@.'/-]{1,40} ){0,5}?[\w@.'/-]{1,40})?(?: (?:(?:is|was|are|should be|will be|has been)(?: now| still| just)?(?: (?:set|changed|reset) to)?|to|as|[-–—]):?|:|'s)(?: {1,2}|\n{1,2})\*{0,2}/y;
const ADJECTIVE = /(?:ed|ing|ly|[ai]ble|less|ful|ive|ous|ent|al)$/;

/** The secret in "the password is …", "use the token …" and similar sentences. */
export function spokenValue(text: string, mention: Mention): Finding | undefined {
  const linked = matchAt(LINK, text, mention.end);
  const finding = linked && judgeSpoken(text, mention, readValue(text, endOf(linked)), linked[0]);
  if (finding) return finding;
  return text[mention.end] === " " ? judgeSpoken(text, mention, readValue(text, mention.end + 1), "") : undefined;
}

function judgeSpoken(text: string, mention: Mention, value: Value | undefined, link: string): Finding | undefined {
  if (!value || isPlaceholder(value.text) || isLocation(value.text)) return undefined;
  const { kind, name } = mention;
  const word = value.text;
  if (looksGenerated(word) && !isExpression(word)) {
    const isId = kind === "key" && /^(?:[\da-f]{40}|[\da-f-]{36})$/i.test(word);
    return isId || word.length < 16 ? undefined : { ...extentOf(text, value), doubtful: kind === "key" };
  }
  if (/^cred/i.test(name)) return passwordOfPair(value);
  // "secret" and "pass" are everyday words, and are often followed by a name.
  const isPassword = kind === "password" && (/word|wd|phrase|code/i.test(name) || /\b(?:is|was)\b/.test(link));
  if (kind === "key" || (kind === "password" && !isPassword) || (!link && !isPassword)) return undefined;
  if (looksChosen(word) && (value.quoted || !isExpression(word))) {
    return word.length >= (isPassword ? 5 : 10) ? { ...extentOf(text, value), doubtful: true } : undefined;
  }
  if (!isPassword) return undefined;
  if (value.quoted) {
    const finding = text[value.start - 1] === "`" && !link ? undefined : judgeValue(text, value, kind, "code");
    const isSql = name === "PASSWORD" && /\b(?:WITH|LOGIN|ENCRYPTED) $/.test(before(text, mention.start, 12));
    return finding && { ...finding, doubtful: finding.doubtful || !isSql };
  }
  return /\b(?:is|was)\b/.test(link) && isLastWord(text, value)
    ? { ...extentOf(text, value), doubtful: true }
    : undefined;
}

/** A bare word counts if it ends the clause and is nothing that one says about a password. */
function isLastWord(text: string, { text: word, end }: Value): boolean {
  if (!/^(?:\p{L}{4,}(?:-\p{L}+){0,6}|\d{4,})$/u.test(word) || ADJECTIVE.test(word)) return false;
  if (word.split("-", 2).some(isOrdinaryWord)) return false;
  return matchAt(/$|[.,;)\r\n"]| (?:and|but|so|if|for|\(|[-–—] )/y, text, end) !== null;
}

function passwordOfPair({ text, start, end }: Value): Finding | undefined {
  const [, user, password = ""] = /^([\w.@-]+(?::|\/(?=.*\d)))(\S{4,})$/.exec(text) ?? [];
  if (!user || isOrdinaryWord(password) || isPlaceholder(password)) return undefined;
  return { start: start + user.length, end, doubtful: true };
}
