import { isObject } from "../base/json.ts";
import { DOCUMENT } from "../base/limits.ts";
import type { Bundle } from "../core/bundle/schema.ts";
import { forkNotices, tipsOf } from "./chains.ts";
import { type Entry, matchesKey } from "./entry.ts";
import { findEntries, findTask, loadEntry } from "./find.ts";
import { type Key, nameOf } from "./layout.ts";
import { newestPerTask, type Selection, selectByKey, selectByKeys } from "./newest.ts";
import { unlessNotFetched } from "./partial/not-fetched.ts";
import { blobsAt, readOrSkip } from "./read.ts";
import type { Row } from "./rows.ts";
import type { Snapshot } from "./snapshot.ts";

/** Every condition that is given has to hold. */
export interface ListQuery {
  /** Every handoff, and not only each task's newest. `task` implies it. */
  all?: boolean | undefined;
  branch?: string | undefined;
  task?: string | undefined;
  grep?: string | undefined;
  /** Relative to the repository's root. */
  path?: string | undefined;
  /** The handoff is filed under one of these. */
  keys?: readonly Key[] | undefined;
  /** It was made at this time or later. */
  since?: Date | undefined;
  /** Chooses among those that meet the other conditions. It is given many at once. */
  keep?: ((entries: Entry[]) => Promise<Entry[]>) | undefined;
  limit: number;
}

const BATCH = 200;

export interface Listing {
  /** Newest first. */
  entries: Entry[];
  truncated: boolean;
  notices: string[];
}

/** Null if there is no such task. */
export async function listEntries(snapshot: Snapshot, query: ListQuery): Promise<Listing | null> {
  const task = query.task === undefined ? undefined : await findTask(snapshot, query.task);
  if (task === null) return null;
  const selection = await select(snapshot, { ...query, task });
  const found: AsyncIterable<{ entry: Entry; tips: Entry[] }> =
    query.all || task ? everyAccepted(snapshot, selection) : newestPerTask(snapshot, selection);
  const listing: Listing = { entries: [], truncated: false, notices: [] };
  for await (const { entry, tips } of query.keep ? kept(found, query.keep, query.limit + 1) : found) {
    if (tips[0]?.trigger === "absorbed") continue;
    listing.truncated = listing.entries.length === query.limit;
    if (listing.truncated) break;
    listing.entries.push(entry);
    listing.notices.push(...forkNotices(tips, snapshot.url));
  }
  if (task) listing.notices.push(...forkNotices(tipsOf(await findEntries(snapshot, { task })), snapshot.url));
  return listing;
}

async function* kept<Found extends { entry: Entry }>(
  found: AsyncIterable<Found>,
  keep: NonNullable<ListQuery["keep"]>,
  first: number,
): AsyncGenerator<Found> {
  const batch: Found[] = [];
  const flush = async (): Promise<Found[]> => {
    const chosen = new Set(await keep(batch.map(({ entry }) => entry)));
    return batch.splice(0).filter(({ entry }) => chosen.has(entry));
  };
  let size = Math.min(first, BATCH);
  for await (const item of found) {
    if (batch.push(item) < size) continue;
    yield* await flush();
    size = BATCH;
  }
  yield* await flush();
}

export async function* rowsSince(rows: Selection["rows"], since: Date): AsyncGenerator<Row> {
  const earliest = nameOf({ created_at: since.toISOString(), id: "" });
  for await (const row of rows) {
    if (row.name < earliest) return;
    yield row;
  }
}

async function select(snapshot: Snapshot, { keys, task, branch, grep, path, since }: ListQuery): Promise<Selection> {
  const filters = [...(task ? [{ task }] : []), ...(branch === undefined ? [] : [{ branch }])];
  const source = keys ? await selectByKeys(snapshot, keys) : selectByKey(snapshot, filters[0] ?? { all: true });
  return {
    rows: since ? rowsSince(source.rows, since) : source.rows,
    accepts: async (entry) =>
      (await source.accepts(entry)) &&
      filters.every((key) => matchesKey(entry, key)) &&
      (path === undefined || (await touchesPath(snapshot, entry, path))) &&
      (grep === undefined || (await holdsText(snapshot, entry, grep))),
  };
}

async function* everyAccepted(snapshot: Snapshot, { rows, accepts }: Selection) {
  for await (const row of rows) {
    const entry = await loadEntry(snapshot, row);
    if (entry && (await accepts(entry))) yield { entry, tips: [] };
  }
}

/** Whether a value of the bundle holds the text, in any letter case. */
export async function holdsText(snapshot: Snapshot, entry: Entry, text: string): Promise<boolean> {
  const wanted = text.toLowerCase();
  const handoff = (await mayHold(snapshot, entry, text)) && (await readOrSkip(snapshot, entry));
  return handoff ? valueHolds(handoff.document, wanted) : false;
}

/** Whether the work changed this file, or one in this folder. The path is relative to the repository's root. */
async function touchesPath(snapshot: Snapshot, entry: Entry, wanted: string): Promise<boolean> {
  const handoff = (await mayHold(snapshot, entry, wanted)) && (await readOrSkip(snapshot, entry));
  return handoff ? changesPath(handoff.bundle, wanted) : false;
}

/** The files at a path as text: one, unless layers disagree. One that is too large, or not fetched, is left out. */
export async function textsAt(snapshot: Snapshot, path: string, maxBytes: number = DOCUMENT.bytes): Promise<string[]> {
  const ids = await unlessNotFetched(blobsAt(snapshot, path), []);
  const blobs = await Promise.all(ids.map((id) => unlessNotFetched(snapshot.objects.read(id, maxBytes), null)));
  return blobs.flatMap((blob) => blob?.bytes?.toString() ?? []);
}

/** The longest part of a text that YAML writes as it is, whatever the quoting. */
export function verbatimPart(text: string): string {
  const parts = text.split(/[^\p{L}\p{N} !#-&(-/:-@[\]-`{-~]/u).map((part) => part.trim());
  return parts.reduce((longest, part) => (part.length > longest.length ? part : longest), "");
}

/** Whether a bundle's YAML shows at a glance that all its work began after a time, which spares parsing it. */
export function beganAfter(yaml: string, time: number): boolean {
  if (/^ {4}from: /m.test(yaml)) return false;
  const starts = Array.from(yaml.matchAll(/^ {2}started_at: ["']?([\w:.-]+)["']?$/gm), ([, at = ""]) => Date.parse(at));
  return starts.length > 0 && starts.every((start) => start > time);
}

/** Spares parsing the bundles that cannot match. */
async function mayHold(snapshot: Snapshot, entry: Entry, text: string): Promise<boolean> {
  const part = verbatimPart(text).toLowerCase();
  return (await textsAt(snapshot, entry.path)).some((yaml) => yaml.toLowerCase().includes(part));
}

/** `wanted` is in lower case. */
export function valueHolds(value: unknown, wanted: string): boolean {
  if (typeof value === "string") return value.toLowerCase().includes(wanted);
  return (Array.isArray(value) || isObject(value)) && Object.values(value).some((item) => valueHolds(item, wanted));
}

export function changesPath({ files, workspace }: Bundle, wanted: string): boolean {
  return [...files, ...(workspace.git?.dirty ?? [])].some(({ path }) => isUnder(wanted, path));
}

/** Whether a path is the wanted file, or lies in the wanted folder. Both are relative to the repository's root. */
export function isUnder(wanted: string, path: string): boolean {
  return wanted === "." || path === wanted || path.startsWith(`${wanted}/`);
}
