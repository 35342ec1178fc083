import { createPathMasker } from "./local-paths.ts";
import { findSecrets } from "./secrets.ts";
import { maskSpans, mergeSpans, outsideMasks, type Span } from "./spans.ts";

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

export async function createRedactor({ patterns, allow, roots, home }: RedactorOptions): Promise<Redactor> {
  const findCustom = patterns.length > 0 ? (await import("./custom-patterns.ts")).compilePatterns(patterns) : () => [];
  const maskPaths = createPathMasker(roots, home);
  const known = new Set<string>();
  const find = (text: string) =>
    mergeSpans([...findSecrets(text), ...findCustom(text)]).filter(
      ({ start, end }) => !allow.includes(text.slice(start, end)),
    );
  const findKnown = (text: string) =>
    [...known].flatMap((value) => {
      const spans: Span[] = [];
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
        spans.push({ start, end: start + value.length });
      }
      return spans;
    });
  return {
    redact(text) {
      const spans = find(text);
      for (const { start, end } of spans) if (end - start >= 8) known.add(text.slice(start, end));
      return { text: maskPaths(maskSpans(text, spans)), count: spans.length };
    },
    maskKnown(text) {
      const spans = mergeSpans(outsideMasks(text, findKnown));
      return { text: maskSpans(text, spans), count: spans.length };
    },
    holdsSecret: (text) => find(text).length > 0,
  };
}
