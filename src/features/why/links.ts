import { memoize } from "../../base/memoize.ts";
import { DAY } from "../../base/time.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import type { LoggedCommit } from "../../git/blame.ts";
import { isAncestor, listRevisions, type Revision, withSameAuthorship } from "../../git/history.ts";
import { patchIdsOfSpans, span } from "../../git/spans.ts";
import { newestFirst } from "../../store/chains.ts";
import { type Entry, isBackfill, isClosing } from "../../store/entry.ts";
import { findEntries, loadEntry, walkEntries } from "../../store/find.ts";
import { bundlePath, indexRange, type Key } from "../../store/layout.ts";
import { readOrSkip } from "../../store/read.ts";
import { listRows, newestRowFirst, type Row, rowsAround } from "../../store/rows.ts";
import { beganAfter, textsAt, verbatimPart } from "../../store/search.ts";
import type { Store } from "../../store/store.ts";
import { madeCommit, wholeSession } from "../../views/review/stretches.ts";
import type { MergeFinder } from "../find/merged/merged.ts";
import { tieOfBackfill } from "./backfilled.ts";
import { type Basis, type Change, type Link, UNCOMMITTED } from "./model.ts";
import { listedInMessage } from "./squash-message.ts";

const MOST_RELATED = 100;
const MOST_NEXT_COMMITS = 50;
const MOST_REVISIONS = 5_000;
const NEARBY_MS = 30 * DAY;
/** A commit's hook fires within this time of it, since git counts whole seconds. */
const HOOK_MS = 2000;

/** Finds the handoffs that belong to the changes of one file. Each bundle is parsed once. */
export class Links {
  private readonly store: Store;
  private readonly bundles = new Map<string, Promise<Bundle | undefined>>();
  private readonly patchIds: Promise<ReadonlyMap<string, string>>;
  private revisions: Promise<Revision[] | null> | undefined;
  private mergeFinder: Promise<MergeFinder> | undefined;
  private readonly textOf = memoize(async (path: string) => (await textsAt(this.store, path)).join("\n"));
  /** One change's commit is the next one's parent, so each is asked for several times. */
  readonly onCommit = memoize((commit: string) => findEntries(this.store, { commit }));

  constructor(store: Store, changes: readonly Change[]) {
    this.store = store;
    const spans = changes.flatMap(({ commit: { id, parent } }) => (id && parent ? span(parent, id) : []));
    this.patchIds = patchIdsOfSpans(store.repository, store.layers.length > 0 ? spans : [], 3);
  }

  read(entry: Entry): Promise<Bundle | undefined> {
    const bundle = this.bundles.get(entry.id) ?? readOrSkip(this.store, entry).then((handoff) => handoff?.bundle);
    this.bundles.set(entry.id, bundle);
    return bundle;
  }

  /** Those that the store's indexes tie to the commit. */
  async indexed(change: Change): Promise<Link[]> {
    const { id, tree, parent } = change.commit;
    const patchId = parent && (await this.patchIds).get(span(parent, id));
    const under = async (key: Key | null): Promise<Entry[]> => (key ? findEntries(this.store, key) : []);
    const [onCommit, onTree, onPatch, onParent] = await Promise.all([
      id ? this.onCommit(id) : [],
      under(tree ? { tree } : null),
      under(patchId ? { patchId } : null),
      parent ? this.onCommit(parent) : [],
    ]);
    const links: Link[] = [];
    for (const entry of lastOfEachSession([...onCommit, ...onTree, ...onPatch])) {
      const isIn = (entries: Entry[]): boolean => entries.some((each) => each.id === entry.id);
      const basis = entry.head === id ? "commit" : isIn(onCommit) ? "rewrite" : isIn(onTree) ? "tree" : "patch-id";
      links.push(...(await this.link(entry, basis, change)));
    }
    const before = await this.naming(change, onParent.filter(isDirty));
    for (const entry of lastOfEachSession(before, links)) {
      const bundle = await this.read(entry);
      if (bundle && holdsVersion(bundle, change)) links.push({ entry, bundle, basis: "content" });
    }
    return [...links, ...(await this.related(change, links, before))];
  }

  /** Those that only their content ties to it, among the `most` before and the `most` after it in time. */
  async nearby(change: Change, most: number): Promise<{ links: Link[]; isCut: boolean }> {
    const { repository } = this.store;
    const { commit } = change;
    const [around, following] = await Promise.all([
      rowsAround(this.store, commit.authoredAt, NEARBY_MS, most),
      this.onNextCommits(commit.id, Math.min(most, MOST_NEXT_COMMITS)),
    ]);
    const { isCut } = around;
    const rows = [...new Map([...around.rows, ...following].map((row) => [row.id, row])).values()].sort(newestRowFirst);
    const mayBeCause = async (path: string): Promise<boolean> =>
      (await this.names(path, change)) && !beganAfter(await this.textOf(path), lastMomentOf(commit));
    const found = await Promise.all(
      rows.map(async (row) => ((await mayBeCause(bundlePath(row.name))) ? loadEntry(this.store, row) : null)),
    );
    const entries = found.flatMap((entry) => (entry && !isClosing(entry) ? entry : []));
    if (entries.length === 0) return { links: [], isCut };
    const later = entries.filter(({ created_at }) => Date.parse(created_at) >= commit.authoredAt);
    const earlier = entries.filter((entry) => !later.includes(entry) && (isDirty(entry) || isBackfill(entry)));
    const heads = later.flatMap(({ head }) => (head?.length === commit.id.length ? head : []));
    const originals = await withSameAuthorship(repository, commit.id, heads);

    const links: Link[] = [];
    // A session's first handoff after the commit knows the most about it.
    for (const entry of [...onePerSession(later.reverse()), ...onePerSession(earlier)]) {
      const bundle = await this.read(entry);
      if (!bundle) continue;
      const basis = await this.basisOfNearby(entry, bundle, change, originals);
      const tie = basis ? { basis } : isBackfill(entry) && (await tieOfBackfill(repository, bundle, change));
      if (tie) links.push({ entry, bundle, ...tie });
    }
    if (links.every(({ basis }) => basis === "time")) links.push(...(await this.merged(change, entries)));
    return { links: [...links, ...(await this.related(change, links, []))], isCut };
  }

  /** A session may be exported long after its work, and its handoff then lies on one of the commits that followed. */
  private async onNextCommits(commit: string, most: number): Promise<Row[]> {
    if (this.store.layers.length === 0) return [];
    this.revisions ??= listRevisions(this.store.repository, "HEAD", MOST_REVISIONS);
    const revisions = (await this.revisions) ?? [];
    const position = revisions.findIndex((each) => each.commit === commit);
    const next = position < 0 ? [] : revisions.slice(Math.max(0, position - most), position);
    const rows = await Promise.all(next.map((each) => listRows(this.store, indexRange({ commit: each.commit }))));
    return rows.flat().slice(-most);
  }

  private async basisOfNearby(
    entry: Entry,
    bundle: Bundle,
    change: Change,
    originals: string[],
  ): Promise<Basis | null> {
    const { repository } = this.store;
    const { commit } = change;
    if (holdsVersion(bundle, change)) return "content";
    if (madeCommit(wholeSession(bundle), { ...commit, paths: [] })) return "made-commit";
    const delay = Date.parse(entry.created_at) - commit.authoredAt;
    if (!entry.head || delay < 0 || bundle.author !== commit.author) return null;
    if (await isAncestor(repository, commit.id, entry.head)) return "time";
    const isOriginal = originals.includes(entry.head) || (entry.trigger === "commit" && delay < HOOK_MS);
    const isCopy = commit.committedAt > commit.authoredAt;
    return isOriginal && isCopy && !(await isAncestor(repository, entry.head, commit.id)) ? "author-date" : null;
  }

  /** A squash onto a branch that has moved on keeps neither the tree nor, always, the patch id. */
  private async merged(change: Change, entries: Entry[]): Promise<Link[]> {
    const { id, committedAt } = change.commit;
    const isWork = (entry: Entry): boolean =>
      entry.head !== id &&
      Date.parse(entry.created_at) <= committedAt + HOOK_MS &&
      (!!entry.patch_id || isDirty(entry));
    const withWork = entries.filter(isWork);
    // Only a branch's last handoff has all of its work, and that one may be about other files.
    const branches = [...new Set(withWork.flatMap(({ branch }) => branch ?? []))];
    const lasts = await Promise.all(branches.map(async (branch) => (await this.newest({ branch })).find(isWork) ?? []));
    const tips = [...lasts.flat(), ...withWork].filter(
      (entry, index, all) => all.findIndex(({ task }) => task === entry.task) === index,
    );
    if (tips.length === 0) return [];
    this.mergeFinder ??= import("../find/merged/merged.ts").then(({ mergeFinder }) => mergeFinder(this.store));
    const mergedIn = await (await this.mergeFinder)(tips);
    const arrived = tips.filter(({ task }) => mergedIn.get(task) === id);
    const elsewhere = tips.filter(({ task }) => !mergedIn.has(task));
    const links = await Promise.all(arrived.map((entry) => this.link(entry, "merged", change)));
    return [
      ...links.flat(),
      ...(await listedInMessage(this.store, change.commit, elsewhere, (entry) => this.read(entry))),
    ];
  }

  /** Other sessions of the same work: all on a branch that was squashed, or those that left the file uncommitted. */
  private async related(change: Change, links: readonly Link[], onParent: readonly Entry[]): Promise<Link[]> {
    const found: Link[] = [];
    for (const { entry: anchor, bundle: anchored, isSquashed = false, isByMessage = false } of links) {
      if (!anchor) continue;
      const branch = isSquashed && anchor.branch ? await this.before(anchor, { branch: anchor.branch }) : [];
      const others = [...(await this.before(anchor, { task: anchor.task })), ...branch, ...onParent].filter(
        (entry) => entry.branch === anchor.branch && (isDirty(entry) || (isSquashed && entry.patch_id)),
      );
      for (const entry of lastOfEachSession(await this.naming(change, others), [...links, ...found])) {
        const bundle = await this.read(entry);
        const git = bundle?.workspace.git;
        if (!bundle || !git) continue;
        const isSameWork = isSquashed
          ? await this.buildsOn(anchored, bundle)
          : git.dirty.some(({ path }) => change.names.includes(path)) &&
            (entry.task === anchor.task || bundle.author === anchored.author);
        if (isSameWork) found.push({ entry, bundle, basis: "same-work", isSquashed, isByMessage });
      }
    }
    return found;
  }

  /** The name of a branch is used again, so it alone proves nothing. */
  private async buildsOn(later: Bundle, earlier: Bundle): Promise<boolean> {
    const [own, other] = [later.workspace.git, earlier.workspace.git];
    if (later.task.id === earlier.task.id || (own?.base && own.base === other?.base)) return true;
    return Boolean(own?.head && other?.head && (await isAncestor(this.store.repository, other.head, own.head)));
  }

  private async before(anchor: Entry, key: Key): Promise<Entry[]> {
    return (await this.newest(key)).filter((entry) => entry.id !== anchor.id && newestFirst(anchor, entry) < 0);
  }

  private async newest(key: Key): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const entry of walkEntries(this.store, key)) if (entries.push(entry) === MOST_RELATED) break;
    return entries;
  }

  private async link(entry: Entry, basis: Basis, { commit }: Change): Promise<Link[]> {
    const bundle = await this.read(entry);
    if (!bundle) return [];
    const isCopy = basis !== "commit" && basis !== "rewrite" && commit.id !== UNCOMMITTED;
    const isSquashed = isCopy && !!entry.head && !(await isAncestor(this.store.repository, entry.head, commit.id));
    return [{ entry, bundle, basis, isSquashed }];
  }

  private async naming(change: Change, entries: readonly Entry[]): Promise<Entry[]> {
    const named = await Promise.all(entries.map((entry) => this.names(entry.path, change)));
    return entries.filter((_, index) => named[index]);
  }

  /** Spares parsing the bundles that do not name the file. */
  private async names(path: string, change: Change): Promise<boolean> {
    const text = await this.textOf(path);
    return change.names.some((name) => text.includes(verbatimPart(name)));
  }
}

/** Whether it saw the file uncommitted, byte for byte as the change left it. */
export function holdsVersion({ workspace }: Bundle, { names, blob }: Change): boolean {
  return blob !== null && !!workspace.git?.dirty.some((file) => file.blob === blob && names.includes(file.path));
}

function lastMomentOf({ authoredAt, committedAt }: LoggedCommit): number {
  return Math.max(authoredAt, committedAt) + HOOK_MS;
}

function isDirty({ fingerprint, head_tree }: Entry): boolean {
  return fingerprint !== head_tree;
}

function lastOfEachSession(entries: readonly Entry[], known: readonly Link[] = []): Entry[] {
  const taken = new Set(known.flatMap(({ entry }) => (entry ? sessionKey(entry) : [])));
  const fresh = entries.filter((entry) => !isClosing(entry) && !taken.has(sessionKey(entry)));
  return onePerSession(fresh.sort(newestFirst));
}

/** The first of each. */
function onePerSession(entries: readonly Entry[]): Entry[] {
  const seen = new Set<string>();
  return entries.filter((entry) => !seen.has(sessionKey(entry)) && seen.add(sessionKey(entry)));
}

/** Anyone can write any session's id, so another clone's handoff never takes the place of one of ours. */
function sessionKey({ local, task, provider, session_id }: Entry): string {
  return [local, provider, session_id ?? task].join("\n");
}
