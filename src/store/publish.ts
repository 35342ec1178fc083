import type { Bundle } from "../core/bundle.ts";
import { shortId } from "../core/text.ts";
import type { NewFile } from "../git/fast-import.ts";
import type { Remote } from "../git/remotes.ts";
import { type Addition, commitAdditions, subjectOf } from "./addition.ts";
import { damaged, type Entry, keysOf } from "./entry.ts";
import { indexPath, nameOf, patchPath } from "./layout.ts";
import { linkedCommits, linkFiles } from "./links.ts";
import { blobsAt, readVerified } from "./read.ts";
import { changeRemote } from "./remote.ts";
import { findCopies, onlyLayer, type Snapshot } from "./snapshot.ts";
import type { Store } from "./store.ts";
import { isForgotten } from "./tombstones.ts";

/** A handoff that passed its checks, with every file that it needs in another store. */
export interface Parcel {
  entry: Entry;
  bundle: Bundle;
  files: NewFile[];
  /** The commits that it was attached to after a rewrite. */
  links: string[];
}

export async function packParcel(store: Store, entry: Entry): Promise<Parcel> {
  const name = nameOf(entry);
  const [{ handoff, blob }, [patch], links] = await Promise.all([
    readVerified(store, entry),
    blobsAt(store, patchPath(name)),
    linkedCommits(store, entry.id),
  ]);
  const carries = handoff.bundle.workspace.changes !== null;
  if (carries && !patch) throw damaged(entry.id, "says that it carries work, but its patch is missing");
  const files = [
    { path: entry.path, blob },
    ...(carries && patch ? [{ path: patchPath(name), blob: patch }] : []),
    ...keysOf(entry).map((key) => ({ path: indexPath(key, name), blob: entry.record })),
  ];
  return { entry, bundle: handoff.bundle, files, links };
}

/**
 * Copies the parcels onto the tip of a remote that was just fetched. Local history never travels: it holds every
 * private handoff.
 */
export async function publish(
  store: Store,
  remote: Remote,
  parcels: readonly Parcel[],
): Promise<{ forgotten: Entry[]; notesRefusal: string | null }> {
  let forgotten: Entry[] = [];
  const notesRefusal = await changeRemote(store, remote, {
    replaces: false,
    hint:
      "The handoffs are still in this clone. If the remote takes only branches, run " +
      "`git config handoff.ref refs/heads/handoff-store`; or pass on a file made by `git handoff show --format yaml`.",
    async build(base) {
      // The race that was lost may have been against a `forget`.
      const hidden = await Promise.all(parcels.map(({ entry }) => isForgotten(store, entry.id)));
      forgotten = parcels.filter((_, index) => hidden[index]).map(({ entry }) => entry);
      const there = onlyLayer(store, base.layer);
      const missing = parcels.filter((_, index) => !hidden[index]).map((parcel) => missingPart(there, parcel));
      const additions = (await Promise.all(missing)).filter(({ files }) => files.length > 0);
      return additions.length > 0 ? commitAdditions(store, base, additions) : null;
    },
  });
  return { forgotten, notesRefusal };
}

async function missingPart(there: Snapshot, { entry, files, links }: Parcel): Promise<Addition> {
  const [copies, linked] = await Promise.all([findCopies(there, entry.path), linkedCommits(there, entry.id)]);
  const isNew = copies.length === 0;
  const newLinks = links.filter((commit) => !linked.includes(commit));
  const commits = isNew && entry.head ? [entry.head, ...newLinks] : newLinks;
  return {
    subject: isNew ? subjectOf(entry) : `Link ${shortId(entry.id)} to rewritten commits`,
    files: [...(isNew ? files : []), ...newLinks.flatMap((commit) => linkFiles(entry, commit))],
    attachments: commits.map((commit) => ({ commit, record: entry })),
  };
}
