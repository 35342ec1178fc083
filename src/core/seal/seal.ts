import { memoize } from "../../base/memoize.ts";
import type { Handoff, SealedHandoff } from "../bundle/handoff.ts";
import { contentId, statementDigest } from "../bundle/ids.ts";
import type { Bundle, Statement } from "../bundle/schema.ts";
import { covers, fieldsFor, OMITTABLE_SECTIONS, RESOLVABLE_SECTIONS, type Section } from "../bundle/sections.ts";
import { isEarlier } from "../bundle/turns.ts";
import { toYaml } from "../bundle/yaml.ts";
import type { Redactor } from "../redact/redactor.ts";
import { findConstraints } from "./constraints.ts";
import { contentsOf, type Draft, mapSlots } from "./draft.ts";
import { countMasks, type Fitted, fitter } from "./fit.ts";
import { fitWithRevisions } from "./lifted-rules.ts";
import { mapStrings } from "./strings.ts";
import { withhold } from "./withhold.ts";

export interface SealOptions {
  redactor: Redactor;
  maxBytes: number;
  omit: readonly Section[];
}

type Masker = (text: string) => string;

/** The one gate between a session and anything that is stored or shown: it redacts, then fits the budget. */
export function seal(draft: Draft, options: SealOptions): SealedHandoff {
  const { redactor, omit } = options;
  const redact = memoize((text: string) => redactor.redact(text.toWellFormed()).text);
  const complete = withConstraints(withRedactedWords(withoutResolved(draft, redact), redact), omit);
  const whole = withhold(complete, omit);
  const withheld = mapSlots((slot) => (covers(omit, slot) ? contentsOf(complete)[slot] : []));
  const fit = fitter(whole, withheld, { ...options, redact });
  const fitted = omit.includes("constraints")
    ? fit(whole)
    : fitWithRevisions(whole, { fit, wordsIn, mask: (text) => redactor.maskKnown(text).text });
  return finish(fitted.withWork());
}

function wordsIn({ words }: Fitted): string {
  return words.map(({ text, in_reply_to = "" }) => `${in_reply_to}\n${text}`).join("\n");
}

/**
 * A stored bundle under stricter rules, as the next handoff of its task. It needs no session and cuts nothing, and the
 * same bundle and rules give the same id.
 */
export function reseal(bundle: Bundle, { redactor, omit }: Omit<SealOptions, "maxBytes">): SealedHandoff {
  const { id, ...draft } = bundle;
  const content = redactAll(withhold(draft, omit), redactor);
  const withheld = OMITTABLE_SECTIONS.filter((name) => [...omit, ...bundle.completeness.withheld].includes(name));
  return finish({
    ...content,
    // Later than the original, and earlier than whatever followed that.
    created_at: new Date(Date.parse(bundle.created_at) + 1).toISOString(),
    task: { ...bundle.task, parent: id },
    completeness: { ...content.completeness, redactions: countMasks(content), withheld },
  });
}

/** Every string masked, also where it repeats a secret that only another string gives away. */
export function redactAll<Value>(value: Value, redactor: Redactor): Value {
  const redacted = mapStrings(value, (text) => redactor.redact(text).text);
  return mapStrings(redacted, (text) => redactor.maskKnown(text).text);
}

/** Sentences are quoted from redacted text, so that no secret is parted from the words that mark it as one. */
function withRedactedWords(draft: Draft, redact: Masker): Draft {
  const { objective, instructions, constraints } = draft;
  return { ...draft, ...mapStrings({ objective, instructions, constraints }, redact) };
}

/** The rules of earlier words are inherited, or counted as lost. A rule that is said again stands where it last was. */
function withConstraints(draft: Draft, omit: readonly Section[]): Draft {
  const found = [
    ...(draft.objective && !omit.includes("objective") ? [draft.objective] : []),
    ...(omit.includes("instructions") ? [] : draft.instructions),
  ]
    .filter((statement) => !isEarlier(statement, draft))
    .flatMap(findConstraints);
  const said = [...draft.constraints.filter(({ by }) => by !== "host"), ...found].filter(
    (statement) => !isResolved(draft, statement),
  );
  const latest = new Map(said.map((statement) => [statement.text, statement]));
  const supplied = draft.constraints.filter(({ by, text }) => by === "host" && !latest.has(text));
  return {
    ...draft,
    constraints: [...said.filter((statement) => latest.get(statement.text) === statement), ...supplied],
  };
}

function withoutResolved(draft: Draft, redact: Masker): Draft {
  if (!draft.task.resolved) return draft;
  const isOpen = (statement: Statement): boolean => !isResolved(draft, { ...statement, text: redact(statement.text) });
  return { ...draft, ...fieldsFor(RESOLVABLE_SECTIONS, (section) => draft[section].filter(isOpen)) };
}

/** What is said again after `--resolve` binds again. */
function isResolved({ task }: Draft, { text, by, at = "" }: Statement): boolean {
  return by !== "host" && (task.resolved ?? []).some((mark) => mark.digest === statementDigest(text) && at <= mark.at);
}

function finish(content: Draft): SealedHandoff {
  const { format, ...rest } = content;
  const document = { format, id: contentId(content), ...rest };
  const handoff: Handoff = { bundle: document, document, text: toYaml(document) };
  return handoff as SealedHandoff;
}
