import { invalidConfig } from "../base/errors.ts";
import { inertJson } from "../base/text.ts";
import { compilePatterns, PATTERN_LIMITS, programOf } from "../core/redact/custom-patterns.ts";
import { mendTypos } from "./pattern-typos.ts";

interface Checked {
  patterns: string[];
  notices: string[];
}

/** No pattern for a secret matches in all of these. */
const ORDINARY_TEXTS = ["fix the build", "run all tests", "add one more case"];
const VARIABLE = /^\$(?:\{\w+\}|[A-Z][A-Z\d_]*)$/;

/**
 * The `redact.patterns` to apply. One with a typo is applied both as written and as meant: a notice alone would go
 * unseen in a hook, and leak. `isList` is false where a file has one text in place of the list.
 */
export function checkPatterns(written: string[], isList: boolean, describe: (index: number) => string): Checked {
  const checked: Checked = { patterns: [...written], notices: [] };
  for (const [index, pattern] of written.slice(0, PATTERN_LIMITS.patterns).entries()) {
    if (pattern.length > PATTERN_LIMITS.characters) continue;
    const subject = () => `${describe(index)}: ${inertJson(pattern)}`;
    if (VARIABLE.test(pattern)) {
      throw invalidConfig(
        `${subject()} matches nothing, because variables are not expanded.`,
        "Write the text itself, and \\$ for a dollar sign.",
      );
    }
    const { meant, problems } = mendTypos(pattern, isList);
    const isMended = problems.length > 0 && meant !== "" && programOf(meant) !== null && !matchesEverything(meant);
    const problem = () => `${subject()} ${problems.join(", and ")}.`;
    const fix = `Write it in single quotes: '${meant}'`;
    if (programOf(pattern) === null) {
      if (isMended) throw invalidConfig(problem(), fix);
    } else if (isMended) {
      checked.patterns.push(meant);
      checked.notices.push(`${problem()} It is also applied as you seem to mean it. ${fix}`);
    } else if (matchesEverything(pattern)) {
      checked.notices.push(
        `${subject()} matches nearly any text, and will ruin a handoff. Narrow it; [ ] stands for any one of the characters in it.`,
      );
    } else if (problems.length > 0) {
      // What it should hide is not known, so going on would leak that.
      throw invalidConfig(
        problem(),
        "Write one regular expression in RE2 syntax for each item of the list, in single quotes.",
      );
    } else if (programOf(pattern)?.matches("")) {
      checked.notices.push(
        `${subject()} also matches the empty text. Use + in place of *, or remove a ? or a stray |.`,
      );
    }
  }
  compilePatterns(checked.patterns, (index) => describe(Math.min(index, written.length - 1)));
  return checked;
}

function matchesEverything(pattern: string): boolean {
  const find = compilePatterns([pattern]);
  return ORDINARY_TEXTS.every((text) => find(text).length > 0);
}
