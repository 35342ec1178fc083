import { shortId } from "../../base/text.ts";
import { DAY } from "../../base/time.ts";
import {
  type BlamedLines,
  blame,
  blobOfFile,
  type FileHistory,
  historyOfFile,
  isShallow,
  readCommits,
} from "../../git/blame.ts";
import { resolveNames } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { isBackfill } from "../../store/entry.ts";
import { notFetchedIn } from "../../store/partial/not-fetched.ts";
import { readHandoff } from "../../store/read.ts";
import { skippedNotices } from "../../store/snapshot.ts";
import type { Store } from "../../store/store.ts";
import { signaturesOfAll } from "../show/signatures.ts";
import { type FetchOptions, readWithFetch } from "../sync/auto-fetch.ts";
import { causesOf, type Records } from "./causes.ts";
import { checkOn } from "./check.ts";
import { type Edit, editsFor } from "./edits.ts";
import { Links } from "./links.ts";
import { LocalSessions } from "./local.ts";
import { type Change, type Explanation, type Link, type Range, UNCOMMITTED } from "./model.ts";
import { locate, type Question } from "./target.ts";

type Finding = Pick<Range, "handoffs" | "check" | "note">;

interface Inquiry extends Records {
  history: () => Promise<FileHistory>;
  /** How many handoffs are searched on each side of a commit that the indexes do not explain. */
  reach: number;
  /** The fetched handoffs that are quoted. */
  quoted: Set<Link>;
}

const MOST = { commits: 100, nearby: 100, leastNearby: 10, atOnce: 20 };
/** How long before a commit its session may have begun. */
const LOOK_BACK = 90 * DAY;

const SHALLOW =
  "The history of this shallow clone ends at this commit, so the lines may be older. Run `git fetch --unshallow`.";
const NOT_LOOKED_UP = `Only the newest ${MOST.commits} commits were looked up. Ask about fewer lines.`;

/** From lines to their commits, to the handoffs of those, to the requests during which the file was edited. */
export async function explainLines(project: Project, options: Question & FetchOptions): Promise<Explanation> {
  const repository = requireRepository(project);
  const { path, lines, notices } = locate(project, options);
  if (!lines) return { ranges: [], truncated: false, notices };
  const blamed = await blame(repository, path, lines);
  const changes = await changesOf(project, path, blamed);
  const isRoot = ({ commit }: Change): boolean => commit.id !== UNCOMMITTED && commit.parent === null;
  const shallow = changes.some(isRoot) && (await isShallow(repository));
  const isCutOff = (change: Change): boolean => shallow && isRoot(change);
  const wanted = changes.filter((change) => !isCutOff(change)).slice(0, MOST.commits);
  const history = lazyHistory(repository, wanted);

  const { answer, notices: fetchNotices } = await readWithFetch(
    project,
    options,
    (store) => inquire(project, store, wanted, history),
    ({ findings }) => ([...findings.values()].every(({ handoffs }) => handoffs.length > 0) ? "exact" : "newest"),
  );
  const ranges = joined(blamed).map(({ start, end, commit, names }): Range => {
    const change = changes.find((each) => isOf(each, commit, names[0]));
    const skipped = { handoffs: [], check: null, note: change && isCutOff(change) ? SHALLOW : NOT_LOOKED_UP };
    const subject = commit && (change?.commit.subject ?? null);
    return { start, end, commit, subject, path: names[0], ...((change && answer.findings.get(change)) ?? skipped) };
  });
  const truncated = ranges.some(({ note }) => note === NOT_LOOKED_UP);
  return { ranges, truncated, notices: [...notices, ...fetchNotices, ...answer.notices] };
}

/** Newest first. */
async function changesOf(project: Project, path: string, blamed: readonly BlamedLines[]): Promise<Change[]> {
  const repository = requireRepository(project);
  const distinct = [...new Map(blamed.map((each) => [`${each.commit} ${each.names[0]}`, each])).values()];
  // One name on each line, and a path may hold a newline.
  const versions = distinct.map(({ commit, names: [name] }) =>
    commit && !name.includes("\n") ? `${commit}:${name}` : "",
  );
  const [commits, [head = null, ...blobs], current] = await Promise.all([
    readCommits(
      repository,
      distinct.flatMap(({ commit }) => commit ?? []),
    ),
    resolveNames(repository, ["HEAD", ...versions]),
    distinct.some(({ commit }) => !commit) ? blobOfFile(repository, path) : null,
  ]);
  const now = project.context.now().getTime();
  const pending = {
    id: UNCOMMITTED,
    tree: "",
    parent: head,
    author: "",
    subject: "",
    authoredAt: now,
    committedAt: now,
  };
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  return distinct
    .map(({ commit, names }, index) => ({
      commit: byId.get(commit ?? UNCOMMITTED) ?? pending,
      names,
      blob: commit ? (blobs[index] ?? null) : current,
    }))
    .sort((a, b) => b.commit.committedAt - a.commit.committedAt);
}

/** It takes two walks through the commits, which a line without any handoff does not need. */
function lazyHistory(repository: Repository, changes: readonly Change[]): () => Promise<FileHistory> {
  const earliest = Math.min(...changes.map(({ commit }) => commit.authoredAt));
  const names = [...new Set(changes.flatMap(({ names }) => names))];
  let history: Promise<FileHistory> | undefined;
  return () => {
    history ??= historyOfFile(repository, names, earliest - LOOK_BACK);
    return history;
  };
}

function isOf({ commit, names }: Change, id: string | null, name: string): boolean {
  return commit.id === (id ?? UNCOMMITTED) && names[0] === name;
}

/** Blame also splits where lines in between were deleted. */
function joined(blamed: readonly BlamedLines[]): BlamedLines[] {
  const ranges: BlamedLines[] = [];
  for (const next of blamed) {
    const last = ranges.at(-1);
    if (last?.commit === next.commit && last.names[0] === next.names[0]) last.end = next.end;
    else ranges.push({ ...next });
  }
  return ranges;
}

async function inquire(
  project: Project,
  store: Store,
  changes: readonly Change[],
  history: Inquiry["history"],
): Promise<{ findings: Map<Change, Finding>; notices: string[] }> {
  const reach = Math.max(MOST.leastNearby, Math.floor(MOST.nearby / changes.length));
  const [links, local] = [new Links(store, changes), new LocalSessions(project, store)];
  const inquiry: Inquiry = { store, links, local, history, reach, quoted: new Set() };
  const findings = new Map<Change, Finding>();
  for (let start = 0; start < changes.length; start += MOST.atOnce) {
    // A partial copy fetches in one connection what is asked for at once.
    const batch = changes.slice(start, start + MOST.atOnce);
    const found = await Promise.all(batch.map(async (change) => [change, await links.indexed(change)] as const));
    for (const [change, stored] of found) findings.set(change, await explainChange(inquiry, change, stored));
  }
  const forged = await signatureWarnings(project, store, [...inquiry.quoted]);
  return { findings, notices: [...skippedNotices(store), ...local.notices, ...forged] };
}

async function explainChange(inquiry: Inquiry, change: Change, stored: readonly Link[]): Promise<Finding> {
  const { store, links, local, history, reach } = inquiry;
  const editsOf = async (found: readonly Link[]): Promise<Edit[]> =>
    (await Promise.all(found.map(async (link) => editsFor(store, links, change, link, await history())))).flat();
  const isCommitted = change.commit.id !== UNCOMMITTED;
  const sessions = isCommitted ? [] : await local.editorsOf(change.names, (await history()).onHead[0]?.authoredAt ?? 0);
  const indexed = [...stored, ...sessions.map((bundle): Link => ({ entry: null, bundle, basis: "session" }))];
  const edits = await editsOf(indexed);
  // A backfilled handoff does not show what other sessions had left uncommitted for its commit.
  const isSettled =
    edits.some(({ stretch, link }) => stretch && !(link.entry && isBackfill(link.entry))) &&
    !edits.some(({ stretch, missing }) => stretch && missing);
  const nearby = isCommitted && !isSettled ? await links.nearby(change, reach) : null;
  edits.push(...(await editsOf(nearby?.links ?? [])));
  if (edits.length === 0)
    return { handoffs: [], check: null, note: whyNothing(store, change, indexed, nearby?.isCut && reach) };

  for (const { link } of edits) if (link.entry?.local === false) inquiry.quoted.add(link);
  const witnesses = new Map([...indexed, ...edits.map(({ link }) => link)].map((link) => [link.bundle, link]));
  const { handoffs, note } = await causesOf(inquiry, change, edits);
  return { handoffs, check: checkOn(change, [...witnesses.values()]), note };
}

function whyNothing(
  store: Store,
  { commit }: Change,
  indexed: readonly Link[],
  reach: number | false | undefined,
): string {
  if (commit.id === UNCOMMITTED)
    return "No session on this machine records an edit of this file since its last commit.";
  const bystander = indexed.find(({ basis }) => basis === "commit" || basis === "rewrite")?.entry;
  return [
    "No handoff was found that records an edit of this file for this commit.",
    notFetchedIn(store).length > 0 && "Some could not be fetched.",
    store.layers.length === 0 && "This clone has none yet: `git handoff export --all` stores its past sessions.",
    bystander && `Handoff ${shortId(bystander.id)} was made on the commit, but shows none.`,
    reach && `Beyond the indexes, only the ${reach} handoffs before it and after it were searched.`,
  ]
    .filter(Boolean)
    .join(" ");
}

async function signatureWarnings(project: Project, store: Store, links: readonly Link[]): Promise<string[]> {
  const entries = [...new Map(links.flatMap(({ entry }) => (entry ? [[entry.id, entry] as const] : []))).values()];
  const sources = await Promise.all(
    entries.map(async (entry) => ({ handoff: await readHandoff(store, entry), store })),
  );
  const signatures = sources.length > 0 ? await signaturesOfAll(project, sources) : [];
  return signatures
    .filter(({ state }) => state === "bad")
    .map(({ id }) => `Handoff ${shortId(id)} has a bad signature.`);
}
