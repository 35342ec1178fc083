import { asInteger, asObject, asString, isObject, type JsonObject } from "../../../base/json.ts";
import { isWithin } from "../../../base/paths.ts";
import { currentFiles, type RolloutFile } from "./files.ts";
import { kindOf } from "./kinds.ts";
import { findInHead, openRollout, type Rollout } from "./rollout.ts";

/** What a rollout's `session_meta` says. Every field is absent where that record is lost. */
export interface Header {
  id: string | undefined;
  cwd: string | undefined;
  git: { url: string | undefined; commit: string | undefined } | undefined;
  /** Started by Codex itself: a subagent, a review or a background job. */
  isHelper: boolean;
  /** Such a file keeps a record of each command, and a turn that is taken back leaves it by a revert. */
  isPaginated: boolean;
  parentId: string | undefined;
  forkedFromId: string | undefined;
  /** Where a subagent's own records start, after the copy of its parent's. */
  startOrdinal: number | undefined;
  /** The file whose first records come before this one's. */
  base: { rolloutId: string; endOrdinal: number | undefined; endByte: number | undefined } | undefined;
}

/** Every file that a user names is offered to this reader, so another agent's must be given up early. */
const MOST_UNKNOWN = 50;

/** Undefined for a file that does not start with known records. */
export function readHeader(rollout: Rollout): Header | undefined {
  let unknown = 0;
  const found = findInHead(rollout, (record) => {
    const kind = kindOf(record);
    if (kind) return toHeader(kind === "session_meta" ? asObject(record.payload) : {});
    return ++unknown > MOST_UNKNOWN ? null : undefined;
  });
  return found ?? undefined;
}

function toHeader(meta: JsonObject): Header {
  const { git, history_base: base } = meta;
  const source = asObject(meta.source);
  const spawn = asObject(asObject(source.subagent).thread_spawn);
  return {
    id: asString(meta.id),
    cwd: asString(meta.cwd),
    git: isObject(git) ? { url: asString(git.repository_url), commit: asString(git.commit_hash) } : undefined,
    isHelper: "subagent" in source || "internal" in source,
    isPaginated: meta.history_mode === "paginated",
    parentId: asString(meta.parent_thread_id) ?? asString(spawn.parent_thread_id),
    forkedFromId: asString(meta.forked_from_id),
    startOrdinal: asInteger(meta.subagent_history_start_ordinal),
    base: isObject(base)
      ? {
          // The field is named for a thread, but after a revert it holds the id of one of the thread's files.
          rolloutId: asString(base.thread_id) ?? "",
          endOrdinal: asInteger(base.end_ordinal_exclusive),
          endByte: asInteger(base.end_byte_offset),
        }
      : undefined,
  };
}

/** A file of a thread's history, and how much of it belongs there. */
export interface Segment {
  rollout: Rollout;
  header: Header;
  endOrdinal?: number | undefined;
  endByte?: number | undefined;
}

interface History {
  /** Oldest first. */
  segments: Segment[];
  /** Why the start is missing, if it is. */
  gap?: string;
}

/**
 * Follows forks and reverts back to the first file. A base is looked up by id among the store's own files, so no
 * record can name a path.
 */
export async function historyOf(last: Segment, storeFiles: () => readonly RolloutFile[]): Promise<History> {
  const segments = [last];
  const withGap = (why: string): History => ({
    segments,
    gap: `This session continues an earlier one that ${why}, so its start is missing.`,
  });

  for (let segment = last; segment.header.base; ) {
    const { rolloutId, endOrdinal, endByte } = segment.header.base;
    const base = await openSegment(storeFiles().filter((file) => (file.revertId ?? file.threadId) === rolloutId));
    if (!base || endOrdinal === undefined) return withGap("is not in Codex's history or cannot be read");
    if (segments.some(({ rollout }) => rollout.path === base.rollout.path)) return withGap("leads back to itself");
    if (!isSameProject(base.header, last.header)) return withGap("belongs to another project");
    segment = { ...base, endOrdinal: Math.min(endOrdinal, segment.endOrdinal ?? endOrdinal), endByte };
    segments.unshift(segment);
  }
  return { segments };
}

/** The current one of a thread's files, or undefined if there is none that can be read. */
export async function openSegment(files: readonly RolloutFile[]): Promise<Segment | undefined> {
  const [file] = currentFiles(files);
  const rollout = file && (await openRollout(file.path).catch(() => undefined));
  const header = rollout && readHeader(rollout);
  return header && { rollout, header };
}

/** Leave to read a session does not reach one of another project. A fork may well lie in another worktree, though. */
function isSameProject(base: Header, fork: Header): boolean {
  if (base.cwd === undefined || fork.cwd === undefined) return false;
  const [inside, around] = [isWithin(fork.cwd, base.cwd), isWithin(base.cwd, fork.cwd)];
  if (inside && around) return true;
  if (!base.git || !fork.git) return inside && !base.git;
  if (base.git.commit && base.git.commit === fork.git.commit) return true;
  return base.git.url === fork.git.url && (base.git.url !== undefined || inside || around);
}
