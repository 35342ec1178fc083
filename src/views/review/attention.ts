import { plural } from "../../base/text.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { warningsOf } from "../../core/checks/unsupported-claims.ts";
import { authorName, commandOf, speakerName } from "../phrases.ts";
import {
  describeRequired,
  movedSinceHandoff,
  nameFewPaths,
  shortObject,
  standingUnderReview,
  type Tone,
} from "./checks.ts";
import type { Review } from "./model.ts";
import { prose } from "./prose.ts";
import { pathsNamedIn } from "./rules.ts";
import { signaturePoints } from "./signatures.ts";
import { constraintsOf } from "./statements.ts";
import { accountOf, changedFiles } from "./tasks.ts";

/** Something to look at before anything else, in one line of Markdown. */
export interface Point {
  tone: Tone | "look";
  text: string;
}

const WARNINGS = new Map([
  ["unanswered-request", "The user's last request got no answer."],
  ["unfinished-command", "The last command has no result: the agent was killed, or was still running it."],
  ["inconsistent-capture", "The tree or the session changed while this handoff was made."],
]);
/** Of each kind, so that no kind pushes another off the first screen. */
const MOST_POINTS = 4;

/** The first screen, most urgent first. */
export function pointsOf(review: Review): Point[] {
  const unmet = review.required.filter(({ state }) => state !== "met");
  const signed = signaturePoints(review);
  return [
    ...signed.filter(({ tone }) => tone === "bad"),
    ...few("bad", failuresOf(review), "failing check"),
    ...few(
      "bad",
      unmet.map((check) => `Required: ${describeRequired(check)}`),
      "required check",
    ),
    ...few("look", namedPathsOf(review), "rule"),
    ...few("doubt", warningsOfTasks(review), "warning"),
    ...few("doubt", limitsOf(review), "limit"),
    ...signed.filter(({ tone }) => tone !== "bad"),
  ];
}

function few(tone: Point["tone"], lines: string[], noun: string): Point[] {
  const rest = lines.length - MOST_POINTS;
  const shown =
    rest > 1 ? [...lines.slice(0, MOST_POINTS), `And ${plural(rest, `more ${noun}`)} of this kind.`] : lines;
  return shown.map((text) => ({ tone, text }));
}

function failuresOf(review: Review): string[] {
  return standingUnderReview(review)
    .failures.toReversed()
    .map((run) => {
      const counts = prose(run.summary.split("\n", 1)[0] ?? "", 80);
      const when = run.validity === "stale" ? " on an earlier tree" : "";
      return `${commandOf({ ...run, command: run.check ?? run.command })} failed${when}${counts && ` (${counts})`}.`;
    });
}

function namedPathsOf(review: Review): string[] {
  const paths = changedFiles(review).flatMap(({ path, from }) => (from === null ? [path] : [from, path]));
  return constraintsOf(accountOf(review).tasks.flatMap(({ tips }) => tips)).flatMap((rule) => {
    const named = pathsNamedIn(rule, paths);
    const speaker = rule.author ? `${speakerName(rule.by)} (${authorName(rule.author)})` : speakerName(rule.by);
    const words = prose(rule.text, 400);
    return named.length > 0 ? [`Look at this: ${nameFewPaths(named)} changed, and ${speaker} said: “${words}”`] : [];
  });
}

function warningsOfTasks(review: Review): string[] {
  const { tasks } = accountOf(review);
  const { doubt, lastPass } = standingUnderReview(review);
  // Another task may have shown what one of them only claimed.
  const isProven = tasks.length > 1 && !doubt && lastPass?.validity === "current";
  const warnings = tasks.flatMap(({ tips }, index) =>
    tips
      .flatMap((tip) => warningsOf(tip).slice(0, 8))
      .map((warning) => ({ warning, task: tasks.length > 1 ? `Task ${index + 1}: ` : "" })),
  );
  const isClaim = ({ warning }: (typeof warnings)[number]): boolean => warning.code === "unsupported-claim";
  return [
    ...(isProven ? [] : warnings.filter(isClaim).reverse()),
    ...warnings.filter((each) => !isClaim(each)).reverse(),
  ].map(({ warning, task }) => task + describeWarning(warning));
}

function describeWarning({ code: kind, text }: Bundle["warnings"][number]): string {
  const claim = /^The (last message|host's summary) says that tests pass, but ([a-z ]{1,60})\.$/.exec(text);
  if (kind !== "unsupported-claim" || !claim) return WARNINGS.get(kind) ?? `The handoff warns: ${prose(text)}`;
  return `The ${claim[1] === "last message" ? "agent" : "exporter"} says that tests pass, but ${claim[2]}.`;
}

/** Why the review may not tell all. */
export function limitsOf(review: Review): string[] {
  const { bundle, unread } = review;
  const git = bundle.workspace.git;
  const dirty = git?.dirty.length ? ` with ${plural(uncommittedCount(bundle), "uncommitted file")}` : "";
  const commit = git?.head ? `at ${shortObject(git.head)}${dirty}` : "without a commit";
  const isCovered = review.sessions.some(({ bundle }) => !movedSinceHandoff({ ...review, bundle }));
  return [
    !isCovered && `The handoff was made ${commit}, on another tree than the head under review, so it may not tell all.`,
    unread > 0 && `${plural(unread, "session was", "sessions were")} not read, and may hold a failure.`,
    !!review.isPartial && "This clone has only some of the handoffs. Run `git handoff fetch`, and review again.",
  ].filter((line) => line !== false);
}
