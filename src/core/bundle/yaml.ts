import { Document, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { byteLength, escapeUnsafe, UNSAFE_CHARACTERS } from "../../base/text.ts";

const INDENT = 2;
/** What a parser of YAML 1.1 or 1.2 reads as something else, although it starts with a letter. */
const NO_TEXT =
  /^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE|[Nn]ull|NULL|[eE][-+]?\d+)$/;

/** YAML that versions 1.1 and 1.2 read alike, and that is safe to print. */
export function toYaml(value: object): string {
  const document = new Document();
  document.contents = nodeOf(value);
  // No line is folded, so an entry's size follows from its depth alone, and a search finds its text as it was written.
  return escapeUnsafe(
    document.toString({
      directives: false,
      indent: INDENT,
      lineWidth: 0,
      singleQuote: false,
      doubleQuotedAsJSON: true,
    }),
  );
}

function nodeOf(value: unknown): Node {
  if (Array.isArray(value)) return Object.assign(new YAMLSeq(), { items: value.map(nodeOf) });
  if (typeof value === "object" && value !== null) {
    const items = fieldsOf(value).map(([key, item]) => new Pair(keyOf(key), nodeOf(item)));
    return Object.assign(new YAMLMap(), { items });
  }
  const scalar = new Scalar(value ?? null);
  if (typeof value === "string") scalar.type = styleOf(value);
  return scalar;
}

function keyOf(key: string): Scalar {
  const scalar = new Scalar(key);
  scalar.type = styleOf(key) === Scalar.PLAIN ? Scalar.PLAIN : Scalar.QUOTE_DOUBLE;
  return scalar;
}

/** The bytes that one entry takes in a list that is `depth` maps deep. Writing it out to see costs ten times as much. */
export function listEntryBytes(entry: unknown, depth: number): number {
  const nested = linesBytes(entry, depth + 1);
  // The dash stands in the indent of a collection's first line.
  return nested || depth * INDENT + "- \n".length + inlineBytes(entry, depth + 1);
}

/** Of a collection's lines: 0 for an empty one, and for any other value. */
function linesBytes(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 0;
  let bytes = 0;
  if (Array.isArray(value)) for (const item of value) bytes += listEntryBytes(item, depth);
  else
    for (const [key, item] of fieldsOf(value)) {
      const rest = linesBytes(item, depth + 1) || 1 + inlineBytes(item, depth + 1);
      bytes += depth * INDENT + (styleOf(key) === Scalar.PLAIN ? byteLength(key) : quotedBytes(key)) + 2 + rest;
    }
  return bytes;
}

function inlineBytes(value: unknown, depth: number): number {
  if (typeof value !== "string") return JSON.stringify(value ?? null).length;
  const style = styleOf(value);
  if (style === Scalar.PLAIN) return byteLength(value);
  if (style === Scalar.QUOTE_DOUBLE) return quotedBytes(value);
  return "|-\n".length + byteLength(value) + value.split(/\n+/).length * depth * INDENT;
}

function quotedBytes(text: string): number {
  return byteLength(escapeUnsafe(JSON.stringify(text)));
}

function fieldsOf(object: object): [string, unknown][] {
  return Object.entries(object).filter(([, item]) => item !== undefined);
}

function styleOf(text: string): Scalar.Type {
  // Only double quotes have escapes.
  if (text.search(UNSAFE_CHARACTERS) !== -1 || !text.isWellFormed()) return Scalar.QUOTE_DOUBLE;
  // Parsers disagree about white space at either end, and about lines that hold nothing else.
  if (text !== text.trim() || /\n[ \t]+\n/.test(text)) return Scalar.QUOTE_DOUBLE;
  if (text.includes("\n")) return Scalar.BLOCK_LITERAL;
  // They also disagree about tabs, and about what is a number, a date or a symbol such as `=`.
  return /^[A-Za-z/]/.test(text) && !/\t|: | #|:$/.test(text) && !NO_TEXT.test(text)
    ? Scalar.PLAIN
    : Scalar.QUOTE_DOUBLE;
}
