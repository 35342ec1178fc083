import { wordSet } from "./scan.ts";
import { isFiller, wordsOf } from "./vocabulary.ts";

/** With one of these among them, plain words describe a secret instead of being one. */
const MARKERS = wordSet("test testing dummy example sample mock fake change changeme generate insecure");
const STOCK_WORDS = wordSet("app db username secure change me");
const PLAIN_WORD = /^(?:[a-z]{1,14}|[A-Z][a-z]{1,13}|\d{1,3}|1234\d{0,6})$/;
const LONGEST = 80;

/** What a template or a manual has in a secret's place: `changeme`, `my-secret-pw`, `dev-secret-change-in-production`. */
export function isTemplateValue(value: string): boolean {
  if (value.length > LONGEST) return false;
  const parts = value.split(/[-_ ]/);
  if (!parts.every((part) => PLAIN_WORD.test(part))) return false;
  return (parts.length >= 3 && parts.some((part) => MARKERS.has(part))) || parts.every(isStock);
}

/** Also what tests log in with, such as `testpass123` or `P@ssw0rd!`. In an env file these may well be in use. */
export function isTestValue(value: string): boolean {
  if (isFiller(value) || isTemplateValue(value)) return true;
  const spelt = value.replace(/(?<=p)[@a]ssw[o0]rd/i, "assword");
  const isWords = spelt.length <= LONGEST && /^[A-Za-z][A-Za-z _-]*(?:1|123\d{0,5})?!?$/.test(spelt);
  return isWords && wordsOf(spelt).every(isStock);
}

/** One stock word, or two that are written as one. */
function isStock(word: string): boolean {
  const isWord = (text: string) => /^[A-Za-z]+$/.test(text) && (STOCK_WORDS.has(text) || isFiller(text));
  return isWord(word) || [...word].some((_, at) => at > 1 && isWord(word.slice(0, at)) && isWord(word.slice(at)));
}
