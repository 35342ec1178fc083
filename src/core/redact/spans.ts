export const MASK = "[REDACTED]";

/** A stretch of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Finding extends Span {
  /** Worth masking in a conversation, but too common in source code to keep a file from travelling. */
  doubtful?: boolean;
}

/** Finds one kind of secret, in time that is linear in the text. */
export type Rule = (text: string) => Finding[];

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
export function outsideMasks(text: string, rule: Rule): Finding[] {
  let offset = 0;
  return text.split(MASK).flatMap((piece) => {
    const from = offset;
    offset += piece.length + MASK.length;
    return rule(piece).map((found) => ({ ...found, start: from + found.start, end: from + found.end }));
  });
}
