import { createPathMasker } from "./local-paths.ts";
import { looksGenerated } from "./randomness.ts";
import { type Finding, followsEscape, MASK, maskSpans, mergeSpans, outsideMasks, type Span } from "./scan.ts";
import { findSecrets } from "./secrets.ts";
import { looksChosen } from "./shapes.ts";
import { isFiller, isOrdinaryWord } from "./vocabulary.ts";

export interface RedactorOptions {
  /** Regular expressions whose matches are secrets too. */
  patterns: readonly string[];
  /** Values that are no secrets. */
  allow: readonly string[];
  /** Whether e-mail addresses are masked too. */
  personal?: boolean;
  /** Absolute folders under which paths become relative. */
  roots: readonly string[];
  home: string;
}

export interface Redaction {
  text: string;
  /** How many secrets were masked. Paths do not count. */
  count: number;
}

export interface Redactor {
  /** Masks secrets and remembers them, makes paths under the roots relative, and masks home folders. */
  redact(text: string): Redaction;
  /** Masks bare repeats of the secrets that `redact` was confident of. */
  maskKnown(text: string): Redaction;
  /** Whether a source file or a patch holds a secret. */
  holdsSecret(text: string): boolean;
}

/** A mask changes what stands beside the next value, so text is redacted until it holds still. Two passes usually do. */
const MOST_PASSES = 8;

const SHORTEST = 6;
/** A value this long is no accidental part of another word. */
const DISTINCTIVE = 12;

/** The secrets seen so far, so that they can be found again where nothing gives them away. */
interface KnownValues {
  add(secret: string): void;
  find(text: string): Span[];
}

export async function createRedactor({ patterns, allow, personal, roots, home }: RedactorOptions): Promise<Redactor> {
  const findCustom = patterns.length > 0 ? (await import("./custom-patterns.ts")).compilePatterns(patterns) : () => [];
  const findPersonal = personal ? (await import("./rules/email-addresses.ts")).findEmailAddresses : () => [];
  const maskPaths = createPathMasker(roots, home);
  const known = createKnownValues();

  const find = (text: string): Finding[] => {
    const findings = [...findSecrets(text), ...findCustom(text), ...findPersonal(text)];
    // Two rules may draw the ends of one allowed value differently.
    return findings.filter(({ start, end }) => !allow.some((value) => covers(value, text, start, end)));
  };

  return {
    redact(original) {
      let text = original;
      let count = 0;
      for (let pass = 0; pass < MOST_PASSES; pass++) {
        const findings = find(text);
        for (const finding of findings) {
          const value = text.slice(finding.start, finding.end);
          if (isConfident(finding, value)) known.add(value);
        }
        const spans = mergeSpans(findings);
        const next = maskPaths(maskSpans(text, spans));
        if (next === text) return { text, count };
        text = next;
        count += spans.length;
      }
      // Only contrived text never holds still. More passes would take quadratic time, and fewer would leave a find.
      return { text: MASK, count: 1 };
    },
    maskKnown(text) {
      const spans = mergeSpans(known.find(text));
      return { text: maskSpans(text, spans), count: spans.length };
    },
    holdsSecret: (text) => find(text).some(({ doubtful }) => !doubtful),
  };
}

/** A plain word that was masked on a guess may be no secret, and masking it everywhere would ruin the text. */
function isConfident({ doubtful, byPosition }: Finding, value: string): boolean {
  return !(doubtful || byPosition) || looksChosen(value.slice(0, 256)) || looksGenerated(value.slice(0, 256));
}

/** Whether `value` stands in the text around the whole span. */
function covers(value: string, text: string, start: number, end: number): boolean {
  return (
    value.length >= end - start && text.slice(Math.max(0, end - value.length), start + value.length).includes(value)
  );
}

function createKnownValues(): KnownValues {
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
