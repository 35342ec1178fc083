import { Composer, CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import { checkDocumentSize, type DocumentSource } from "./decode-document.ts";
import { HandoffError } from "./errors.ts";
import { DOCUMENT } from "./limits.ts";

/** YAML or JSON from a stranger, as plain data; null if it is empty. */
export function parseDocument(text: string, source: DocumentSource): unknown {
  checkDocumentSize(Buffer.byteLength(text), source.name);
  const lines = new LineCounter();
  const refuse: Refuse = (offset, cause) => {
    throw new HandoffError(source.code, `${source.name}, line ${lines.linePos(offset).line}: ${cause}.`, {
      hint: "Fix that line, then run the command again.",
    });
  };
  const document = compose(text, lines, refuse);
  checkNode(document?.contents, 1, refuse);
  return document?.toJS() ?? null;
}

/** The line of the key or item at `path`, or of the nearest one above it. It parses again, so it is for messages. */
export function lineOf(text: string, path: readonly (string | number)[]): number {
  const lines = new LineCounter();
  let node: unknown;
  try {
    node = compose(text, lines, (_, cause) => {
      throw new Error(cause);
    })?.contents;
  } catch {
    return 1;
  }
  let offset = startOf(node);
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const item = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
    if (!pair && !item) break;
    offset = startOf(pair?.key ?? item);
    node = pair?.value ?? item;
  }
  return lines.linePos(offset).line;
}

type Refuse = (offset: number, cause: string) => never;

const TOO_DEEP = `it is nested more than ${DOCUMENT.depth} levels deep`;
const TOO_MANY = {
  parts: `it has more than ${DOCUMENT.parts} values, signs and line ends`,
  collections: `it has more than ${DOCUMENT.collections} lists and maps`,
};

function compose(text: string, lines: LineCounter, refuse: Refuse): Document | undefined {
  // The library's own check for repeated keys is quadratic, and its known tags would give sets, dates and buffers.
  const composer = new Composer({ uniqueKeys: false, schema: "core", resolveKnownTags: false, logLevel: "error" });
  const tokens = boundedTokens(text, lines, refuse);
  const [document, ...others] = withoutStackTraces(() => [...composer.compose(tokens, true, text.length)]);
  const error = document?.errors[0];
  if (error) refuse(...(plainFault(text, error.pos[0]) ?? [error.pos[0], error.message.slice(0, 200)]));
  // A closing `---` starts a document too, but an empty one.
  const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) refuse(second.range[0], "a second document begins here, and only one is allowed");
  return document;
}

/** The library makes an Error for every fault, and a file can hold a million. Their stack traces are most of the cost. */
function withoutStackTraces<Result>(work: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** For these common slips the library speaks of "implicit keys", which helps nobody. */
function plainFault(text: string, offset: number): Parameters<Refuse> | undefined {
  const start = text.lastIndexOf("\n", offset) + 1;
  const line = text.slice(start).split("\n", 1)[0] ?? "";
  if (/^\s*\/[/*]/.test(line)) return [offset, "only comments that start with # are allowed"];
  if (/^\s*```/.test(line)) return [offset, "a Markdown code fence does not belong in this file"];
  // Such a line passes for plain text, so the library may stumble only at a later one.
  const noBreak = text.slice(0, start + line.length).search(/^[ -]{0,200}"?[\w.]{1,200}"?:\u00a0/m);
  return noBreak < 0 ? undefined : [noBreak, "a no-break space follows the colon; type an ordinary space"];
}

/** Stops at the first alias, stray token, or level or part too many, before the rest costs time, memory or stack. */
function* boundedTokens(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let previous = "";
  let parts = 0;
  const collections = new Set<CST.Token>();
  for (const lexeme of new Lexer().lex(text)) {
    // A plain value comes as a mark, and then its text.
    const type = previous === CST.SCALAR ? undefined : CST.tokenType(lexeme);
    if (type === "alias")
      refuse(parser.offset, "YAML aliases are not allowed; put a value that starts with * in quotes");
    if (type && type !== "space" && ++parts > DOCUMENT.parts) refuse(parser.offset, TOO_MANY.parts);
    previous = lexeme;
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    const open = parser.stack.at(-1);
    if (open && !CST.isScalar(open) && collections.add(open).size > DOCUMENT.collections) {
      refuse(parser.offset, TOO_MANY.collections);
    }
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > DOCUMENT.depth + 2) refuse(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function checkNode(node: unknown, depth: number, refuse: Refuse): void {
  if (!isMap(node) && !isSeq(node)) return;
  if (depth > DOCUMENT.depth) refuse(startOf(node), TOO_DEEP);
  if (isSeq(node)) {
    for (const item of node.items) checkNode(item, depth + 1, refuse);
    return;
  }
  const seen = new Set<string>();
  for (const { key, value } of node.items) {
    if (!isScalar(key)) refuse(startOf(isNode(key) ? key : node), "a key must be plain text");
    const name = String(key.value ?? "");
    if (seen.has(name)) refuse(startOf(key), `the key ${JSON.stringify(name.slice(0, 60))} appears twice`);
    seen.add(name);
    checkNode(value, depth + 1, refuse);
  }
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}
