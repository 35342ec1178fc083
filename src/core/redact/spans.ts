export const MASK = "[REDACTED]";

/** A stretch of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Finds one kind of secret. */
export type Rule = (text: string) => Span[];

/** In order, with those that overlap or touch joined. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export function maskSpans(text: string, merged: readonly Span[]): string {
  let masked = "";
  let position = 0;
  for (const { start, end } of merged) {
    masked += text.slice(position, start) + MASK;
    position = end;
  }
  return masked + text.slice(position);
}

/** Runs a rule only on what lies between earlier masks, so that no mask is masked again. */
export function outsideMasks(text: string, rule: Rule): Span[] {
  let offset = 0;
  return text.split(MASK).flatMap((piece) => {
    const from = offset;
    offset += piece.length + MASK.length;
    return rule(piece).map(({ start, end }) => ({ start: from + start, end: from + end }));
  });
}

/** The spans of a global pattern whose last group, or else whole match, ends the match and is the secret. */
export function spansOf(text: string, pattern: RegExp, accept: (value: string) => boolean): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const value = match.findLast((group) => group !== undefined) ?? "";
    const end = match.index + match[0].length;
    if (accept(value)) spans.push({ start: end - value.length, end });
  }
  return spans;
}
