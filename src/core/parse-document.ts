import { Composer, isAlias, isCollection, isMap, isScalar, Lexer, LineCounter, Parser } from "yaml";
import { type ErrorCode, HandoffError } from "./errors.ts";
import { DOCUMENT } from "./limits.ts";

export interface DocumentSource {
  /** The file's name, for messages. */
  name: string;
  code: ErrorCode;
}

/** YAML or JSON from a stranger, as plain data; null if it is empty. */
export function parseDocument(text: string, source: DocumentSource): unknown {
  if (Buffer.byteLength(text) > DOCUMENT.bytes) {
    throw new HandoffError("too-large", `${source.name} is larger than 1 MiB.`, {
      hint: "Check that it is the right file, or shorten it.",
    });
  }
  const lines = new LineCounter();
  const refuse: Refuse = (offset, cause) => {
    throw new HandoffError(source.code, `${source.name}, line ${lines.linePos(offset).line}: ${cause}.`, {
      hint: "Mend that line, then run the command again.",
    });
  };
  // The library's own check for repeated keys is quadratic.
  const composer = new Composer({ uniqueKeys: false, logLevel: "error" });
  const [document, second] = composer.compose(boundedTokens(text, lines, refuse), true, text.length);
  if (!document) return null;
  const [error] = document.errors;
  if (error) refuse(error.pos[0], error.message);
  if (second) refuse(second.range[0], "a second document begins here, and only one is allowed");
  checkNode(document.contents, 1, refuse);
  return document.toJS({ maxAliasCount: 0 });
}

type Refuse = (offset: number, cause: string) => never;

const TOO_DEEP = `it is nested more than ${DOCUMENT.depth} levels deep`;

/** Stops at the first token that lies too deep, before anything recursive sees it. */
function* boundedTokens(text: string, lines: LineCounter, refuse: Refuse) {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > DOCUMENT.depth + 2) refuse(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function checkNode(node: unknown, depth: number, refuse: Refuse): void {
  if (isAlias(node)) refuse(node.range?.[0] ?? 0, "YAML aliases are not allowed; quote a value that starts with *");
  if (!isCollection(node)) return;
  if (depth > DOCUMENT.depth) refuse(node.range?.[0] ?? 0, TOO_DEEP);
  if (!isMap(node)) {
    for (const item of node.items) checkNode(item, depth + 1, refuse);
    return;
  }
  const seen = new Set<string>();
  for (const { key, value } of node.items) {
    if (!isScalar(key)) refuse(node.range?.[0] ?? 0, "a key must be plain text");
    const name = String(key.value);
    if (seen.has(name)) refuse(key.range?.[0] ?? 0, `the key ${JSON.stringify(name.slice(0, 60))} appears twice`);
    seen.add(name);
    checkNode(value, depth + 1, refuse);
  }
}
