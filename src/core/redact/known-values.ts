import { followsEscape } from "./scan.ts";
import { outsideMasks, type Span } from "./spans.ts";
import { isFiller, isOrdinaryWord } from "./vocabulary.ts";

const SHORTEST = 6;
/** A value this long is no accidental part of another word. */
const DISTINCTIVE = 12;

/** The secrets seen so far, so that they can be found again where nothing gives them away. */
export interface KnownValues {
  add(secret: string): void;
  find(text: string): Span[];
}

export function createKnownValues(): KnownValues {
  // Indexed by their first characters and then by length, so that the search does not slow down with their number.
  const lengthsByStart = new Map<string, Set<number>>();
  const firstCharacters = new Set<number>();
  const values = new Set<string>();

  const findInPiece = (text: string): Span[] => {
    const spans: Span[] = [];
    for (let start = 0; start + SHORTEST <= text.length; start++) {
      if (!firstCharacters.has(text.charCodeAt(start))) continue;
      const lengths = [...(lengthsByStart.get(text.slice(start, start + SHORTEST)) ?? [])];
      const fitting = lengths.filter((length) => {
        const value = text.slice(start, start + length);
        return value.length === length && values.has(value) && standsAlone(text, start, value);
      });
      if (fitting.length === 0) continue;
      const end = start + Math.max(...fitting);
      spans.push({ start, end });
      start = end - 1;
    }
    return spans;
  };

  return {
    add(secret) {
      for (const value of spellingsOf(secret)) {
        // Masking every "postgres" would ruin the text, and show what the password was.
        if (value.length < SHORTEST || isOrdinaryWord(value) || (isFiller(value) && !/\d/.test(value))) continue;
        const start = value.slice(0, SHORTEST);
        values.add(value);
        firstCharacters.add(value.charCodeAt(0));
        lengthsByStart.set(start, (lengthsByStart.get(start) ?? new Set<number>()).add(value.length));
      }
    },
    find: (text) => (values.size > 0 ? outsideMasks(text, findInPiece) : []),
  };
}

/** A password is percent-encoded in a URL, and not elsewhere. */
function spellingsOf(secret: string): string[] {
  if (secret.length > 4096 || new Set(secret).size < 3) return [];
  try {
    return [secret, decodeURIComponent(secret), encodeURIComponent(secret)];
  } catch {
    return [secret];
  }
}

function standsAlone(text: string, start: number, value: string): boolean {
  const isWord = /^[A-Za-z]+$/.test(value);
  if (value.length >= DISTINCTIVE && !isWord) return true;
  // A password that is a plain word may also be the name of a folder or a branch.
  const joins = isWord ? /[\w/-]|\.\w/y : /[A-Za-z\d]/y;
  const joinsAt = (index: number) => {
    joins.lastIndex = index;
    return index >= 0 && joins.test(text);
  };
  return (!joinsAt(start - 1) || followsEscape(text, start)) && !joinsAt(start + value.length);
}
