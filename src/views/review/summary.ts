import { agentLabel } from "../../agents/index.ts";
import { plural, shortId } from "../../base/text.ts";
import { clockTime } from "../../base/time.ts";
import { checkOf } from "../../core/checks/validity.ts";
import { originsOf } from "../../core/history/authorship.ts";
import { code, namePaths } from "../markdown.ts";
import { describeFailing, describeGaps, describeStop } from "../phrases.ts";
import { describeNoChecks, latestChecks, shortObject, standingUnderReview, type Tone, targetName } from "./checks.ts";
import type { ChainLink, Review } from "./model.ts";
import { prose } from "./prose.ts";
import { signatureFaults } from "./signatures.ts";
import { accountOf, changedFiles, type Task, type Work, withholdsPaths } from "./tasks.ts";

/* The sentences that the Markdown and the page share. Each is one line of Markdown. */

/** How many commits and files are named. Those without a session stand nowhere else as such. */
export const NAMED = { traced: 6, unaccounted: 30 };

/** Where the evidence stands, in one sentence. */
export function overallVerdict(review: Review): { tone: Tone; text: string } {
  const name = targetName(review.target);
  const unmet = review.required.filter(({ state }) => state !== "met").length;
  const standing = standingUnderReview(review);
  const checks = new Set(standing.latest.map(checkOf)).size;
  const passes = latestChecks(review).filter(({ tone }) => tone === "good");
  const passed = new Set(passes.map(({ run }) => checkOf(run))).size;
  const current = standing.proven.length;
  const faults = [
    ...signatureFaults(review),
    ...(unmet > 0 ? [`${plural(unmet, "required check has", "required checks have")} not passed on ${name}.`] : []),
    ...describeFailing(standing),
  ];
  if (faults.length > 0) return { tone: "bad", text: faults.join(" ") };
  if (review.unread > 0) return { tone: "doubt", text: "Not every session was read, so a check may be failing." };
  if (review.isPartial)
    return { tone: "doubt", text: "Some handoffs could not be fetched, so a check may be failing." };
  if (checks === 0) return { tone: "plain", text: describeNoChecks(review) };
  if (current === checks) return { tone: "good", text: `${plural(current, "check")} passed on ${name}.` };
  if (current < passed) {
    const theirs = `${plural(passed - current, "pass", "passes")} on ${name} came from another clone`;
    return { tone: "doubt", text: `${theirs}; the exporter's own runs show ${current} of ${checks}.` };
  }
  if (current > 0) return { tone: "doubt", text: `${current} of ${checks} checks passed on ${name}.` };
  const { lastPass } = standing;
  if (!lastPass) return { tone: "plain", text: `No check is known to have passed on ${name}.` };
  if (lastPass.validity === "current")
    return { tone: "doubt", text: `A check passed on ${name}, but the result of its last run is unknown.` };
  return lastPass.validity === "stale"
    ? { tone: "doubt", text: `The last pass is stale: no check is known to have passed on ${name}.` }
    : { tone: "plain", text: `The last pass is unverified: nothing ties it to ${name}.` };
}

/** Who worked on a task, and how it ended. */
export function describeOrigin({ sessions, tips }: Task): string {
  const tip = tips.at(-1) ?? sessions.at(-1);
  if (!tip) return "";
  const { id, created_at, author, task } = tip;
  const by = author ? ` by ${prose(author, 60)}` : "";
  const count = sessions.filter(({ source }) => source).length;
  const after = count > 1 ? `, after ${count} sessions` : "";
  const done = task.state === "done" ? " The task is marked done." : "";
  return `Handoff ${code(shortId(id))}, exported ${clockTime(created_at)}${by}${after}. ${describeStop(tip)}${done}`;
}

/** The commits and files that came of something: in one line, unless there are several commits. */
export function describeWork({ commits, paths }: Work, most = NAMED.traced): string[] {
  const named = commits
    .slice(0, most)
    .map(({ id, subject }) => `${shortObject(id)}${subject.trim() && ` (${prose(subject, 100)})`}`);
  const files = paths.length > 0 ? [`Changed ${namePaths(paths, 0, most)}`] : [];
  if (commits.length === 1 && paths.length > 0) return [`${files[0]}; commit ${named[0]}`];
  const rest = commits.length - named.length;
  return [
    ...files,
    ...named.map((name) => `Commit ${name}`),
    ...(rest > 0 ? [`And ${plural(rest, "more commit")}`] : []),
  ];
}

/** Why a change may have no session. */
export function explainUnaccounted({ sessions }: Review): string {
  const known = new Set(sessions.map(({ bundle }) => bundle.id));
  const isPartial = sessions.some(
    ({ bundle }) => bundle.completeness.omitted.files || originsOf(bundle).some((id) => !known.has(id)),
  );
  const gap = isPartial ? " The handoffs at hand do not list every edit." : "";
  return `These may have been made by hand, by a command, or in a session whose handoff is not here.${gap}`;
}

export function describeTarget(review: Review): string {
  const { commit, uncommitted } = review.target;
  const git = review.bundle.workspace.git;
  if (!git && !commit) return "The work was not in a git repository.";
  const head = commit ? `commit ${shortObject(commit)}` : "no commit yet";
  const extra = uncommitted > 0 ? ` and ${plural(uncommitted, "uncommitted file")}, as handed off` : "";
  const branch = git?.branch ? `, from branch ${code(git.branch, 80)}` : "";
  const { tasks } = accountOf(review);
  return `Under review: ${head}${extra}${branch}.${tasks.length > 1 ? ` It holds ${tasks.length} tasks.` : ""}`;
}

export function describeDiff(review: Review): string {
  const { diff } = review;
  if (!diff && withholdsPaths(review.sessions)) return "The names of the files are withheld.";
  if (!diff) {
    const listed = changedFiles(review).length > 0;
    return `There is no diffstat, because git does not have both ends of it here.${listed ? " The handoff names these files:" : ""}`;
  }
  const base = diff.base ? `the base, ${shortObject(diff.base)}` : "the empty tree";
  if (diff.files.length === 0) return `No file differs from ${base}.`;
  const counted = diff.files.flatMap(({ lines }) => lines ?? []);
  const sum = (side: "added" | "removed") => counted.reduce((total, lines) => total + lines[side], 0);
  const lines = counted.length > 0 ? `, +${sum("added")} −${sum("removed")}` : "";
  const isPartial = diff.files.some((file) => file.uncommitted && !file.lines);
  const gap = isPartial ? " Uncommitted lines that are not at hand are not counted." : "";
  return `${plural(diff.files.length, "file")} changed against ${base}${lines}.${gap}`;
}

export function describeLink({ id, created_at, provider, head, state }: ChainLink, { bundle }: Review): string {
  const facts = [
    provider ? agentLabel(provider) : "no session",
    clockTime(created_at),
    head && `at ${shortObject(head)}`,
    state === "done" && "marked done",
  ];
  return `${code(shortId(id))} ${facts.filter(Boolean).join(", ")}${id === bundle.id ? " (this one)" : ""}`;
}

export function describeChainGap({ chain, bundle }: Review): string | null {
  const { parent } = bundle.task;
  if (!parent || chain.some(({ id }) => id === parent)) return null;
  return `This handoff continues ${code(shortId(parent))}, which is not available here.`;
}

export function gapsOf(review: Review): string[] {
  const { tasks } = accountOf(review);
  const gaps = tasks.flatMap(({ tips }, index) =>
    tips
      .flatMap(({ completeness, ...tip }) => [
        ...describeGaps({ ...tip, completeness: { ...completeness, notes: [] } }),
        ...completeness.notes.slice(0, 5).map((note) => `Noted at export: ${prose(note)}`),
      ])
      .map((gap) => (tasks.length > 1 ? `Task ${index + 1}: ${gap}` : gap)),
  );
  return [...new Set(gaps)];
}
