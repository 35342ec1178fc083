import { agentLabel } from "../../agents/index.ts";
import { oneLine, plural, shortHash, shortId } from "../../base/text.ts";
import { titleOf } from "../../core/bundle/handoff.ts";
import type { Bundle, TestRun } from "../../core/bundle/schema.ts";
import type { HeadComparison, Status } from "../../core/bundle/status.ts";
import { standingOfRuns } from "../../core/checks/standing.ts";
import type { CheckedRun } from "../../core/checks/validity.ts";
import { commandHint } from "../../views/command-hint.ts";
import { describeFailing } from "../../views/phrases.ts";
import { describeSignature } from "../../views/signature.ts";

const LISTED_PATHS = 20;

const GAPS = {
  "head-missing": "More may differ: this clone lacks the handoff's commit. `git fetch` may bring it.",
  "list-cut": "More may differ: the handoff does not list all of its uncommitted files.",
};

export function renderStatus(status: Status, bundle: Bundle, file?: string): string {
  const signed = describeSignature(status.signature, bundle.author);
  const sections = [
    [
      `Handoff ${shortId(status.id)}: ${titleOf(bundle)}`,
      ...(signed ? [signed] : []),
      describeState(status),
      ...describeHead(status.head, bundle),
    ],
    pathLines(status),
    testLines(status, bundle),
    [...describeWriters(status), ...describeSuccessors(status), ...carriedHint(status, bundle, file)],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function describeState({ state, reason, only_untracked }: Status): string {
  if (state === "unavailable") return `unavailable: ${oneLine(reason ?? "", 500)}`;
  if (state === "fresh") return "fresh: the working tree is the one that was handed off.";
  return `stale: the working tree differs from the handoff's${only_untracked ? ", but only in untracked files" : ""}.`;
}

/** Nothing if HEAD is where the handoff left it. */
function describeHead(head: HeadComparison | null, { trigger }: Bundle): string[] {
  if (!head) return [];
  const { relation, ahead, behind, here, handoff } = head;
  const theirs = `the handoff's ${handoff.commit ? `commit ${shortHash(handoff.commit)}` : "empty history"}`;
  const sentence = {
    same: null,
    ahead: `HEAD is ${plural(ahead, "commit")} ahead of ${theirs}.`,
    behind: `HEAD is ${plural(behind, "commit")} behind ${theirs}.`,
    diverged: `HEAD has diverged from ${theirs}: ${ahead} ahead, ${behind} behind.`,
    missing: `HEAD differs: ${theirs} is missing here.`,
  }[relation];
  const place = (branch: string | null) => (branch === null ? "a detached HEAD" : `branch ${oneLine(branch, 100)}`);
  const elsewhere = trigger !== "backfill" && here.branch !== handoff.branch;
  return [
    ...(sentence ? [sentence] : []),
    ...(elsewhere ? [`You are on ${place(here.branch)}; the handoff was made on ${place(handoff.branch)}.`] : []),
  ];
}

function describeWriters({ writers }: Status): string[] {
  return writers.map(
    ({ provider, session_id, evidence }) =>
      `${agentLabel(provider)} is still working here (session ${oneLine(session_id, 100)}): ${oneLine(evidence, 200)}.`,
  );
}

function describeSuccessors({ superseded_by }: Status): string[] {
  return superseded_by.map((id) => `Superseded by ${shortId(id)}: see \`git handoff status ${shortId(id)}\`.`);
}

function pathLines({ changed_paths, possibly_changed_paths, paths_incomplete }: Status): string[] {
  const list = (heading: string, paths: string[]) => {
    const shown = paths.slice(0, LISTED_PATHS).map((path) => `  ${oneLine(path, 200)}`);
    const more = paths.length > shown.length ? [`  and ${paths.length - shown.length} more (see --json)`] : [];
    return paths.length > 0 ? [heading, ...shown, ...more] : [];
  };
  return [
    ...list("Paths that differ:", changed_paths),
    ...list("Paths that may differ:", possibly_changed_paths),
    ...(paths_incomplete ? [GAPS[paths_incomplete]] : []),
  ];
}

function testLines(
  { tests, failures = [], unlisted_failures = 0, later_runs }: Status,
  { completeness }: Bundle,
): string[] {
  const none = completeness.omitted.tests
    ? "The handoff leaves its test runs out."
    : "The handoff records no test run.";
  const recorded = standingOfRuns(tests).latest.map(
    (run) => `  ${validityColumn(run)}  ${describeRun(run)}${whyNot(run)}`,
  );
  const later = [
    ...failures.filter((run) => run.validity !== "current" && !tests.includes(run)),
    ...later_runs.map((run) => ({ ...run, validity: "current" })),
  ].map((run) => `  ${validityColumn(run)}  ${describeRun(run)}`);
  return [
    ...(recorded.length > 0 ? ["Tests (the latest run of each):", ...recorded] : [none]),
    ...(later.length > 0 ? ["Run here since the handoff:", ...later] : []),
    ...describeFailing({ failures, unlisted: unlisted_failures }),
  ];
}

function describeRun({
  command,
  cwd,
  outcome,
  author,
}: Pick<TestRun, "command" | "cwd" | "outcome" | "author">): string {
  const whose = author ? ` (run by ${oneLine(author, 60)} in another clone)` : "";
  return `${oneLine(outcome, 10).padEnd(7)}  ${oneLine(command, 100)}${cwd === "." ? "" : ` (in ${oneLine(cwd, 60)})`}${whose}`;
}

/** A run without a result has the worktree's fingerprint, even if it ran on a stash or elsewhere. */
function validityColumn({ outcome, validity }: Pick<TestRun, "outcome"> & { validity: string }): string {
  return (outcome === "unknown" && validity === "current" ? "unverified" : validity).padEnd(10);
}

function whyNot({ outcome, summary, validity, tree_moved, edited_after, more_edited = 0 }: CheckedRun): string {
  if (outcome === "unknown" && summary) return `  (${oneLine(summary.split("\n", 1)[0] ?? "", 80)})`;
  if (validity === "current") return "";
  if (tree_moved) return "  (files changed while it ran)";
  const [first, ...others] = edited_after;
  if (first === undefined) return validity === "stale" ? "  (the tree has changed)" : "  (not tied to a tree)";
  const more = others.length + more_edited;
  return `  (${oneLine(first, 80)}${more > 0 ? ` and ${more} more` : ""} changed afterwards)`;
}

function carriedHint({ state }: Status, bundle: Bundle, file: string | undefined): string[] {
  if (state !== "stale" || !bundle.workspace.changes) return [];
  return [
    `It carries its work. If that is not here yet, ${commandHint("resume", bundle, { file }, "--apply")} restores it.`,
  ];
}
