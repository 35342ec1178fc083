import { quoteWords, shortId } from "../../base/text.ts";
import { uncommittedCount } from "../../core/bundle/handoff.ts";
import type { Bundle, GitState } from "../../core/bundle/schema.ts";
import { diffstat } from "../../git/diff.ts";
import { isAncestor, mergeBase, resolveCommit, resolveNames } from "../../git/history.ts";
import { defaultBranchRefs } from "../../git/refs.ts";
import { readRemotes } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import type { Project } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { chainOf } from "../../store/chains.ts";
import { notFetchedIn } from "../../store/partial/not-fetched.ts";
import type { HandoffLocation } from "../../views/command-hint.ts";
import type { Diff, Review, ReviewTarget } from "../../views/review/model.ts";
import { renderReviewMarkdown } from "../../views/review/review.ts";
import type { Choice, ChoiceWithChain } from "../find/find.ts";
import { readBranch, sessionOf } from "./branch.ts";
import { signaturesOfAll, withoutReason } from "./signatures.ts";

interface ReviewOptions {
  format: "md" | "html";
  /** For Markdown. The page folds what is long, and cuts nothing. */
  maxBytes?: number | undefined;
  /** What the user named. If that is a revision, it is the head under review. */
  selector?: string | undefined;
  location: HandoffLocation;
  /** What is under review, if the caller knows, as for a pull request. */
  work?: ExaminedWork | undefined;
}

export type ExaminedWork = Pick<Review, "target" | "diff">;

/** A handoff and the rest of its branch, for a reviewer. Without a repository there is only the handoff. */
export async function renderReview(project: Project, choice: ChoiceWithChain, options: ReviewOptions): Promise<string> {
  const { repository } = project;
  const { bundle } = choice.handoff;
  const [work, chain] = await Promise.all([
    options.work ??
      (repository ? examineWork(repository, choice, options.selector) : { target: recordedTarget(bundle), diff: null }),
    choice.chain ?? chainOf(bundle, choice.store),
  ]);
  const { entry, handoff, store } = choice;
  const branches = entry?.branch ? [entry.branch] : [];
  const range = { base: work.diff?.base ?? null, tip: work.target.commit, diff: work.diff, branches };
  const { found, commits, unread } =
    repository && store && entry
      ? await readBranch(repository, store, { entry, handoff }, range)
      : { found: [{ handoff, isContinued: false, isAnothers: false }], commits: [], unread: 0 };
  const sessions = found.map((each) => sessionOf(each));
  const others = found.flatMap((each) => (each.handoff === handoff ? [] : { handoff: each.handoff, store }));
  const chosen = { id: bundle.id, ...choice.signature, fingerprint: choice.fingerprint };
  const signatures = [chosen, ...(await signaturesOfAll(project, others))];
  const takeOver = choice.entry && takeOverCommand(bundle, choice.url);
  const redactor = await redactorFor(project, []);
  const review: Review = {
    bundle,
    sessions,
    location: options.location,
    ...work,
    // These come from git, so no export has masked them.
    commits: commits.map((commit) => ({ ...commit, subject: redactor.redact(commit.subject).text })),
    unread,
    isPartial: !!store && notFetchedIn(store).length > 0,
    chain,
    takeOver,
    required: [],
    signatures: signatures.map(withoutReason),
  };
  if (options.format === "md") return renderReviewMarkdown(review, options.maxBytes);
  return (await import("../../views/review/page/page.ts")).renderReviewPage(review);
}

function takeOverCommand({ id, workspace }: Bundle, url: string | undefined): string {
  const resume = `git handoff resume ${shortId(id)}${workspace.changes ? " --apply" : ""}`;
  if (url === undefined) return resume;
  const folder = `handoff-${shortId(id)}`;
  return `${quoteWords(["git", "clone", url, folder])} && cd ${folder} && ${resume}`;
}

/** The work as the handoff itself recorded it. */
function recordedTarget(bundle: Bundle): ReviewTarget {
  const git = bundle.workspace.git;
  return { commit: git?.head ?? null, tree: git?.fingerprint ?? null, uncommitted: uncommittedCount(bundle) };
}

/**
 * What a reader in this clone is reviewing: the revision that they named, else the tip of the handoff's branch.
 * Where that has not moved past the handoff, it is the handoff's own work, uncommitted files included.
 */
async function examineWork(repository: Repository, choice: Choice, selector?: string): Promise<ExaminedWork> {
  const { bundle } = choice.handoff;
  const git = bundle.workspace.git;
  if (!git) return { target: recordedTarget(bundle), diff: null };
  const remotes = (await readRemotes(repository)).all.map(({ name }) => name);
  const isRevision = choice.how !== "id" && choice.how !== "file";
  const named = selector && isRevision ? await resolveCommit(repository, selector) : null;
  const tip = named ?? (await branchTip(repository, git, remotes));
  if (!tip || (await isBehindHandoff(repository, tip, bundle))) {
    const { diffOfRecordedWork } = await import("./recorded-diff.ts");
    return { target: recordedTarget(bundle), diff: await diffOfRecordedWork(repository, choice, git) };
  }
  const isSquash = choice.how === "tree" || choice.how === "patch-id";
  return examineCommit(repository, tip, await baseOf(repository, tip, { git, remotes, isSquash }));
}

export async function examineCommit(
  repository: Repository,
  commit: string,
  base: string | null,
): Promise<ExaminedWork> {
  const [[tree = null], files] = await Promise.all([
    resolveNames(repository, [`${commit}^{tree}`]),
    base ? diffstat(repository, base, commit) : null,
  ]);
  const diff: Diff | null = files && { base, files: files.map((file) => ({ ...file, uncommitted: false })) };
  return { target: { commit, tree, uncommitted: 0 }, diff };
}

async function branchTip(repository: Repository, git: GitState, remotes: string[]): Promise<string | null> {
  // The name is a stranger's text, and git would read some characters in it as a search or a second line.
  if (!git.branch || /[\s:^~@\\]|\.\./.test(git.branch)) return null;
  const [tips, known] = await Promise.all([
    existing(
      repository,
      ["refs/heads", ...remotes.map((name) => `refs/remotes/${name}`)].map((prefix) => `${prefix}/${git.branch}`),
    ),
    existing(
      repository,
      [git.head, git.base].flatMap((commit) => (commit ? `${commit}^{commit}` : [])),
    ),
  ]);
  // A bundle in a file may come from another project with a branch of the same name.
  return known.length > 0 ? (tips[0] ?? null) : null;
}

async function isBehindHandoff(repository: Repository, tip: string, { workspace }: Bundle): Promise<boolean> {
  const { git, changes } = workspace;
  if (tip === git?.base || tip === changes?.base) return true;
  return Boolean(git?.head && (await isAncestor(repository, tip, git.head)));
}

async function baseOf(
  repository: Repository,
  tip: string,
  { git, remotes, isSquash }: { git: GitState; remotes: string[]; isSquash: boolean },
): Promise<string | null> {
  const trunks = await existing(repository, defaultBranchRefs(remotes));
  const forkPoint = trunks.length > 0 ? await mergeBase(repository, tip, ...trunks) : null;
  if (forkPoint && forkPoint !== tip) return forkPoint;
  // The work is on the default branch by now, which therefore no longer shows where it began.
  const [start = null] = await existing(repository, isSquash || !git.base ? [`${tip}^`] : [`${git.base}^{commit}`]);
  return start;
}

async function existing(repository: Repository, names: string[]): Promise<string[]> {
  return (await resolveNames(repository, names)).filter((id) => id !== null);
}
