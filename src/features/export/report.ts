import { plural, shortId } from "../../base/text.ts";
import { titleOf } from "../../core/bundle/handoff.ts";
import type { Bundle, Changes } from "../../core/bundle/schema.ts";
import { covers } from "../../core/bundle/sections.ts";
import { describeFlattening, remediesFor } from "../../views/left-out.ts";
import { describeStop } from "../../views/phrases.ts";

/** Any long session loses commands and messages; a loss of these is worth telling. */
const MISSED_SECTIONS = ["constraints", "instructions", "decisions", "files"];

const LEADS = { stored: "Stored handoff", unchanged: "Nothing changed since handoff", written: "Wrote handoff" };

/** What an export holds, for the person who made it. */
export function describeExport(bundle: Bundle, outcome: keyof typeof LEADS): string {
  const { objective, instructions, files, tests, completeness, workspace } = bundle;
  const said = [objective, ...instructions].filter((statement) => statement?.by === "user").length;
  const counts = [plural(said, "prompt"), plural(files.length, "edited file"), plural(tests.length, "test run")];
  if (completeness.redactions > 0) counts.push(`${plural(completeness.redactions, "secret")} masked`);
  if (completeness.unreadable_records > 0)
    counts.push(`${plural(completeness.unreadable_records, "unreadable record")} skipped`);
  const dropped = MISSED_SECTIONS.filter(
    (section) => completeness.omitted[section] && !covers(completeness.withheld, section),
  );
  const lines = [
    `${describeStop(bundle)} ${counts.join(", ")}.`,
    // The stored wording cannot change, because the views of earlier releases match it.
    ...bundle.warnings.map(({ text }) => text.replace(/^The host's summary/, "The supplied summary")),
    ...(dropped.length > 0 ? [`Some ${dropped.join(", ")} did not fit; a larger --max-bytes keeps them.`] : []),
    ...(workspace.changes ? describeCarried(workspace.changes) : []),
    ...(bundle.task.state === "done" ? ["The task is marked done."] : []),
  ];
  return [`${LEADS[outcome]} ${shortId(bundle.id)}: ${titleOf(bundle)}`, ...lines.map((line) => `  ${line}`)].join(
    "\n",
  );
}

function describeCarried(changes: Changes): string[] {
  const count = changes.commits?.count ?? 0;
  return [
    `It carries ${count > 0 ? `${plural(count, "unpushed commit")} and ` : ""}a patch of ${plural(changes.bytes, "byte")}.`,
    ...changes.left_out.map(({ path, reason }) => `Left out of the patch (${reason}): ${path}`),
    ...describeFlattening(changes),
    ...remediesFor(changes),
  ];
}
