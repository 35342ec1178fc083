import { MAX_NESTING, type Redirect, type Token, type Word } from "./tokenize.ts";

export type ShellCommand =
  | { kind: "simple"; words: Word[]; redirects: Redirect[] }
  /** `control` is a condition or a function. Its body, like a loop's, may not run at all. */
  | { kind: "subshell" | "block" | "control" | "loop"; body: Pipeline[]; redirects: Redirect[] };

export interface Pipeline {
  commands: ShellCommand[];
  negated: boolean;
  /** What joins it to the next pipeline. */
  link: "&&" | "||" | ";" | "&";
}

interface Cursor {
  tokens: Token[];
  at: number;
}

const CLOSERS = new Map([
  ["(", ")"],
  ["{", "}"],
  ["if", "fi"],
  ["case", "esac"],
  ["for", "done"],
  ["while", "done"],
  ["until", "done"],
]);
const INNER_KEYWORDS = new Set(["then", "elif", "else", "do"]);

export function parse(tokens: Token[]): Pipeline[] {
  return parseList({ tokens, at: 0 }, null, 0);
}

function parseList(cursor: Cursor, closer: string | null, depth: number): Pipeline[] {
  const list: Pipeline[] = [];
  while (cursor.at < cursor.tokens.length) {
    const text = peek(cursor);
    if (text === closer) {
      cursor.at++;
      break;
    }
    if (INNER_KEYWORDS.has(text) || (isOperator(cursor) && (text !== "(" || depth >= MAX_NESTING))) {
      cursor.at++;
      continue;
    }
    const pipeline = parsePipeline(cursor, depth);
    const isCasePattern = closer === "esac" && peek(cursor) === ")";
    if (!isCasePattern) list.push(pipeline);
  }
  return list;
}

function parsePipeline(cursor: Cursor, depth: number): Pipeline {
  if (peek(cursor) === "time" && CLOSERS.has(peek(cursor, 1))) cursor.at++;
  const negated = peek(cursor) === "!";
  if (negated) cursor.at++;
  const commands = [parseCommand(cursor, depth)];
  while (isOperator(cursor) && (peek(cursor) === "|" || peek(cursor) === "|&")) {
    do cursor.at++;
    while (peek(cursor) === "\n");
    commands.push(parseCommand(cursor, depth));
  }
  const next = isOperator(cursor) ? peek(cursor) : ";";
  return { commands, negated, link: next === "&&" || next === "||" || next === "&" ? next : ";" };
}

function parseCommand(cursor: Cursor, depth: number): ShellCommand {
  const definesFunction = peek(cursor, 1) === "(" && peek(cursor, 2) === ")" && peek(cursor, 3) === "{";
  if (definesFunction) cursor.at += 3;
  const opener = peek(cursor);
  const closer = depth < MAX_NESTING ? CLOSERS.get(opener) : undefined;
  if (closer === undefined) return parseSimple(cursor);
  // The heads of `for` and `case` hold words, not a command.
  if (opener === "for" || opener === "case") parseSimple(cursor);
  else cursor.at++;
  const body = parseList(cursor, closer, depth + 1);
  const redirects: Redirect[] = [];
  for (let token = cursor.tokens[cursor.at]; token?.kind === "redirect"; token = cursor.tokens[++cursor.at]) {
    redirects.push(token);
  }
  const kind = opener === "(" ? "subshell" : opener === "{" && !definesFunction ? "block" : "control";
  return { kind: closer === "done" ? "loop" : kind, body, redirects };
}

function parseSimple(cursor: Cursor): ShellCommand {
  const words: Word[] = [];
  const redirects: Redirect[] = [];
  // Between `[[` and `]]`, `>` compares and `&&` joins conditions.
  let inCondition = peek(cursor) === "[[";
  for (let token = cursor.tokens[cursor.at]; token; token = cursor.tokens[++cursor.at]) {
    if (token.kind === "word") {
      words.push(token);
      if (token.text === "]]") inCondition = false;
    } else if (inCondition) continue;
    else if (token.kind === "redirect") redirects.push(token);
    else break;
  }
  return { kind: "simple", words, redirects };
}

function peek({ tokens, at }: Cursor, ahead = 0): string {
  const token = tokens[at + ahead];
  return token === undefined || token.kind === "redirect" ? "" : token.text;
}

function isOperator({ tokens, at }: Cursor): boolean {
  return tokens[at]?.kind === "operator";
}
