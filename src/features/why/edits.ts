import type { Bundle } from "../../core/bundle/schema.ts";
import { covers } from "../../core/bundle/sections.ts";
import type { FileHistory, LoggedCommit } from "../../git/blame.ts";
import { hasCommit, isAncestor } from "../../git/history.ts";
import { isClean } from "../../store/entry.ts";
import { findEntries, isForgotten } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import { isDuring, madeCommit, type Stretch, stretchesOf, wholeSession } from "../../views/review/stretches.ts";
import { holdsVersion, type Links } from "./links.ts";
import { type Change, type Link, UNCOMMITTED } from "./model.ts";

/** A turn whose edit of the file went into a change. Without a stretch, only the task is known. */
export interface Edit {
  link: Link;
  stretch: Stretch | null;
  /** The turn's last edit came after the commit, and it may have been its only one. */
  mayBeLater?: boolean;
  /** Turns or requests that the handoff had no room for may have edited the file for this change too. */
  hasGaps?: boolean;
  /** The session's tree was clean between the edit and the commit, as after a reset or during a stash. */
  mayBeUndone?: boolean;
  /** Another session of the task edited the file for this change, and this clone lacks the handoff that recorded it. */
  missing?: { from: string; at: number } | undefined;
}

/** Git counts whole seconds. */
const SECOND = 1000;

/** An edit goes into the next commit of its file. */
export async function editsFor(
  store: Store,
  links: Links,
  change: Change,
  link: Link,
  { onHead, onOtherBranches }: FileHistory,
): Promise<Edit[]> {
  const { commit, names } = change;
  const stretches = stretchesOf(link.bundle);
  const position = onHead.findIndex(({ id }) => id === commit.id);
  const [later, earlier] = [onHead.slice(0, Math.max(position, 0)), onHead.slice(position + 1)];
  const previous = await previousCommit(store, commit, link, earlier);
  const aside = link.isSquashed ? [] : await committedAside(store, links, commit, link, [...onOtherBranches, ...later]);
  const takers = [...(previous ? [previous] : []), ...aside];
  const since = Math.max(
    0,
    ...(await Promise.all(takers.map((each) => momentOf(links, each, each.authoredAt, stretches)))),
  );
  const until = await momentOf(links, commit, lastWrittenAt(change, link, later), stretches);

  const hasGaps = hasGapsSince(link.bundle, stretches, names, since);
  const cleanAt = link.isSquashed ? 0 : await lastCleanAt(links, commit, link);
  const edits = stretches.flatMap((stretch): Edit[] => {
    const times = names.flatMap((name) => stretch.edits.get(name) ?? []);
    if (times.length === 0 || stretch.start >= until) return [];
    const editedAt = Math.max(...times);
    if (made(stretch, commit)) return [{ link, stretch, hasGaps }];
    const doubts = { hasGaps, mayBeLater: editedAt > until, mayBeUndone: editedAt < cleanAt };
    return editedAt >= since ? [{ link, stretch, ...doubts }] : [];
  });
  const missing = await missingEdit(store, link.bundle, names, since, until);
  if (edits.length > 0) return edits.map((edit) => ({ ...edit, missing }));
  if (missing) return [{ link, stretch: null, missing }];
  const isOwnWork = stretches.some((stretch) => made(stretch, commit)) || isWorkOfTask(link, change, since);
  return isOwnWork ? [{ link, stretch: null }] : [];
}

async function missingEdit(
  store: Store,
  { files }: Bundle,
  names: readonly string[],
  since: number,
  until: number,
): Promise<Edit["missing"]> {
  const known = files.flatMap((file) => (names.includes(file.path) ? [file, file.earlier_edit ?? []].flat() : []));
  for (const edit of known) {
    const [from, at] = [edit.from, Date.parse(edit.at ?? "")];
    if (!from || !(at >= since && at <= until)) continue;
    if ((await findEntries(store, { idPrefix: from })).length === 0 && !(await isForgotten(store, from)))
      return { from, at };
  }
  return undefined;
}

/** When the session was last seen on the commit's parent without uncommitted work, before the commit was written. */
async function lastCleanAt(links: Links, { parent, authoredAt }: LoggedCommit, { bundle }: Link): Promise<number> {
  const times = (parent ? await links.onCommit(parent) : [])
    .filter((entry) => entry.session_id === bundle.source?.session_id && entry.head === parent && isClean(entry))
    .map(({ created_at }) => Date.parse(created_at));
  return Math.max(0, ...times.filter((time) => time < authoredAt));
}

function hasGapsSince(
  { turns = [], completeness }: Bundle,
  stretches: readonly Stretch[],
  names: readonly string[],
  since: number,
): boolean {
  const firstKept = stretches.find(({ request }) => request && request.seq === turns[0]?.seq);
  if (completeness.omitted.turns && !(firstKept && firstKept.start <= since)) return true;
  // Without its request, a turn is dated only by the next one that has its own. The last stretch is no turn.
  return stretches.slice(0, -1).some(({ request, edits }, index, all) => {
    const end = all.slice(index + 1).find((next) => next.request)?.start ?? Number.POSITIVE_INFINITY;
    return !request && names.some((name) => edits.has(name)) && end > since;
  });
}

/** A handoff that cannot name its edits may still show that the change is its work. */
function isWorkOfTask({ bundle, basis, isSquashed }: Link, change: Change, since: number): boolean {
  if (Date.parse(bundle.created_at) <= since) return false;
  if (!bundle.source) return holdsVersion(bundle, change) || (!!isSquashed && basis !== "same-work");
  const wasMadeForIt = bundle.trigger === "commit" && ["commit", "rewrite", "author-date"].includes(basis);
  return !listsEdits(bundle) && (wasMadeForIt || (!!isSquashed && basis !== "same-work"));
}

function listsEdits({ completeness }: Bundle): boolean {
  return !covers(completeness.withheld, "paths") && !completeness.omitted.files;
}

/** The commit that took the session's earlier edits. One that a rebase or a squash put underneath took none. */
async function previousCommit(
  { repository }: Store,
  commit: LoggedCommit,
  { bundle, basis, isSquashed }: Link,
  earlier: readonly LoggedCommit[],
): Promise<LoggedCommit | undefined> {
  const wasMoved = isSquashed || commit.committedAt > commit.authoredAt;
  const candidates = earlier
    .filter(({ authoredAt, author }) => authoredAt <= commit.authoredAt && (!wasMoved || author === commit.author))
    .sort((a, b) => b.authoredAt - a.authoredAt);
  const { base, head } = bundle.workspace.git ?? {};
  if (basis === "rewrite" && wasMoved && head && (await hasCommit(repository, head))) {
    for (const candidate of candidates) {
      const isCopy = candidate.committedAt > candidate.authoredAt;
      if (isCopy || (await isAncestor(repository, candidate.id, head))) return candidate;
    }
    return undefined;
  }
  if (!isSquashed || !base || !(await hasCommit(repository, base))) return candidates[0];
  for (const candidate of candidates) {
    const isOwn = stretchesOf(bundle).some((stretch) => made(stretch, candidate));
    if (isOwn || (await isAncestor(repository, candidate.id, base))) return candidate;
  }
  return undefined;
}

/** The session's own commits of the file on another branch, which took its edits there. */
async function committedAside(
  store: Store,
  links: Links,
  commit: LoggedCommit,
  { bundle }: Link,
  others: readonly LoggedCommit[],
): Promise<LoggedCommit[]> {
  const own: LoggedCommit[] = [];
  const session = wholeSession(bundle);
  for (const other of others) {
    // A cherry-pick or a rebase leaves a twin of the commit behind.
    const isTwin =
      other.authoredAt === commit.authoredAt &&
      (other.subject === commit.subject || commit.committedAt > commit.authoredAt);
    if (isTwin || other.authoredAt > commit.authoredAt || !isDuring(session, { ...other, paths: [] })) continue;
    if (commit.id && (await isAncestor(store.repository, commit.id, other.id))) continue;
    const entries = await links.onCommit(other.id);
    if (made(session, other) || entries.some(({ session_id }) => session_id === bundle.source?.session_id))
      own.push(other);
  }
  return own;
}

/** An amend takes in edits after the author date, and a rebase does not. Only the commits around it tell which it was. */
function lastWrittenAt(change: Change, { bundle, basis }: Link, later: readonly LoggedCommit[]): number {
  const { authoredAt, committedAt } = change.commit;
  const isLeftOver = bundle.workspace.git?.dirty.some(({ path }) => change.names.includes(path));
  if (holdsVersion(bundle, change) || (!isLeftOver && ["commit", "rewrite", "tree", "patch-id"].includes(basis)))
    return committedAt;
  const wentOn = later.some((next) => next.authoredAt >= authoredAt && next.authoredAt <= committedAt);
  return wentOn || (isLeftOver && basis === "rewrite") ? authoredAt : committedAt;
}

/** An agent does much within the second that git records. The turn that committed, or a handoff, may know better. */
async function momentOf(links: Links, commit: LoggedCommit, second: number, stretches: Stretch[]): Promise<number> {
  const entries = commit.id ? await links.onCommit(commit.id) : [];
  const known = [
    ...entries.map(({ created_at }) => Date.parse(created_at)),
    ...stretches.filter((stretch) => made(stretch, commit)).map(({ end }) => end),
  ];
  return Math.min(second + SECOND, ...known.filter((time) => time >= second));
}

function made(stretch: Stretch, commit: LoggedCommit): boolean {
  return commit.id !== UNCOMMITTED && madeCommit(stretch, { ...commit, paths: [] });
}
