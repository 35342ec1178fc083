import { posix } from "node:path";
import type { SessionName } from "../agents/agent.ts";
import { HandoffError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { ID } from "../core/bundle/handoff.ts";
import { fromFlag } from "../views/command-hint.ts";
import { damaged, ENTRY_BYTES, type Entry, type EntryRecord, matchesKey, parseRecord } from "./entry.ts";
import {
  bundlePath,
  indexRange,
  type Key,
  sessionTombstonePath,
  supersededPath,
  tombstoneFolder,
  tombstonePath,
} from "./layout.ts";
import { notFetchedIn, unlessNotFetched } from "./partial/not-fetched.ts";
import { readOrSkip } from "./read.ts";
import { listRows, type Row, walkRows } from "./rows.ts";
import { findCopies, namesIn, onRemote, type Snapshot } from "./snapshot.ts";

/** Trees can repeat each other, so a small hostile store can list junk without end. */
const MAX_SKIPPED = 10_000;

/** Every handoff under a key, oldest first. A branch can have very many: `walkEntries` reads only what is taken. */
export async function findEntries(snapshot: Snapshot, key: Key): Promise<Entry[]> {
  const rows = await listRows(snapshot, indexRange(key));
  const entries = await Promise.all(rows.reverse().map((row) => loadEntry(snapshot, row, key)));
  return entries.filter((entry) => entry !== null);
}

/** The handoffs under a key, newest first. */
export async function* walkEntries(snapshot: Snapshot, key: Key): AsyncGenerator<Entry> {
  for await (const row of walkRows(snapshot, indexRange(key))) {
    const entry = await loadEntry(snapshot, row, key);
    if (entry) yield entry;
  }
}

/** Null for a handoff that is forgotten, does not belong under `key`, or cannot be read, which is then noted. */
export function loadEntry(snapshot: Snapshot, row: Row, key: Key = { all: true }): Promise<Entry | null> {
  return unlessNotFetched(readEntry(snapshot, row, key), null);
}

async function readEntry(snapshot: Snapshot, row: Row, key: Key): Promise<Entry | null> {
  if (snapshot.skipped.has(row.id)) return null;
  const path = bundlePath(row.name);
  const [found, copies, forgotten] = await Promise.all([
    readRecord(snapshot, row),
    findCopies(snapshot, path),
    !snapshot.withForgotten && isForgotten(snapshot, row.id),
  ]);
  if (forgotten) return null;
  if (found instanceof HandoffError) return skip(snapshot, row, found);
  if (copies.length === 0) return skip(snapshot, row, damaged(row.id, "is listed, but its bundle is missing"));
  if (!matchesKey(found, key)) return null;

  const remotes = [...new Set(copies.flatMap(({ layer }) => layer.remote ?? []))];
  const local = copies.some(({ layer }) => layer.remote === null);
  const entry: Entry = { ...found, path, local, published: remotes.length > 0, remotes };
  if (copies.some(({ layer }) => layer.decrypted)) entry.encrypted = true;
  if (snapshot.localOnly && !entry.local) return null;
  const asWritten = copies.some(({ blob }) => blob === entry.blob);
  return asWritten || (await readOrSkip(snapshot, entry)) ? entry : null;
}

/** The first valid record among a row's blobs, or what is wrong with the first. */
export async function readRecord(
  { objects }: Snapshot,
  row: Row,
): Promise<(EntryRecord & { record: string }) | HandoffError> {
  let firstFault: HandoffError | undefined;
  for (const blob of row.blobs) {
    const parsed = parseRecord((await objects.read(blob, ENTRY_BYTES))?.bytes ?? null, row.name);
    if (!(parsed instanceof HandoffError)) return { ...parsed, record: blob };
    firstFault ??= parsed;
  }
  return firstFault ?? damaged(row.id, "has no index entry");
}

function skip({ skipped }: Snapshot, row: Row, fault: HandoffError): null {
  if (skipped.set(row.id, fault).size <= MAX_SKIPPED) return null;
  throw new HandoffError("unreadable-store", `Over ${MAX_SKIPPED} handoffs cannot be read. ${fault.message}`, {
    hint: fault.hint,
  });
}

export function isIdPrefix(text: string): boolean {
  return /^[0-9a-f]{4,16}$/i.test(text);
}

/** The one handoff whose id starts like this, if any. If it is there but cannot be read, that is the error. */
export async function findById(snapshot: Snapshot, prefix: string): Promise<Entry | null> {
  if (!isIdPrefix(prefix)) return null;
  const idPrefix = prefix.toLowerCase();
  const entries = await findEntries(snapshot, { idPrefix });
  const id = onlyId(
    entries.map(({ id }) => id),
    prefix,
    "handoff",
  );
  const fault = id ? undefined : [...snapshot.skipped].find(([skipped]) => skipped.startsWith(idPrefix))?.[1];
  if (fault) throw fault;
  return entries[0] ?? null;
}

/** The task whose id starts like this, or else that of the handoff whose id does. */
export async function findTask(snapshot: Snapshot, prefix: string): Promise<string | null> {
  if (!isIdPrefix(prefix)) return null;
  const start = prefix.toLowerCase();
  const { folder } = indexRange({ task: start });

  const ids = (await namesIn(snapshot, folder)).map((file) => file.slice(0, 16));
  const tasks = ids.filter((id) => id.startsWith(start) && isIdPrefix(id));
  return onlyId(tasks, prefix, "task") ?? (await findById(snapshot, prefix))?.task ?? null;
}

export function onlyId(ids: readonly string[], prefix: string, noun: "handoff" | "task"): string | undefined {
  const distinct = [...new Set(ids)];
  if (distinct.length <= 1) return distinct[0];
  throw new HandoffError("ambiguous", `Several ${noun}s start with ${prefix}: ${distinct.slice(0, 10).join(", ")}.`, {
    hint: "Give more digits of the id.",
  });
}

export function unknownId(snapshot: Snapshot, text: string, noun: "handoff" | "task"): HandoffError {
  const [notFetched] = notFetchedIn(snapshot);
  if (notFetched) return notFetched;
  const shape = isIdPrefix(text) ? "" : " An id is given by its first 4 to 16 hex digits.";
  return new HandoffError("no-handoff", `No ${noun} has the id "${oneLine(text, 80)}".${shape}`, {
    hint: `Run \`git handoff list --all${fromFlag(snapshot.url)}\` to see the ids.`,
  });
}

export async function isOwnHandoff(snapshot: Snapshot, name: string): Promise<boolean> {
  return (await findCopies(onRemote(snapshot, null), bundlePath(name))).length > 0;
}

/** A tombstone in any layer hides the handoff in all of them. */
export async function isForgotten(snapshot: Snapshot, id: string): Promise<boolean> {
  return (await findCopies(snapshot, tombstonePath(id))).length > 0;
}

/** Whether a handoff whose id starts like this was forgotten. */
export async function namesForgotten(snapshot: Snapshot, prefix: string): Promise<boolean> {
  const start = prefix.toLowerCase();
  return isIdPrefix(start) && (await namesIn(snapshot, tombstoneFolder(start))).some((id) => id.startsWith(start));
}

/** Such a handoff is its task's newest only because a later one was forgotten, and may well hold the same text. */
export async function wasSuperseded(snapshot: Snapshot, id: string): Promise<boolean> {
  return (await findCopies(snapshot, supersededPath(id))).length > 0;
}

/** Hooks leave such a session alone. A person may still export it. */
export async function isSessionForgotten(snapshot: Snapshot, session: SessionName): Promise<boolean> {
  return (await findCopies(snapshot, sessionTombstonePath(session.provider, session.id))).length > 0;
}

/** The forgotten ids that start with four or more digits. */
export async function forgottenIds(snapshot: Snapshot, prefix: string): Promise<string[]> {
  const folder = posix.dirname(tombstonePath(prefix));

  return (await namesIn(snapshot, folder)).filter((id) => id.startsWith(prefix) && ID.test(id));
}
