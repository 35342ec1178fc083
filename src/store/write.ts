import { HandoffError } from "../base/errors.ts";
import { plural, shortId } from "../base/text.ts";
import { FORMAT, type Handoff, OBJECT_ID, type SealedHandoff, titleOf } from "../core/bundle/handoff.ts";
import { blobIdOf } from "../git/object-format.ts";
import { moveRefs } from "../git/refs.ts";
import { type Addition, commitAdditions, subjectOf } from "./addition.ts";
import { ancestorsOf } from "./chains.ts";
import { ENTRY_BYTES, type Entry, type EntryRecord, factsOf, MAX_ANCESTORS } from "./entry.ts";
import { findEntries, isOwnHandoff } from "./find.ts";
import { type CarriedFiles, handoffFiles } from "./handoff-files.ts";
import { bundlePath, NOTES_REF, nameOf, STORE_REF } from "./layout.ts";
import { entryFiles, linkFiles } from "./links.ts";
import { withOwnBlobs } from "./partial/own-blobs.ts";
import { findCopies, treeOf } from "./snapshot.ts";
import { adoptTip, type Store, withLocalStore } from "./store.ts";

/** Stores a handoff with its index entries and its note, all or nothing. Writing one again changes nothing. */
export async function writeHandoff(store: Store, handoff: SealedHandoff, carried: CarriedFiles = {}): Promise<Entry> {
  const { record, line, addition } = await planHandoff(store, handoff, carried, []);
  const path = bundlePath(nameOf(record));
  await append(store, async () => ((await isOwnHandoff(store, nameOf(record))) ? [] : [addition]));
  const remotes = (await findCopies(store, path)).flatMap(({ layer }) => layer.remote ?? []);
  const blob = blobIdOf(line, store.repository.objectFormat);
  return { ...record, path, local: true, published: remotes.length > 0, remotes, record: blob };
}

/** Stores many in one step, each attached to its `commits` too. Their parents have to be stored already. */
export async function writeHandoffs(
  store: Store,
  handoffs: readonly { handoff: SealedHandoff; commits: readonly string[] }[],
): Promise<void> {
  if (handoffs.length === 0) return;
  const plans = await Promise.all(handoffs.map(({ handoff, commits }) => planHandoff(store, handoff, {}, commits)));
  await append(store, async () => {
    const stored = await Promise.all(plans.map(({ record }) => isOwnHandoff(store, nameOf(record))));
    return plans.filter((_, index) => !stored[index]).map(({ addition }) => addition);
  });
}

async function planHandoff(
  store: Store,
  handoff: SealedHandoff,
  carried: CarriedFiles,
  commits: readonly string[],
): Promise<{ record: EntryRecord; line: Buffer; addition: Addition }> {
  const record = await recordOf(store, handoff);
  const line = Buffer.from(`${JSON.stringify(record)}\n`);
  if (line.length > ENTRY_BYTES) {
    throw new HandoffError("too-large", "The name of the branch or of the session is too long to be indexed.", {
      hint: "Write the handoff to a file with `--output FILE`.",
    });
  }
  const links = commits.filter((commit) => commit !== record.head);
  const files = [...handoffFiles(nameOf(record), handoff.text, carried), ...entryFiles(record, links)];
  const attachments = [...(record.head ? [record.head] : []), ...links].map((commit) => ({ commit, record }));
  return { record, line, addition: { subject: subjectOf(record), files, attachments } };
}

/** A commit, and the one that replaced it. */
export interface Rewrite {
  from: string;
  to: string;
}

/** Attaches the handoffs of rewritten commits to their successors too, and gives the number of new links. */
export async function linkCommits(store: Store, pairs: readonly Rewrite[]): Promise<number> {
  const findLinks = async ({ from, to }: Rewrite) => {
    if (!OBJECT_ID.test(from) || !OBJECT_ID.test(to)) return [];
    const [moved, present] = await Promise.all([from, to].map((commit) => findEntries(store, { commit })));
    const missing = moved?.filter((entry) => !present?.some(({ id }) => id === entry.id)) ?? [];
    return missing.map((record) => ({ commit: to, record }));
  };
  let count = 0;
  await append(store, async () => {
    const attachments = (await Promise.all(pairs.map(findLinks))).flat();
    const files = await withOwnBlobs(
      store,
      attachments.flatMap(({ commit, record }) => linkFiles(record, commit)),
    );
    count = attachments.length;
    return count > 0 ? [{ subject: `Link ${plural(count, "handoff")} to rewritten commits`, files, attachments }] : [];
  });
  return count;
}

export async function recordOf(store: Store, { bundle, text }: Handoff): Promise<EntryRecord> {
  const facts = factsOf(bundle);
  const [head_tree, [parent]] = await Promise.all([
    facts.head && treeOf(store, facts.head),
    facts.parent ? findEntries({ ...store, withForgotten: true }, { idPrefix: facts.parent }) : [],
  ]);
  const ancestors = facts.parent ? [shortId(facts.parent), ...(parent ? ancestorsOf(parent) : [])] : [];
  return {
    format: FORMAT,
    ...facts,
    title: titleOf(bundle),
    head_tree,
    blob: blobIdOf(Buffer.from(text), store.repository.objectFormat),
    ancestors: ancestors.slice(0, MAX_ANCESTORS),
  };
}

/** `plan` runs again after a lost race, and gives none if there is nothing to add. */
function append(store: Store, plan: () => Promise<Addition[]>): Promise<void> {
  return withLocalStore(store, async (base) => {
    const additions = await plan();
    if (additions.length === 0) return true;
    const tips = await commitAdditions(store, base, additions);
    const moved = await moveRefs(store.repository, [
      { ref: STORE_REF, from: base.layer?.tip ?? null, to: tips.store },
      ...(tips.notes ? [{ ref: NOTES_REF, from: base.notes, to: tips.notes }] : []),
    ]);
    if (moved) await adoptTip(store, null, tips.store);
    return moved;
  });
}
