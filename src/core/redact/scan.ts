import type { Finding } from "./spans.ts";

/** The match of a sticky pattern exactly at `index`. */
export function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** Judges each match of a global pattern, and goes on after what was found, so that no secret is read twice. */
export function scan(
  text: string,
  pattern: RegExp,
  judge: (match: RegExpExecArray) => Finding | Finding[] | undefined,
): Finding[] {
  const findings: Finding[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const verdict = judge(match);
    for (const finding of Array.isArray(verdict) ? verdict : verdict ? [verdict] : []) {
      findings.push(finding);
      pattern.lastIndex = Math.max(pattern.lastIndex, finding.end);
    }
  }
  return findings;
}

/** Up to `length` characters before `index`. Rules look back no further, which keeps them linear. */
export function before(text: string, index: number, length: number): string {
  return text.slice(Math.max(0, index - length), index);
}

/** Whether a word may start here although a letter precedes it: after `\n` in JSON, `%20` or a colour code. */
export function followsEscape(text: string, index: number): boolean {
  return /(?:\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}|\[[\d;]{0,9}m)$/i.test(before(text, index, 12));
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
