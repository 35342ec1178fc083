import { asHandoffError, type HandoffError } from "../../base/errors.ts";
import { oneLine, plural, shortId } from "../../base/text.ts";
import type { Cleared } from "../../core/bundle/handoff.ts";
import { standingOfRuns } from "../../core/checks/standing.ts";
import { withScratch } from "../../git/scratch.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { chainOf } from "../../store/chains.ts";
import type { Entry } from "../../store/entry.ts";
import { requireFetched } from "../../store/partial/not-fetched.ts";
import { refuseBadSignature } from "../../store/signatures/check.ts";
import { skippedNotices } from "../../store/snapshot.ts";
import { standingUnderReview } from "../../views/review/checks.ts";
import type { RequiredCheck, Review } from "../../views/review/model.ts";
import { fetchPullCommits } from "../find/pull/commits.ts";
import { findHandoff, noHandoff, openHeadStore } from "../find/pull/find-handoff.ts";
import type { FoundPull } from "../find/pull/find-pull.ts";
import type { Host } from "../find/pull/host.ts";
import { readBranch, sessionOf } from "../show/branch.ts";
import { examineCommit } from "../show/review.ts";
import { type HandoffSignature, signaturesOfAll, withoutReason } from "../show/signatures.ts";
import { clearComment, destinationOfComment, takeOverCommand } from "./comment.ts";
import { judgeRequired, readPolicy } from "./required.ts";

interface Prepared {
  /** Or why there is none. */
  comment: { id: string; body: Cleared<string> } | HandoffError;
  /** The ids of the handoffs in it that its readers cannot fetch. If there are any, the newest is among them. */
  unpublished: string[];
  /** Empty unless it was asked for. */
  required: RequiredCheck[];
  /** `met` is false if any handoff of the review lacks a good signature, or if there is no handoff. */
  signed: { met: boolean; handoffs: HandoffSignature[] };
  notices: string[];
}

/** Reviews a pull request's head with its handoffs. What is fetched of the pull request does not stay in the clone. */
export function prepareReview(
  project: Project,
  host: Host,
  found: FoundPull,
  { requireCurrent, requireSigned }: { requireCurrent: boolean; requireSigned: boolean },
): Promise<Prepared> {
  const { pull } = found;
  return withScratch(requireRepository(project), async (scratch) => {
    const { baseTip, mergeBase } = await fetchPullCommits(scratch, host, pull);
    const [work, policy, store] = await Promise.all([
      examineCommit(scratch, pull.head.commit, mergeBase),
      requireCurrent ? readPolicy(scratch, baseTip, pull.base.branch) : { required: [], commands: [] },
      pull.head.repository ? openHeadStore(project, scratch, host, pull.head.repository) : null,
    ]);
    const candidate = store && (await findHandoff(scratch, store.snapshot, { ...found, mergeBase }));
    if (!store || !candidate) {
      const notices = store ? skippedNotices({ ...store.snapshot, locked: undefined }) : [];
      return {
        comment: store?.snapshot.locked?.error ?? noHandoff(found),
        unpublished: [],
        required: judgeRequired(policy, standingOfRuns([])),
        signed: { met: false, handoffs: [] },
        notices,
      };
    }

    const { bundle } = candidate.handoff;
    const isPublished = store.isPublished(candidate.entry);
    const range = { base: mergeBase, tip: pull.head.commit, diff: work.diff, branches: found.branches };
    // Handoffs that are only in this clone come along if the user is to be asked anyway.
    const branch = await readBranch(
      scratch,
      store.snapshot,
      candidate,
      range,
      isPublished ? store.isPublished : undefined,
    );
    const sources = branch.found.map(({ handoff }) => ({ handoff, store: store.snapshot }));
    const signatures = await signaturesOfAll(project, sources);
    for (const signature of signatures) refuseBadSignature(signature.id, signature);
    requireFetched(store.snapshot);
    const stored: Review = {
      ...work,
      bundle,
      sessions: branch.found.map((each) => sessionOf(each)),
      commits: branch.commits,
      unread: branch.unread,
      chain: await chainOf(bundle, store.snapshot, store.isPublished),
      takeOver: isPublished ? takeOverCommand(bundle, pull, host.server) : null,
      required: [],
      signatures: signatures.map(withoutReason),
      requireSigned,
    };
    const required = judgeRequired(policy, standingUnderReview(stored), branch.unread);
    const notices = [...skippedNotices(store.snapshot), ...branch.leftOut.map(leftOutNotice)];
    if (required.length > 0 && branch.unread > 0) notices.push(unreadNotice(branch.unread));
    const comment = await clearComment(project, scratch, {
      destination: destinationOfComment(host.server, pull),
      found: branch.found,
      review: { ...stored, required },
      notices,
    }).then((body) => ({ id: bundle.id, body }), asHandoffError);
    const unpublished = branch.found.flatMap(({ entry }) => (store.isPublished(entry) ? [] : entry.id));
    const met = branch.unread === 0 && signatures.every(({ state }) => state === "good");
    return { comment, unpublished, required, signed: { met, handoffs: signatures }, notices };
  });
}

function leftOutNotice({ id, title }: Entry): string {
  return `Handoff ${shortId(id)} (${oneLine(title, 80)}) is of this branch but not published, so the review leaves it out. \`git handoff push ${shortId(id)}\` publishes it.`;
}

function unreadNotice(count: number): string {
  return `${plural(count, "session was", "sessions were")} not read, so no required check can be met. Split the pull request, use a key that opens its encrypted handoffs, or remove handoffs that are damaged or no longer needed with \`git handoff forget ID --push\`.`;
}
