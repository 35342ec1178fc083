import { createContext, Script } from "node:vm";
import { RE2JS } from "re2js";
import { invalidConfig, messageOf } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { MASK, type Rule, type Span } from "./scan.ts";

export const PATTERN_LIMITS = { patterns: 200, characters: 1000, states: 5000 } as const;
/** What all patterns together may spend in one command: a fixed part, and more for each character searched. */
const ALLOWANCE_MS = { fixed: 3000, perCharacter: 0.001 } as const;
/** Finding every match takes at most length² × states steps. Below this many, a search needs no watchdog. */
const UNWATCHED_STEPS = 2e7;

/**
 * The `redact.patterns` as one rule. RE2 never backtracks, but a large pattern on a large text is still slow, so a
 * search that overdraws its allowance fails the command: going on without the pattern would leak what it hides.
 */
export function compilePatterns(
  patterns: readonly string[],
  describe: (index: number) => string = () => "redact.patterns",
): Rule {
  if (patterns.length > PATTERN_LIMITS.patterns) {
    throw invalidConfig(
      `${describe(PATTERN_LIMITS.patterns)} has more than ${PATTERN_LIMITS.patterns} patterns.`,
      "Join some with |.",
    );
  }
  const programs = patterns.map((pattern, index) => compile(pattern, () => describe(index)));
  let allowance: number = ALLOWANCE_MS.fixed;
  return (text) => {
    allowance += text.length * ALLOWANCE_MS.perCharacter;
    return programs.flatMap((program) => {
      const search = () => matchesOf(program, text);
      const started = performance.now();
      const spans = text.length ** 2 * program.programSize() < UNWATCHED_STEPS ? search() : within(allowance, search);
      allowance -= performance.now() - started;
      if (spans && allowance > 0) return spans;
      throw invalidConfig(
        `redact.patterns: ${JSON.stringify(program.pattern())} is too slow.`,
        "Simplify or remove it.",
      );
    });
  };
}

/** Null for a pattern that `compilePatterns` would refuse. */
export function programOf(pattern: string): RE2JS | null {
  try {
    return compile(pattern, () => "");
  } catch {
    return null;
  }
}

function compile(pattern: string, describe: () => string): RE2JS {
  let program: RE2JS | undefined;
  try {
    if (pattern.length <= PATTERN_LIMITS.characters) program = RE2JS.compile(pattern, RE2JS.MULTILINE);
  } catch (cause) {
    const hint = "Patterns use RE2 syntax, which has no look-around and no back-references.";
    throw invalidConfig(`${describe()} has an invalid pattern (${messageOf(cause)}).`, hint);
  }
  if (program && program.programSize() <= PATTERN_LIMITS.states) return program;
  throw invalidConfig(
    `${describe()} has a pattern that is too large.`,
    "Shorten it, or use + in place of a long {n,m}.",
  );
}

/** Matches between the masks. A mask reads as a letter, or each pass would give `^`, `$` and `\b` a new place to match. */
function matchesOf(program: RE2JS, text: string): Span[] {
  const pieces = text.split(MASK);
  const spans: Span[] = [];
  let offset = 0;
  for (const [index, piece] of pieces.entries()) {
    const lead = index > 0 ? "_" : "";
    const matcher = program.matcher(lead + piece + (index < pieces.length - 1 ? "_" : ""));
    for (let found = matcher.find(lead.length); found; found = matcher.find()) {
      const [start, end] = [matcher.start() - lead.length, Math.min(matcher.end() - lead.length, piece.length)];
      if (end > start) spans.push({ start: offset + start, end: offset + end });
    }
    offset += piece.length + MASK.length;
  }
  return spans;
}

let watchdog: { script: Script; context: { search?: () => Span[] } } | undefined;

/** Null if the time ran out. A script's timeout is Node's only way to stop synchronous code. */
function within(milliseconds: number, search: () => Span[]): Span[] | null {
  watchdog ??= { script: new Script("search()"), context: createContext({}) };
  watchdog.context.search = search;
  try {
    return watchdog.script.runInContext(watchdog.context, { timeout: Math.max(1, Math.ceil(milliseconds)) });
  } catch (error) {
    if (asObject(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return null;
    throw error;
  }
}
