import { shortId } from "../base/text.ts";
import type { Cleared } from "../core/bundle/handoff.ts";
import type { NewFile } from "../git/fast-import.ts";
import type { Remote } from "../git/remotes.ts";
import { type Addition, commitAdditions, planCommits, subjectOf } from "./addition.ts";
import { toArchive } from "./encryption/archive.ts";
import type { EntryRecord } from "./entry.ts";
import { findEntries, isForgotten } from "./find.ts";
import { type CarriedFiles, handoffFiles } from "./handoff-files.ts";
import {
  bundlePath,
  encryptedCommitPath,
  encryptedPath,
  linkPath,
  NOTES_REF,
  nameOf,
  signaturePath,
} from "./layout.ts";
import { entryFiles, linkedCommits, linkFiles } from "./links.ts";
import type { Attachment } from "./notes.ts";
import { baseOf, changeRemote } from "./remote.ts";
import { findCopies, onlyLayer, type Snapshot } from "./snapshot.ts";
import type { Base, Store } from "./store.ts";

/** All that a push may add to one remote. Of the local store, only links to rewritten commits are read besides. */
export interface Publication<Handoff extends OutgoingHandoff = OutgoingHandoff> {
  remote: Remote;
  handoffs: Handoff[];
  /** Handoffs that the remote has already. They may gain links, and are never sent again. */
  present: EntryRecord[];
  signatures: LateSignature[];
  /** True if the notes may hold only ids. Beside an encrypted handoff, they always do. */
  wordless: boolean;
}

/** For a handoff that the remote has already, in plain text. */
export interface LateSignature {
  record: EntryRecord;
  signature: Buffer;
}

export interface OutgoingHandoff {
  record: EntryRecord;
  text: string;
  carried: CarriedFiles;
  signature?: Buffer | undefined;
  /** The id of the stored handoff: its own, or that of the one from which it was sealed again. */
  source: string;
  /** Null sends it in plain text. With `again`, it replaces an encrypted copy that is there. */
  encryption: { recipients: readonly string[]; again: boolean } | null;
}

/**
 * Adds what it lacks of these handoffs to the tip of a remote that was just fetched. Local history never travels: it
 * holds every private handoff.
 */
export async function publish(
  store: Store,
  publication: Cleared<Publication>,
): Promise<{ forgotten: string[]; notesRefusal: string | null }> {
  let forgotten: string[] = [];
  const notesRefusal = await changeRemote(store, publication.remote, {
    replaces: false,
    hint:
      "The handoffs are still in this clone. If the remote takes only branches, run " +
      "`git config handoff.ref refs/heads/handoff-store`; or pass on a file made by `git handoff export --output FILE`.",
    async build(base) {
      const plan = await additionsTo(store, base, publication);
      forgotten = plan.forgotten;
      return plan.additions.length > 0 ? commitAdditions(store, base, plan.additions) : null;
    },
  });
  return { forgotten, notesRefusal };
}

/** The commits that `publish` would push. */
export async function previewPublication(
  store: Store,
  publication: Cleared<Publication>,
): Promise<{ ref: string; subject: string; files: NewFile[] }[]> {
  const base = await baseOf(store, publication.remote);
  const { commits, noteCommits } = await planCommits(
    store,
    base,
    (await additionsTo(store, base, publication)).additions,
  );
  if (base.partial?.failure) throw base.partial.failure;
  return [
    ...commits.map((commit) => ({ ref: store.ref, ...commit })),
    ...noteCommits.map((commit) => ({ ref: NOTES_REF, ...commit })),
  ];
}

/** In which form a remote's own store holds a handoff, if it does. */
export async function formIn(there: Snapshot, record: EntryRecord): Promise<"plain" | "encrypted" | null> {
  const name = nameOf(record);
  if ((await findCopies(there, bundlePath(name))).length > 0) return "plain";
  return (await findCopies(there, encryptedPath(name))).length > 0 ? "encrypted" : null;
}

/** False if the remote has it already, in a form that stays. */
export async function isNeeded(there: Snapshot, { record, encryption }: OutgoingHandoff): Promise<boolean> {
  const form = await formIn(there, record);
  return form === null || (form === "encrypted" && encryption?.again === true);
}

async function additionsTo(store: Store, base: Base, { handoffs, present, signatures, wordless }: Publication) {
  const there = onlyLayer(store, base.layer);
  const additions = await Promise.all(present.map((record) => newLinks(store, there, record, record.id)));
  for (const { record, signature } of signatures) {
    const files = [{ path: signaturePath(nameOf(record)), content: signature }];
    if (await formIn(there, record)) additions.push({ subject: `Sign ${shortId(record.id)}`, files, attachments: [] });
  }
  const forgotten: string[] = [];
  for (const handoff of handoffs) {
    const { record, source, encryption } = handoff;
    // The race that was lost may have been against a `forget`.
    if ((await isForgotten(store, record.id)) || (await isForgotten(store, source))) forgotten.push(record.id);
    else if (!(await isNeeded(there, handoff))) additions.push(await newLinks(store, there, record, source));
    else {
      const links = await linkedCommits(store, source);
      additions.push(
        encryption ? await newEncrypted(handoff, encryption.recipients, links) : newHandoff(handoff, links),
      );
    }
  }
  return { additions: additions.flatMap((addition) => (addition ? [{ wordless, ...addition }] : [])), forgotten };
}

function newHandoff({ record, text, carried, signature }: OutgoingHandoff, links: readonly string[]): Addition {
  return {
    subject: subjectOf(record),
    files: [...handoffFiles(nameOf(record), text, carried, signature), ...entryFiles(record, links)],
    attachments: attachmentsOf(record, links),
  };
}

async function newEncrypted(
  handoff: OutgoingHandoff,
  recipients: readonly string[],
  links: readonly string[],
): Promise<Addition> {
  const { encryptArchive } = await import("./encryption/age.ts");
  const { record, text, carried, signature } = handoff;
  const name = nameOf(record);
  const content = await encryptArchive(toArchive({ record, text, carried, signature, recipients }), recipients);
  const onHead = record.head ? [{ path: encryptedCommitPath(name, record.head), content: "" }] : [];
  return {
    subject: `Encrypted handoff ${shortId(record.id)}`,
    files: [
      { path: encryptedPath(name), content },
      ...onHead,
      ...links.flatMap((commit) => emptyLinkFiles(name, commit)),
    ],
    attachments: attachmentsOf(record, links),
    wordless: true,
  };
}

function attachmentsOf(record: EntryRecord, links: readonly string[]): Attachment[] {
  return [...(record.head ? [record.head] : []), ...links].map((commit) => ({ commit, record }));
}

function emptyLinkFiles(name: string, commit: string): NewFile[] {
  return [encryptedCommitPath(name, commit), linkPath(name, commit)].map((path) => ({ path, content: "" }));
}

/** With the remote's own copy of the entry, or with none, so that a link makes no text readable. */
async function newLinks(
  here: Snapshot,
  there: Snapshot,
  record: EntryRecord,
  source: string,
): Promise<Addition | null> {
  const { id } = record;
  const [ours, theirs] = await Promise.all([linkedCommits(here, source), linkedCommits(there, id)]);
  const links = ours.filter((commit) => !theirs.includes(commit));
  if (links.length === 0 || (await isForgotten(here, id))) return null;
  const subject = `Link ${shortId(id)} to rewritten commits`;
  if ((await formIn(there, record)) === "encrypted") {
    // The notes of a store that holds an encrypted handoff take only the id from its record.
    const attachments = links.map((commit) => ({ commit, record }));
    return { subject, files: links.flatMap((commit) => emptyLinkFiles(nameOf(record), commit)), attachments };
  }
  const [entry] = await findEntries(there, { idPrefix: id });
  if (!entry) return null;
  return {
    subject,
    files: links.flatMap((commit) => linkFiles(entry, commit)),
    attachments: links.map((commit) => ({ commit, record: entry })),
  };
}
