export interface Word {
  kind: "word";
  /** With quotes and escapes removed; expansions stay as written. */
  text: string;
  /** False where the shell would put something else in its place: a variable, a glob, a substitution. */
  literal: boolean;
  /** The commands of the substitutions in it. */
  substitutions: Token[][];
}

export interface Redirect {
  kind: "redirect";
  /** With its file descriptor, as in `2>>`. */
  operator: string;
  target: Word;
  /** The body of a heredoc. */
  input?: string;
}

export type Token = Word | Redirect | { kind: "operator"; text: string };

interface Scanner {
  source: string;
  at: number;
  /** How many more tokens may be read. */
  budget: { tokens: number };
}

export const MAX_NESTING = 16;
const MAX_TOKENS = 10_000;

const BLANK = /(?:[ \t\r]+|\\\r?\n|#[^\n]*)/y;
/** Most words need no closer look. */
const BARE_WORD = /[\w./=:,@+-]+(?= |$)/y;
const OPERATOR = /&&|\|\||\|&|;;|[;&|()\n]/y;
const REDIRECT = /\d?(?:<<<|<<-?|>>|>\||[<>]&|[<>](?!\())|&>>?/y;
const ARITHMETIC = /\$?\(\([^()]*(?:\([^()]*\)[^()]*){0,8}\)\)/y;
const VARIABLE = /\$(?:\{[^{}\n]*\}|\w+|[?@*#!$-])/y;
const PLAIN = /[^ \t\r\n;&|()<>'"`$\\]+/y;
const PLAIN_IN_QUOTES = /[^"`$\\]+/y;
const WINDOWS_PATH_START = /^(?:[A-Za-z]:|\.{1,2})(?:\\|$)/;
const EXPANDS = /[*?[{]|^~/;

/** Splits a command line as a POSIX shell would. Text that a shell would reject still gives tokens. */
export function tokenize(source: string): Token[] {
  const scanner = { source, at: 0, budget: { tokens: MAX_TOKENS } };
  const tokens = readTokens(scanner, 0);
  if (scanner.budget.tokens >= 0) return tokens;
  // One last command stands for what was not read, so that nothing before it seems to own the exit code.
  return [...tokens, { kind: "operator", text: ";" }, { kind: "word", text: "…", literal: false, substitutions: [] }];
}

function readTokens(scanner: Scanner, depth: number): Token[] {
  const tokens: Token[] = [];
  const heredocs: Redirect[] = [];
  let openParentheses = 0;
  while (scanner.at < scanner.source.length) {
    const bare = take(scanner, BARE_WORD);
    if (!bare && (take(scanner, BLANK) || take(scanner, ARITHMETIC))) continue;
    if (--scanner.budget.tokens < 0) break;
    if (bare) {
      tokens.push({ kind: "word", text: bare, literal: true, substitutions: [] });
      if (scanner.source[scanner.at] === " ") scanner.at++;
      continue;
    }
    const operator = take(scanner, REDIRECT);
    if (operator) {
      take(scanner, BLANK);
      const redirect: Redirect = { kind: "redirect", operator, target: readWord(scanner, depth) };
      if (/(?<!<)<<-?$/.test(operator)) heredocs.push(redirect);
      tokens.push(redirect);
      continue;
    }
    const text = take(scanner, OPERATOR);
    if (text === ")" && depth > 0 && openParentheses-- === 0) break;
    if (text === "(") openParentheses++;
    if (text === "\n") for (const heredoc of heredocs.splice(0)) heredoc.input = readHeredoc(scanner, heredoc);
    tokens.push(text ? { kind: "operator", text } : readWord(scanner, depth));
  }
  return tokens;
}

function readWord(scanner: Scanner, depth: number): Word {
  const word: Word = { kind: "word", text: "", literal: true, substitutions: [] };
  const isWindowsPath = WINDOWS_PATH_START.test(scanner.source.slice(scanner.at, scanner.at + 3));
  let inQuotes = false;
  while (scanner.at < scanner.source.length && scanner.budget.tokens >= 0) {
    const plain = take(scanner, inQuotes ? PLAIN_IN_QUOTES : PLAIN);
    word.text += plain;
    if (!inQuotes && EXPANDS.test(plain)) word.literal = false;
    const character = scanner.source[scanner.at];
    const next = scanner.source[scanner.at + 1] ?? "";
    if (character === '"') {
      inQuotes = !inQuotes;
      scanner.at++;
    } else if (character === "'") {
      word.text += takeEnclosed(scanner, "'");
    } else if (character === "\\") {
      const escapes = inQuotes ? '"`$\\\n'.includes(next) : !isWindowsPath;
      if (next !== "\n") word.text += escapes ? next : "\\";
      scanner.at += escapes || next === "\n" ? 2 : 1;
    } else if (character === "$" && next === "'" && !inQuotes) {
      word.text += readEscapedString(scanner);
    } else if (character === "$" || character === "`" || (next === "(" && (character === "<" || character === ">"))) {
      readExpansion(scanner, word, depth);
    } else break;
  }
  return word;
}

function readExpansion(scanner: Scanner, word: Word, depth: number): void {
  const start = scanner.at;
  if (scanner.source[start] === "`") {
    word.substitutions.push(
      readTokens({ source: takeEnclosed(scanner, "`"), at: 0, budget: scanner.budget }, depth + 1),
    );
  } else if (!take(scanner, VARIABLE) && !take(scanner, ARITHMETIC)) {
    const opens = scanner.source[start + 1] === "(" && depth < MAX_NESTING;
    scanner.at += opens ? 2 : 1;
    if (opens) word.substitutions.push(readTokens(scanner, depth + 1));
  }
  const source = scanner.source.slice(start, scanner.at);
  // `bash -c` reads its word again: substitutions kept whole inside one another would double that work at each level.
  word.text += source.includes("$(", 1) ? "$(…)" : source;
  if (scanner.at > start + 1) word.literal = false;
}

/** `$'…'`, in which a backslash can hide the closing quote. */
function readEscapedString(scanner: Scanner): string {
  const start = scanner.at + 2;
  let end = start;
  while (end < scanner.source.length && scanner.source[end] !== "'") end += scanner.source[end] === "\\" ? 2 : 1;
  scanner.at = end + 1;
  return scanner.source.slice(start, end).replace(/\\([n'\\])/g, (_, escaped) => (escaped === "n" ? "\n" : escaped));
}

function readHeredoc(scanner: Scanner, { operator, target }: Redirect): string {
  const start = scanner.at;
  while (scanner.at < scanner.source.length) {
    const lineStart = scanner.at;
    const line = takeUntil(scanner, "\n");
    if ((operator.endsWith("-") ? line.trim() : line.trimEnd()) === target.text) {
      return scanner.source.slice(start, lineStart);
    }
  }
  return scanner.source.slice(start);
}

function take(scanner: Scanner, pattern: RegExp): string {
  const start = scanner.at;
  pattern.lastIndex = start;
  if (!pattern.test(scanner.source)) return "";
  scanner.at = pattern.lastIndex;
  return scanner.source.slice(start, scanner.at);
}

function takeEnclosed(scanner: Scanner, quote: string): string {
  scanner.at++;
  return takeUntil(scanner, quote);
}

function takeUntil(scanner: Scanner, terminator: string): string {
  const found = scanner.source.indexOf(terminator, scanner.at);
  const end = found < 0 ? scanner.source.length : found;
  const text = scanner.source.slice(scanner.at, end);
  scanner.at = end + 1;
  return text;
}
