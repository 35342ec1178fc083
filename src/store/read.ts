import { digestOf } from "../base/digest.ts";
import { HandoffError } from "../base/errors.ts";
import { CARRIED_BYTES, DOCUMENT, MIB } from "../base/limits.ts";
import { shortId } from "../base/text.ts";
import type { Handoff } from "../core/bundle/handoff.ts";
import { readHandoffText } from "../core/bundle/read-handoff.ts";
import type { Changes } from "../core/bundle/schema.ts";
import { damaged, type Entry, factsOf } from "./entry.ts";
import { CARRIED_KINDS, type CarriedFiles, type CarriedKind, carriedPath, expectedDigest } from "./handoff-files.ts";
import { nameOf } from "./layout.ts";
import { unlessNotFetched } from "./partial/not-fetched.ts";
import { findCopies, type Snapshot } from "./snapshot.ts";

/** A patch spells binary files out in base 85, and holds both sides of a change. */
export const PATCH_BYTES = 3 * CARRIED_BYTES.total;
/** Parsing is the larger part of most commands, and several of their steps ask for the same few bundles. */
const MOST_PARSED = 8;

/** The bundle, checked against its id and its entry. One good copy in any layer is enough. */
export async function readHandoff(snapshot: Snapshot, entry: Entry): Promise<Handoff> {
  return (await readVerified(snapshot, entry)).handoff;
}

/** For a reader that can go on without it. One that is damaged, or could not be fetched, is noted in `skipped`. */
export function readOrSkip(snapshot: Snapshot, entry: Entry): Promise<Handoff | null> {
  return unlessNotFetched(readUnlessDamaged(snapshot, entry), null);
}

/** A damaged bundle is passed over from then on. One that could not be fetched throws: no other may take its place. */
export async function readUnlessDamaged(snapshot: Snapshot, entry: Entry): Promise<Handoff | null> {
  try {
    return await readHandoff(snapshot, entry);
  } catch (error) {
    if (!isFaultOfBundle(error)) throw error;
    snapshot.skipped.set(entry.id, error);
    return null;
  }
}

/** The handoff, and the blob of the copy that passed the checks. */
async function readVerified(snapshot: Snapshot, entry: Entry): Promise<{ handoff: Handoff; blob: string }> {
  let firstFault: HandoffError | undefined;
  for (const blob of await blobsAt(snapshot, entry.path)) {
    try {
      return { handoff: await readCopy(snapshot, entry, blob), blob };
    } catch (error) {
      if (!isFaultOfBundle(error)) throw error;
      firstFault ??= error;
    }
  }
  throw firstFault ?? damaged(entry.id, "is listed, but its bundle is missing");
}

/** A file beside the bundle, if any. Where layers disagree, the copy with this SHA-256 wins. */
export async function readCarriedFile(
  snapshot: Snapshot,
  entry: Entry,
  kind: CarriedKind,
  sha256?: string,
): Promise<Buffer | null> {
  for (const blob of await blobsAt(snapshot, carriedPath(kind, nameOf(entry)))) {
    const file = await readBlob(snapshot, entry, blob, PATCH_BYTES);
    if (!sha256 || digestOf(file) === sha256) return file;
  }
  return null;
}

/** Those of the files that a bundle describes which the store has. */
export async function readCarried(snapshot: Snapshot, entry: Entry, changes: Changes | null): Promise<CarriedFiles> {
  const carried: CarriedFiles = {};
  for (const kind of CARRIED_KINDS) {
    const digest = expectedDigest(kind, changes);
    const file = digest && (await readCarriedFile(snapshot, entry, kind, digest));
    if (file) carried[kind] = file;
  }
  return carried;
}

export async function blobsAt(snapshot: Snapshot, path: string): Promise<string[]> {
  return [...new Set((await findCopies(snapshot, path)).map(({ blob }) => blob))];
}

async function readCopy(snapshot: Snapshot, entry: Entry, blob: string): Promise<Handoff> {
  const handoff = snapshot.parsed.get(blob) ?? (await parseCopy(snapshot, entry, blob));
  const differing = Object.entries(factsOf(handoff.bundle)).find(
    ([field, value]) => entry[field as keyof Entry] !== value,
  );
  if (differing) throw damaged(entry.id, `was altered: its index entry has another ${differing[0]} than its bundle`);
  return handoff;
}

async function parseCopy(snapshot: Snapshot, entry: Entry, blob: string): Promise<Handoff> {
  const bytes = await readBlob(snapshot, entry, blob, DOCUMENT.bytes);
  const handoff = await readHandoffText(bytes.toString(), `Handoff ${shortId(entry.id)}`);
  if (snapshot.parsed.size === MOST_PARSED) snapshot.parsed.clear();
  snapshot.parsed.set(blob, handoff);
  return handoff;
}

async function readBlob({ objects }: Snapshot, { id }: Entry, blob: string, maxBytes: number): Promise<Buffer> {
  const object = await objects.read(blob, maxBytes);
  if (!object) throw damaged(id, "has a file that is missing from this repository");
  if (object.bytes) return object.bytes;
  const message = `Handoff ${shortId(id)} has a file of ${object.size} bytes, over the limit of ${maxBytes / MIB} MiB.`;
  throw new HandoffError("too-large", message, { hint: "Ask its author to export a smaller one." });
}

function isFaultOfBundle(error: unknown): error is HandoffError {
  return error instanceof HandoffError && ["invalid-bundle", "newer-format", "too-large"].includes(error.code);
}
