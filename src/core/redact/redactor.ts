import { createKnownValues } from "./known-values.ts";
import { createPathMasker } from "./local-paths.ts";
import { findSecrets } from "./secrets.ts";
import { type Finding, maskSpans, mergeSpans } from "./spans.ts";

export interface RedactorOptions {
  /** Regular expressions whose matches are secrets too. */
  patterns: readonly string[];
  /** Values that are no secrets. */
  allow: readonly string[];
  /** Absolute folders under which paths become relative. */
  roots: readonly string[];
  home: string;
}

export interface Redaction {
  text: string;
  /** How many secrets were masked. Paths do not count. */
  count: number;
}

export interface Redactor {
  /** Masks secrets and remembers them, makes paths under the roots relative, and masks home folders. */
  redact(text: string): Redaction;
  /** Masks bare repeats of the secrets that `redact` has seen. */
  maskKnown(text: string): Redaction;
  /** Whether a source file or a patch holds a secret. */
  holdsSecret(text: string): boolean;
}

/** A mask changes what stands beside the next value, so text is redacted until it holds still. Two passes usually do. */
const MOST_PASSES = 8;

export async function createRedactor({ patterns, allow, roots, home }: RedactorOptions): Promise<Redactor> {
  const findCustom = patterns.length > 0 ? (await import("./custom-patterns.ts")).compilePatterns(patterns) : () => [];
  const maskPaths = createPathMasker(roots, home);
  const known = createKnownValues();

  const find = (text: string): Finding[] => {
    const findings = [...findSecrets(text), ...findCustom(text)];
    // Two rules may draw the ends of one allowed value differently.
    return findings.filter(({ start, end }) => !allow.some((value) => covers(value, text, start, end)));
  };

  return {
    redact(original) {
      let text = original;
      let count = 0;
      for (let pass = 0; pass < MOST_PASSES; pass++) {
        const findings = find(text);
        for (const { start, end } of findings) known.add(text.slice(start, end));
        const spans = mergeSpans(findings);
        const next = maskPaths(maskSpans(text, spans));
        if (next === text) break;
        text = next;
        count += spans.length;
      }
      return { text, count };
    },
    maskKnown(text) {
      const spans = mergeSpans(known.find(text));
      return { text: maskSpans(text, spans), count: spans.length };
    },
    holdsSecret: (text) => find(text).some(({ doubtful }) => !doubtful),
  };
}

/** Whether `value` stands in the text around the whole span. */
function covers(value: string, text: string, start: number, end: number): boolean {
  return (
    value.length >= end - start && text.slice(Math.max(0, end - value.length), start + value.length).includes(value)
  );
}
