import { shortId } from "../../base/text.ts";
import { type Handoff, taskTitleOf } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { asAnothers } from "../../core/history/authorship.ts";
import { type BranchCommit, isAncestor, listBranchCommits, listRevisions } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { ancestorsOf, newestFirst, tipsOf } from "../../store/chains.ts";
import { unopenedOn } from "../../store/encryption/unopened.ts";
import { type Entry, isBackfill } from "../../store/entry.ts";
import { loadEntry, walkEntries } from "../../store/find.ts";
import type { Key } from "../../store/layout.ts";
import { selectByKeys } from "../../store/newest.ts";
import { readOrSkip } from "../../store/read.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import type { Commit, Diff, Session } from "../../views/review/model.ts";
import { isDuring, madeCommit, stretchesOf, wholeSession } from "../../views/review/stretches.ts";

interface Stored {
  entry: Entry;
  handoff: Handoff;
}

/** The newest handoff of a session that had a part in the work. */
export interface Found extends Stored {
  isContinued: boolean;
  /** Made by someone else than the chosen handoff, or in another clone. */
  isAnothers: boolean;
}

/** The work under review. */
interface Range {
  base: string | null;
  tip: string | null;
  diff: Diff | null;
  /** The names under which its branch is known. */
  branches: string[];
}

interface Branch {
  /** Oldest first, with the chosen handoff. */
  found: Found[];
  commits: Commit[];
  unread: number;
  /** The newest handoffs of tasks that had a part, where those were not accepted. */
  leftOut: Entry[];
}

const MOST = { commits: 250, reads: 150, olderEntries: 50 };

/** The commits under review, and the handoffs behind them that `accepts` lets in. */
export async function readBranch(
  repository: Repository,
  snapshot: Snapshot,
  chosen: Stored,
  range: Range,
  accepts: (entry: Entry) => boolean = () => true,
): Promise<Branch> {
  const { base, tip } = range;
  const commits = base && tip ? await listBranchCommits(repository, base, tip, MOST.commits) : [];
  const keys = await keysOfWork(repository, range, commits, chosen.handoff.bundle);
  const isLater = (entry: Entry): boolean =>
    entry.task === chosen.entry.task && ancestorsOf(entry).includes(shortId(chosen.entry.id));
  // A review may become a comment, and takes no past session along that was not published by name.
  const nearby = (await nearbyEntries(snapshot, range.branches, keys, commits)).filter(
    (entry) => !isLater(entry) && (entry.published || !isBackfill(entry)),
  );
  const entries = nearby.filter((entry) => mayHavePart(entry, base, commits));

  const stored = new Map([[sessionKey(chosen.entry), chosen]]);
  const [unread, keptOut] = [new Set<string>(), new Map<string, Entry>()];
  let reads = 0;
  for (const entry of entries) {
    const key = sessionKey(entry);
    if (stored.has(key) || (keptOut.has(key) && !accepts(entry))) continue;
    const handoff = ++reads > MOST.reads ? null : await readOrSkip(snapshot, entry);
    if (!handoff && accepts(entry)) unread.add(key);
    // Failing that, an earlier one may: the session may have moved on to other work.
    if (!handoff || !hadPart(handoff.bundle, range, commits) || (await isAhead(repository, entry, tip, commits)))
      continue;
    if (accepts(entry)) stored.set(key, { entry, handoff });
    else keptOut.set(key, entry);
  }

  // Past the limit on commits, nothing above can tell that a handoff had a part.
  for (const entry of commits.length === MOST.commits ? nearby.filter(accepts) : []) {
    if (stored.has(sessionKey(entry)) || isSince(entry.created_at, commits)) continue;
    if (await isWithin(repository, entry, range)) unread.add(sessionKey(entry));
  }

  // A handoff that was read has inherited the failures of those before it.
  const continued = new Set([...stored.values()].flatMap(({ entry }) => ancestorsOf(entry)));
  const ids = commits.map(({ commit }) => commit);
  for (const id of await unopenedOn(snapshot, ids)) if (!continued.has(shortId(id))) unread.add(id);

  const all = [...stored.values()].sort((a, b) => newestFirst(b.entry, a.entry));
  const tips = new Set([chosen.entry, ...tipsOf(all.map(({ entry }) => entry))]);
  const found = all.map(({ entry, handoff }) => ({
    entry,
    handoff,
    isContinued: !tips.has(entry),
    isAnothers: entry.local !== chosen.entry.local || handoff.bundle.author !== chosen.handoff.bundle.author,
  }));
  const outside = [...keptOut.values()];
  const leftOut = outside.length > 0 ? tipsOf([...outside, ...all.map(({ entry }) => entry)]) : [];
  return {
    found,
    commits: commits.map(forReview),
    unread: unread.size,
    leftOut: leftOut.filter((entry) => outside.includes(entry)),
  };
}

/** `bundle` and `title` are given where less than the stored handoff may be shown. */
export function sessionOf(
  { handoff, isContinued, isAnothers }: Omit<Found, "entry">,
  bundle = handoff.bundle,
  title = taskTitleOf(bundle),
): Session {
  return { bundle: isAnothers ? asAnothers(bundle) : bundle, title, isContinued };
}

/** The work's base, commits and trees: as they are, and as the chosen handoff knew them before any rebase. */
async function keysOfWork(
  repository: Repository,
  { base }: Range,
  commits: BranchCommit[],
  { workspace: { git } }: Bundle,
): Promise<Key[]> {
  const wasRebased =
    git?.base && git.head && !commits.some(({ commit }) => commit === git.head) && git.head !== git.base;
  const former = wasRebased ? await listRevisions(repository, `${git.base}..${git.head}`, MOST.commits) : [];
  return [
    ...[base, git?.base].flatMap((commit) => (commit ? { commit } : [])),
    ...[...commits, ...(former ?? [])].flatMap(({ commit, tree }): Key[] => [{ commit }, { tree }]),
  ];
}

/** Those of the branch by its name, and those under these keys on any branch. Newest first. */
async function nearbyEntries(
  snapshot: Snapshot,
  branches: string[],
  keys: Key[],
  commits: BranchCommit[],
): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  for (const branch of branches) {
    // A long-lived branch has any number from before this work.
    let older = 0;
    for await (const entry of walkEntries(snapshot, { branch })) {
      if (!isSince(entry.created_at, commits) && ++older > MOST.olderEntries) break;
      entries.set(entry.id, entry);
    }
  }
  const selection = await selectByKeys(snapshot, keys);
  for await (const row of selection.rows) {
    const entry = entries.has(row.id) ? null : await loadEntry(snapshot, row);
    if (entry && (await selection.accepts(entry))) entries.set(entry.id, entry);
  }
  return [...entries.values()].sort(newestFirst);
}

/** What its entry shows, without reading it: one from before the first commit must have had uncommitted work. */
function mayHavePart(entry: Entry, base: string | null, commits: BranchCommit[]): boolean {
  if (isSince(entry.created_at, commits) || commits.some(({ commit }) => commit === entry.head)) return true;
  return entry.fingerprint !== entry.head_tree && (commits.length > 0 || entry.head === base);
}

/**
 * A name or a commit alone does not tell: names are used again, a branch that was cut from this one has handoffs on the
 * same commits, and work often begins on another branch.
 */
function hadPart(bundle: Bundle, { base, diff, branches }: Range, commits: BranchCommit[]): boolean {
  const git = bundle.workspace.git;
  if (!git) return false;
  const session = wholeSession(bundle);
  const isOnCommits = commits.some(({ commit }) => commit === git.head);
  if (git.branch !== null && branches.includes(git.branch)) {
    if (isOnCommits || isSince(bundle.created_at, commits)) return true;
    const touched = new Set([...session.edits.keys(), ...git.dirty.map(({ path }) => path)]);
    if (git.head === base && git.dirty.length > 0 && diff?.files.some(({ path }) => touched.has(path))) return true;
  }
  // What a turn edited may be committed until the session ends, but not before that turn begins.
  const turns = isOnCommits ? stretchesOf(bundle).map((turn) => ({ ...turn, end: session.end })) : [];
  return commits.some((commit) => {
    const reviewed = forReview(commit);
    const isOwnEdit = (path: string): boolean => !bundle.source || session.edits.has(path);
    return (
      madeCommit(session, reviewed) ||
      git.dirty.some(({ path, blob }) => blob !== null && commit.blobs.get(path) === blob && isOwnEdit(path)) ||
      turns.some((turn) => isDuring(turn, reviewed) && reviewed.paths.some((path) => turn.edits.has(path)))
    );
  });
}

/** Whether it was made on commits that come after the head under review. */
async function isAhead(
  repository: Repository,
  { head }: Entry,
  tip: string | null,
  commits: BranchCommit[],
): Promise<boolean> {
  if (!head || !tip || head === tip || commits.some(({ commit }) => commit === head)) return false;
  return isAncestor(repository, tip, head);
}

/** Whether it was made on one of the commits under review, listed or not. */
async function isWithin(repository: Repository, { head }: Entry, { base, tip }: Range): Promise<boolean> {
  if (!head || !base || !tip) return false;
  return (await isAncestor(repository, head, tip)) && !(await isAncestor(repository, head, base));
}

function isSince(time: string, commits: BranchCommit[]): boolean {
  return commits.some(({ authoredAt }) => authoredAt <= Date.parse(time));
}

function sessionKey({ task, provider, session_id }: Entry): string {
  return [task, provider, session_id].join("\n");
}

function forReview({ commit, subject, authoredAt, blobs }: BranchCommit): Commit {
  return { id: commit, subject, authoredAt, paths: [...blobs.keys()] };
}
