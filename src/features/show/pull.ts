import { clipMiddle } from "../../base/clip.ts";
import { HandoffError } from "../../base/errors.ts";
import { oneLine, quoteWords, shortId } from "../../base/text.ts";
import { disarmMarkers } from "../../core/bundle/resume-marker.ts";
import { redactAll } from "../../core/seal/seal.ts";
import { mapStrings } from "../../core/seal/strings.ts";
import type { PullRequest } from "../../forges/forge.ts";
import { type Thread, withoutOurs } from "../../forges/threads.ts";
import { type Scratch, withScratch } from "../../git/scratch.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import type { Store } from "../../store/store.ts";
import { describeEnd, type PullReport } from "../../views/pull-request.ts";
import { type Choice, withSignature } from "../find/find.ts";
import { fetchPullCommits } from "../find/pull/commits.ts";
import { findHandoff, noHandoff, peekAtFork } from "../find/pull/find-handoff.ts";
import { findPull } from "../find/pull/find-pull.ts";
import { type Host, openHost, remoteFor, sourceFor } from "../find/pull/host.ts";
import { parsePullReference, repositoryOfPage } from "../find/pull/reference.ts";
import { type FetchOptions, readWithFetch } from "../sync/auto-fetch.ts";
import { readBranch } from "./branch.ts";
import { type ExaminedWork, examineCommit } from "./review.ts";

export interface OpenedPull {
  report: PullReport;
  /** Its newest handoff. The store of a fork lasts only as long as `scratch`. */
  choice: Choice;
  /** The clone, with the pull request's commits. */
  scratch: Scratch;
  work: ExaminedWork;
  /** This clone's remote for its branch. */
  remote: string | undefined;
  /** Without one: why, and the command that adds it. */
  fork: { fact: string; command: string } | undefined;
}

interface Handoffs {
  store: Store;
  /** The part of it in which the pull request's can be. */
  candidates: Snapshot;
  notices: string[];
}

const LONGEST_COMMENT = 8000;

/** Lends out a pull request's handoffs and its unresolved review comments. Of the comments, nothing is kept. */
export async function withPullRequest<Result>(
  project: Project,
  given: string | number,
  options: FetchOptions,
  use: (opened: OpenedPull) => Promise<Result>,
): Promise<Result> {
  const { number, page } = parsePullReference(given);
  const repository = requireRepository(project);
  const host = await openHost(project, options.remote);
  const base = page ? repositoryOfPage(page, host.server, host.own.remote.name) : undefined;
  const found = await findPull(repository, host, number, base);
  const { pull, branches } = found;
  const headRepository = pull.head.repository;
  if (!headRepository) throw noHandoff(found);
  const { threads, truncated } = await host.forge.listOpenThreads(pull);

  return withScratch(repository, async (scratch) => {
    const { mergeBase } = await fetchPullCommits(scratch, host, pull);
    const remote = remoteFor(host, headRepository)?.name;
    const { store, candidates, notices } = await (remote
      ? ofRemote(project, remote, options)
      : ofFork(project, scratch, host, headRepository));
    const chosen = await findHandoff(scratch, candidates, { ...found, mergeBase });
    notices.push(...skippedNotices(candidates), ...describeEnd(pull));
    if (!chosen) {
      const { code, message, hint } = candidates.locked?.error ?? noHandoff(found);
      throw new HandoffError(code, [message, ...notices].join("\n"), { hint });
    }

    const work = await examineCommit(scratch, pull.head.commit, mergeBase);
    const range = { base: mergeBase, tip: pull.head.commit, diff: work.diff, branches };
    const others = (await readBranch(scratch, candidates, chosen, range)).found.filter(
      ({ entry, isContinued }) => !isContinued && entry.task !== chosen.entry.task,
    );
    const report: PullReport = {
      number,
      url: pull.url,
      state: pull.state,
      head: pull.head,
      other_handoffs: others.map(({ entry: { id, title } }) => ({ id, title })),
      threads: await forReader(project, withoutOurs(threads), pull),
      truncated,
    };
    const { label } = sourceFor(host, headRepository);
    const fork = remote ? undefined : describeFork(pull, label);
    notices.unshift(`Chose handoff ${shortId(chosen.entry.id)}, the newest of pull request ${number}.`);
    const choice = await withSignature(project, {
      ...chosen,
      store,
      file: null,
      how: "id",
      notices,
      ...(fork && { url: label }),
    });
    // A session that runs this must not be sent to another task by a marker that a stranger typed.
    return use({ report: mapStrings(report, disarmMarkers), choice, scratch, work, remote, fork });
  });
}

/** The `remote` setting may keep the handoffs apart from the code. */
async function ofRemote(project: Project, remote: string, { fetch }: FetchOptions): Promise<Handoffs> {
  const read = (name: string) =>
    readWithFetch(
      project,
      { remote: name, fetch: fetch === false || fetch === "missing" ? fetch : "always" },
      async () => {},
      () => "newest",
    );
  const apart = project.settings.remote ?? remote;
  const earlier = apart === remote ? [] : (await read(apart)).notices;
  const { store, notices } = await read(remote);
  const layers = store.layers.filter((layer) => [null, remote, apart].includes(layer.remote));
  return { store, candidates: { ...store, layers }, notices: [...earlier, ...notices] };
}

async function ofFork(project: Project, scratch: Scratch, host: Host, fork: string): Promise<Handoffs> {
  const snapshot = await peekAtFork(project, scratch, host, fork);
  return {
    store: { ...snapshot, repository: scratch, ref: project.settings.ref, partial: new Map(), mayFetch: false },
    candidates: snapshot,
    notices: [],
  };
}

function describeFork({ number, head }: PullRequest, url: string): OpenedPull["fork"] {
  const addRemote = quoteWords(["git", "remote", "add", "-f", `pr-${number}`, url]);
  return {
    fact: `Pull request ${number} is from ${head.repository}, which is not a remote of this clone.`,
    command: `${addRemote} && git handoff resume --pr ${number} --apply`,
  };
}

async function forReader(project: Project, threads: Thread[], { head }: PullRequest): Promise<PullReport["threads"]> {
  const redactor = await redactorFor(project, []);
  const inOrder = threads.toSorted(
    (a, b) => (a.path ?? "").localeCompare(b.path ?? "") || (a.line ?? 0) - (b.line ?? 0),
  );
  return inOrder.map(({ comments, commit, ...place }) => ({
    ...place,
    commit: commit === head.commit ? null : commit,
    comments: comments.map(({ author, body }) => ({
      author: author && oneLine(author, 60),
      untrusted_text: clipMiddle(redactAll(body.trim(), redactor), LONGEST_COMMENT),
    })),
  }));
}
