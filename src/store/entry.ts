import * as z from "zod/mini";
import { HandoffError } from "../base/errors.ts";
import { asInteger, asObject, parseJson } from "../base/json.ts";
import { oneLine, shortId } from "../base/text.ts";
import { FORMAT, ID, OBJECT_ID } from "../core/bundle/handoff.ts";
import type { Bundle } from "../core/bundle/schema.ts";
import { idOfName, type Key, nameOf } from "./layout.ts";

export const ENTRY_BYTES = 64 * 1024;
export const MAX_ANCESTORS = 256;
const TITLE_LENGTH = 200;

/** Built on first use: a first export reads no entry. */
let schema: ReturnType<typeof recordSchema> | undefined;

function recordSchema() {
  const Id = z.string().check(z.regex(ID));
  const ObjectId = z.string().check(z.regex(OBJECT_ID));

  return z.object({
    format: z.literal(FORMAT),
    id: Id,
    task: Id,
    parent: z.nullable(Id),
    /** Short ids, the parent's first. Most of a chain is never published, and these bridge the gaps. */
    ancestors: z.array(z.string().check(z.regex(/^[0-9a-f]{8}$/))),
    state: z.string(),
    created_at: z.iso.datetime({ offset: true }),
    trigger: z.string(),
    branch: z.nullable(z.string()),
    head: z.nullable(ObjectId),
    head_tree: z.nullable(ObjectId),
    fingerprint: z.nullable(ObjectId),
    patch_id: z.nullable(ObjectId),
    provider: z.nullable(z.string()),
    session_id: z.nullable(z.string()),
    title: z.string(),
    /** The bundle as it was written, so that a list can notice another one in its place without reading it. */
    blob: ObjectId,
  });
}

/** What the indexes hold of a handoff: one line of JSON. */
export type EntryRecord = z.output<ReturnType<typeof recordSchema>>;

export interface Entry extends EntryRecord {
  /** The bundle's path in the store. */
  path: string;
  /** Made in this clone. */
  local: boolean;
  published: boolean;
  /** The remotes that held it at the last fetch. */
  remotes: string[];
  /** True if a remote holds it encrypted. */
  encrypted?: boolean;
  /** The blob that holds the record. */
  record: string;
}

/** `absorbed`: the task was begun by mistake, and `--parent` has moved its session to the right one. */
export type ClosingTrigger = "close" | "absorbed";

/** Such a handoff only repeats its parent, and marks the task as done. */
export function isClosing({ trigger }: Pick<EntryRecord, "trigger">): boolean {
  return trigger === "close" || trigger === "absorbed";
}

/** Made by `export --all`, long after its session. It is found and published only by name: never as the current work. */
export function isBackfill({ trigger }: Pick<EntryRecord, "trigger">): boolean {
  return trigger === "backfill";
}

/** The fields of an entry that repeat its bundle. */
export function factsOf({ id, task, created_at, trigger, source, workspace: { git } }: Bundle) {
  return {
    id,
    task: task.id,
    parent: task.parent,
    state: task.state,
    created_at,
    trigger,
    branch: git?.branch ?? null,
    head: git?.head ?? null,
    fingerprint: git?.fingerprint ?? null,
    patch_id: git?.patch_id ?? null,
    provider: source?.provider ?? null,
    session_id: source?.session_id ?? null,
  };
}

/** Every key under which a handoff is indexed when it is written. */
export function keysOf(record: EntryRecord): Key[] {
  const trees = new Set([record.fingerprint, record.head_tree].filter((tree) => tree !== null));
  return [
    { all: true },
    { idPrefix: record.id },
    { task: record.task },
    ...(record.session_id === null ? [] : [{ session: { id: record.session_id } }]),
    ...(record.branch === null ? [] : [{ branch: record.branch }]),
    ...(record.head === null ? [] : [{ commit: record.head }]),
    ...(record.patch_id === null ? [] : [{ patchId: record.patch_id }]),
    ...[...trees].map((tree) => ({ tree })),
  ];
}

/** Paths hold only part of a key, and a stranger can file an entry anywhere. Any commit may have been linked to it. */
export function matchesKey(record: EntryRecord, key: Key): boolean {
  if ("task" in key) return record.task.startsWith(key.task);
  if ("branch" in key) return record.branch === key.branch;
  if ("tree" in key) return record.fingerprint === key.tree || record.head_tree === key.tree;
  if ("patchId" in key) return record.patch_id === key.patchId;
  if ("idPrefix" in key) return record.id.startsWith(key.idPrefix);
  if (!("session" in key)) return true;
  return record.session_id === key.session.id && record.provider === (key.session.provider ?? record.provider);
}

/** Validates the entry that is filed under `name`. It may be a stranger's text. */
export function parseRecord(bytes: Buffer | null, name: string): EntryRecord | HandoffError {
  const label = `Handoff ${shortId(idOfName(name))}`;
  const value = bytes && parseJson(bytes.toString());
  const format = asInteger(asObject(value).format) ?? FORMAT;
  if (format > FORMAT) {
    return new HandoffError("newer-format", `${label} has format ${format}, and this release reads ${FORMAT}.`, {
      hint: "Upgrade git-handoff to read it.",
    });
  }
  schema ??= recordSchema();
  const { data } = schema.safeParse(value);
  if (data && nameOf(data) === name) return { ...data, title: oneLine(data.title, TITLE_LENGTH) };
  return damaged(idOfName(name), "has an index entry that is not valid");
}

export function damaged(id: string, fault: string): HandoffError {
  return new HandoffError("invalid-bundle", `Handoff ${shortId(id)} ${fault}.`, {
    hint: `Ask its author to export it again. \`git handoff forget ${shortId(id)}\` removes it.`,
  });
}

/** True only if it is known that nothing was uncommitted. */
export function isClean({ fingerprint, head_tree }: Entry): boolean {
  return fingerprint !== null && fingerprint === head_tree;
}
