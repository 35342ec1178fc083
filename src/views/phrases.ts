import { agentLabel } from "../agents/index.ts";
import { plural, shortId } from "../base/text.ts";
import { clockTime } from "../base/time.ts";
import { UNAVAILABLE } from "../core/bundle/citations.ts";
import type { Bundle, TestRun } from "../core/bundle/schema.ts";
import { covers, STATEMENT_SECTIONS } from "../core/bundle/sections.ts";
import { failingCount, type Standing, UNLISTED_FAILURES } from "../core/checks/standing.ts";
import { code, plainOrCode } from "./markdown.ts";

/* The wording that more than one view uses. */

const STOPS = new Map([
  ["completed", "finished its turn"],
  ["usage_limit", "stopped at its usage limit"],
  ["rate_limit", "stopped at a rate limit"],
  ["context_limit", "ran out of context"],
  ["error", "stopped on an error"],
  ["interrupted", "was interrupted by the user"],
]);

const SECTION_NAME = /^[a-z_]{1,24}$/;

/** One sentence on who worked, and why they stopped. */
export function describeStop({ source, created_at }: Bundle): string {
  if (!source) return "Written without an agent's session.";
  const { reason, resets_at } = source.stop;
  const stop = STOPS.get(reason) ?? "was in the middle of a turn, or its records do not say why it stopped";
  const resets = resets_at ? ` (resets ${clockTime(resets_at, created_at)})` : "";
  return `${agentLabel(source.provider)} ${stop}${resets}.`;
}

/** Where something that was inherited first stood. */
export function originName(id: string): string {
  return id === UNAVAILABLE ? "an earlier session" : `handoff ${shortId(id)}`;
}

/** What a bundle itself lacks, as short phrases of Markdown. */
export function describeGaps(bundle: Bundle): string[] {
  const { redactions, unreadable_records, compactions, omitted, withheld, notes } = bundle.completeness;
  const statements = [
    bundle.objective,
    bundle.last_message,
    ...STATEMENT_SECTIONS.flatMap((section) => (section === "conversation" ? [] : bundle[section])),
  ];
  const shortened = statements.filter((statement) => statement?.cut).length;
  const dropped = Object.entries(omitted).filter(
    ([section, count]) =>
      count > 0 && SECTION_NAME.test(section) && !covers(withheld, section) && section !== UNLISTED_FAILURES,
  );
  const named = withheld.filter((section) => SECTION_NAME.test(section));
  return [
    redactions > 0 && `${plural(redactions, "secret")} masked.`,
    named.length > 0 && `Withheld by the exporter: ${named.slice(0, 20).join(", ")}.`,
    dropped.length > 0 &&
      `Dropped for space: ${dropped
        .slice(0, 20)
        .map(([section, count]) => `${section} (${count})`)
        .join(", ")}.`,
    shortened > 0 && `${plural(shortened, "long text")} shortened, at […].`,
    unreadable_records > 0 && `${plural(unreadable_records, "record")} of the session could not be read.`,
    compactions > 0 &&
      `The agent's context was compacted ${compactions === 1 ? "once" : `${compactions} times`}, so it may have lost sight of earlier requests.`,
    ...notes.slice(0, 5).map((note) => `Noted at export: ${plainOrCode(note, 300)}`),
  ].filter((phrase) => phrase !== false);
}

/** The sentence that no cut removes, if any check is failing. */
export function describeFailing(standing: Pick<Standing, "failures" | "unlisted">): string[] {
  const count = failingCount(standing);
  if (count === 0) return [];
  const unnamed = standing.unlisted > 0 ? ` The handoff had no room to name ${standing.unlisted} of them.` : "";
  return [`${plural(count, "check")} failed, and ${count === 1 ? "has" : "have"} not passed here since.${unnamed}`];
}

/** `by` may be a stranger's text, so only the known values are shown. */
export function speakerName(by: string | undefined): string {
  if (by === "user" || by === "agent") return `the ${by}`;
  return by === "host" ? "the exporter" : "someone unknown";
}

/** Whose an entry from another clone is. The name is only what that clone gave, and may be the reader's own. */
export function authorName(author: string): string {
  return `${code(author, 60)} in another clone`;
}

/** A long command line gives way to the check in it. The folder is named unless the line does that itself. */
export function commandOf({ command, check, cwd, author }: TestRun, most = 160): string {
  const shown = command.length > 120 && check ? check : command;
  const folder = cwd === "." || /\bcd /.test(shown) ? "" : ` in ${code(cwd, 80)}`;
  return code(shown, most) + folder + (author ? ` (run by ${authorName(author)})` : "");
}

/** It names git's config, because a pattern in .handoffrc would be committed. */
export const MASK_HINT =
  "To keep a text out of new handoffs, run `git config --add handoff.redact.patterns '\\QTEXT\\E'`.";
