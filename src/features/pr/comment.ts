import { byteLength, quoteWords, shortId } from "../../base/text.ts";
import { type Cleared, taskTitleOf } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { covers } from "../../core/bundle/sections.ts";
import { failingCount } from "../../core/checks/standing.ts";
import { sameRepository } from "../../forges/address.ts";
import type { PullRequest, Server } from "../../forges/forge.ts";
import { MARKER } from "../../forges/keep-comment.ts";
import type { Scratch } from "../../git/scratch.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { openStore } from "../../store/store.ts";
import { WORD_JOINER } from "../../views/markdown.ts";
import { standingUnderReview } from "../../views/review/checks.ts";
import { maskReview } from "../../views/review/masking.ts";
import type { Review } from "../../views/review/model.ts";
import { renderReviewMarkdown, renderWordlessReview } from "../../views/review/review.ts";
import { type Found, sessionOf } from "../show/branch.ts";
import type { Destination } from "../sync/gate/destination.ts";
import { type Permitted, passGate } from "../sync/gate/gate.ts";

/** GitHub takes 65,536 characters, and the others more. A character is at least one byte. */
const COMMENT_BYTES = 60_000;
const NOT_PUBLISHED = "This handoff is not published, so nobody can take it over yet.";
/** Bots search a comment's source for their name, and do not care that it stands in code. */
const MENTION = /(?<![A-Za-z0-9])@(?=\w)/g;

/** Whoever can read the repository that the pull request is in can read its comments. */
export function destinationOfComment({ web }: Server, { base, number }: PullRequest): Destination {
  return {
    label: `A comment on pull request ${number}`,
    urls: [`${web.href}${base.repository}`],
    cwd: ".",
    otherwise: "Reviewers who can fetch the handoff can read it with `git handoff show --view review`.",
    canBeWordless: true,
  };
}

interface CommentRequest {
  destination: Destination;
  found: Found[];
  /** Of the handoffs as they are stored. */
  review: Review;
  notices: string[];
}

/** The comment as today's policy allows it. `scratch` has the pull request's commits, and so their settings. */
export async function clearComment(
  project: Project,
  scratch: Scratch,
  { destination, found, review, notices }: CommentRequest,
): Promise<Cleared<string>> {
  const store = {
    ...(await openStore(requireRepository(project), project.settings, { mayFetch: true })),
    repository: scratch,
  };
  return passGate(project, store, { destination, candidates: found }, (permitted) => {
    for (const { resealed } of permitted) if (resealed) notices.push(`${resealed.notice} The comment leaves that out.`);
    // One handoff may give away a value that stands bare in another.
    const maskKnown = (text: string): string =>
      permitted.reduce((masked, { redactor }) => redactor.maskKnown(masked).text, text);
    const shown = maskReview(permittedReview(review, found, permitted), maskKnown);
    const isWordless = permitted.some(({ encryption }) => encryption);
    // A command that is set on one line may complete a match, too.
    return maskKnown(commentFor(shown, isWordless ? renderWordlessReview : renderReviewMarkdown));
  });
}

/** The review with only what the gate let through. What git adds to it obeys the settings of every handoff. */
function permittedReview(review: Review, found: Found[], permitted: Permitted[]): Review {
  const sessions = permitted.flatMap(({ entry, handoff: { bundle }, redactor, omit }) => {
    const stored = found.find((each) => each.entry === entry);
    if (!stored) return [];
    // Readers know a handoff by the id under which it is stored.
    const { id, created_at, task } = stored.handoff.bundle;
    const completeness = { ...bundle.completeness, withheld: [...new Set([...bundle.completeness.withheld, ...omit])] };
    // A title joins lines, which can complete a match.
    const title = redactor.redact(taskTitleOf(bundle)).text;
    return sessionOf(stored, { ...bundle, id, created_at, task, completeness }, title);
  });
  const chosen = sessions.find(({ bundle }) => bundle.id === review.bundle.id);
  if (!chosen) throw new Error("The chosen handoff did not pass the gate.");

  const redact = (text: string): string =>
    permitted.reduce((masked, { redactor }) => redactor.redact(masked).text, text);
  const withheld = sessions.flatMap(({ bundle }) => bundle.completeness.withheld);
  const files = review.diff?.files.map((file) => ({
    ...file,
    path: redact(file.path),
    from: file.from && redact(file.from),
  }));
  return {
    ...review,
    bundle: chosen.bundle,
    sessions,
    failing: failingCount(standingUnderReview(review)),
    required: review.required.map((check) => ({ ...check, command: redact(check.command) })),
    signatures: review.signatures?.map((each) => ({ ...each, signer: each.signer && redact(each.signer) })) ?? [],
    diff: review.diff && files && !covers(withheld, "paths") ? { ...review.diff, files } : null,
    commits: covers(withheld, "commits")
      ? []
      : review.commits.map((commit) => ({ ...commit, subject: redact(commit.subject) })),
  };
}

export function commentFor(
  review: Review,
  render: (review: Review, maxBytes: number) => string = renderReviewMarkdown,
): string {
  const footer = `<sub>${review.takeOver ? "" : `${NOT_PUBLISHED} `}\`git handoff pr\` keeps this comment up to date.</sub>`;
  for (let room = COMMENT_BYTES - byteLength(MARKER + footer); ; ) {
    const text = render(review, room).replace(MENTION, `@${WORD_JOINER}`);
    const body = `${MARKER}\n${text}\n\n${footer}`;
    if (byteLength(body) <= COMMENT_BYTES) return body;
    room = Math.floor(((room * COMMENT_BYTES) / byteLength(body)) * 0.98);
  }
}

/** What a reader runs in a clone of the base repository. */
export function takeOverCommand(
  { id, workspace }: Bundle,
  { base, head, number }: PullRequest,
  { web }: Server,
): string {
  const resume = ["git", "handoff", "resume", shortId(id), ...(workspace.changes ? ["--apply"] : [])];
  if (sameRepository(head.repository, base.repository)) return quoteWords(resume);
  const remote = `pr-${number}`;
  const addRemote = ["git", "remote", "add", "-f", remote, `${web.href}${head.repository}.git`];
  return `${quoteWords(addRemote)} && ${quoteWords([...resume, "--remote", remote])}`;
}
