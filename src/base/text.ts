// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these patterns exist to find control characters

/** What can move a cursor, reorder a line or hide text: all controls but tab and newline, bidi marks and Unicode tags. */
export const UNSAFE_CHARACTERS =
  /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff\u{e0000}-\u{e007f}]/gu;

const COLOUR_CODES = /\x1b\[[0-9;]{0,32}m/g;

export function withoutColour(text: string): string {
  return text.replace(COLOUR_CODES, "");
}

/** Text that does nothing to a terminal or a reader's eye: what could act is shown as `<U+001B>`. */
export function inert(text: string): string {
  return withoutColour(text)
    .replace(/\r\n?/g, "\n")
    .replace(UNSAFE_CHARACTERS, (character) => `<U+${hex(character.codePointAt(0) ?? 0).toUpperCase()}>`);
}

/** JSON in which the same characters are escapes, so that printing it is safe and loses nothing. */
export function inertJson(value: unknown, indent?: number): string {
  return escapeUnsafe(JSON.stringify(value, null, indent));
}

/** For JSON or YAML that has such characters only between double quotes. */
export function escapeUnsafe(source: string): string {
  return source.replace(UNSAFE_CHARACTERS, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`),
  );
}

/** One inert line of at most `most` characters. Redact first: half a token no longer matches its pattern. */
export function oneLine(text: string, most: number): string {
  const line = inert(text).replace(/\s+/g, " ").trim();
  if (line.length <= most) return line;
  const head = line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "");
  const lastSpace = head.lastIndexOf(" ");
  return `${lastSpace > most * 0.7 ? head.slice(0, lastSpace) : head}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

/** For the id of a handoff, a task or a session. An id of git's takes `shortHash`. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** As git abbreviates an object id in a small repository. */
export function shortHash(id: string): string {
  return id.slice(0, 7);
}

function hex(code: number): string {
  return code.toString(16).padStart(4, "0");
}

/** A command line that a POSIX shell splits into exactly these words. */
export function quoteWords(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** `RegExp.escape` needs Node 24. */
export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}
