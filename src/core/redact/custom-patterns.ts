import { RE2JS } from "re2js";
import { HandoffError, messageOf } from "../errors.ts";
import { outsideMasks, type Rule, type Span } from "./spans.ts";

/** A repository's patterns run on RE2, which never backtracks. */
export function compilePatterns(patterns: readonly string[]): Rule {
  const programs = patterns.map(compile);
  return (text) => outsideMasks(text, (piece) => programs.flatMap((program) => matchesOf(program, piece)));
}

function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (cause) {
    throw new HandoffError("invalid-config", `redact.patterns: ${messageOf(cause)}.`, {
      hint: "Patterns use RE2 syntax, which has no look-ahead and no back-references.",
      cause,
    });
  }
}

function matchesOf(program: RE2JS, text: string): Span[] {
  const spans: Span[] = [];
  const matcher = program.matcher(text);
  while (matcher.find())
    if (matcher.end() > matcher.start()) spans.push({ start: matcher.start(), end: matcher.end() });
  return spans;
}
