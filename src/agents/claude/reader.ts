import { fstatSync } from "node:fs";
import { basename } from "node:path";
import type { Context } from "../../base/context.ts";
import { HandoffError } from "../../base/errors.ts";
import { asString, asTime, type JsonObject } from "../../base/json.ts";
import { KIB, MIB } from "../../base/limits.ts";
import { normalizePath } from "../../base/paths.ts";
import type { Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { headRecords, tailRecords } from "../kit/json-lines.ts";
import { createScanner, type FolderEntry, newestFirst } from "../kit/scan.ts";
import { unsupportedFormat, withStoreFile } from "../kit/store-files.ts";
import { projectsFolder } from "./folders.ts";
import { liveEvidence } from "./live.ts";
import { isBookkeeping, isKnown, isMessage } from "./records.ts";
import { classifyRecord } from "./user-text.ts";

export const reader: Reader = {
  list: async (context, query) => listSessions(context, query),
  openFile: async (_context, path) => openTranscript(path),
  read: async ({ onProgress }, session, emit) => {
    const { readTranscript } = await import("./parse.ts");
    readTranscript(session.path, emit, { onProgress });
  },
  lastStop: async ({ path }) => (await import("./last-stop.ts")).lastStop(path),
  liveEvidence,
};

const EXTENSION = ".jsonl";
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** A longer folder name is cut here, and ends in a hash. */
const FOLDER_NAME_LENGTH = 200;

function listSessions(context: Context, { roots, alsoIn, id = "", newest }: SessionQuery): SessionScan {
  const store = projectsFolder(context);
  const scanner = createScanner();
  const prefixes = roots?.flatMap(folderPrefixes);
  const mayMatch = (name: string): boolean => prefixes?.some((prefix) => encode(name).startsWith(prefix)) ?? true;
  // Old clients put subagents' files beside the sessions.
  const isWanted = (name: string): boolean =>
    name.startsWith(id) && name.endsWith(EXTENSION) && !name.startsWith("agent-");

  // Another project's broken files are not this listing's problems, hence a scanner of its own.
  const probe = createScanner();
  const isAlsoWanted = ({ name, path, isFolder }: FolderEntry): boolean => {
    const cwd = isFolder && !mayMatch(name) && directoryOf(probe.entries(store, path, isWanted));
    return Boolean(cwd && alsoIn?.(cwd));
  };
  const folders = [
    ...scanner.entries(store, store, mayMatch),
    ...(alsoIn ? probe.entries(store, store).filter(isAlsoWanted) : []),
  ];
  const files = folders.flatMap(({ path, isFolder }) => (isFolder ? scanner.entries(store, path, isWanted) : []));
  for (const { name, path } of newestFirst(files, scanner.result.sessions, newest)) {
    scanner.add(path, () => describe(path, name.slice(0, -EXTENSION.length)));
  }
  return scanner.result;
}

/** How many transcripts of a folder are asked where they ran, until one tells. */
const PROBES = 3;

function directoryOf(transcripts: readonly FolderEntry[]): string | undefined {
  const firstDirectory = (file: number, size: number): string | undefined => {
    for (const { cwd } of headRecords(file, size, { bytes: MIB })) if (typeof cwd === "string") return cwd;
    return undefined;
  };
  for (const { path } of transcripts.slice(0, PROBES)) {
    try {
      const cwd = withStoreFile(path, firstDirectory);
      if (cwd) return cwd;
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
    }
  }
  return undefined;
}

/** A copy may have any name. Then the id is that of the last record, since the first may be another session's. */
function openTranscript(path: string): Session | undefined {
  const name = basename(path, EXTENSION);
  const ends = readEnds(path, name);
  if (ends.holds !== "conversation") return undefined;
  const { sessionId, isSidechain } = ends.last;
  // A subagent's records carry its parent's id.
  if (isSidechain === true) return { ...toSession(path, name, ends), subagentOf: asString(sessionId) ?? null };
  return toSession(path, UUID.test(name) ? name : (asString(sessionId) ?? name), ends);
}

function describe(path: string, id: string): Session | undefined {
  const ends = readEnds(path, id);
  if (ends.holds === "foreign") throw unsupportedFormat("Claude Code", path);
  return ends.holds === "conversation" ? toSession(path, id, ends) : undefined;
}

function toSession(path: string, id: string, { cwd, last, title, updatedAt }: TranscriptEnds): Session {
  const lastCwd = asString(last.cwd);
  return { provider: "claude", id, cwd, ...(lastCwd && lastCwd !== cwd && { lastCwd }), path, title, updatedAt };
}

/** The name is lossy, so this only rules folders out. An accent takes one dash or two, by its Unicode form. */
function folderPrefixes(root: string): string[] {
  const path = normalizePath(root);
  return [...new Set([path, path.normalize("NFC"), path.normalize("NFD")].map(encode))];
}

function encode(path: string): string {
  return path
    .slice(0, FOLDER_NAME_LENGTH)
    .replace(/[^A-Za-z0-9]/g, "-")
    .toLowerCase();
}

/** What the two ends of a transcript tell. */
interface TranscriptEnds {
  /** `nothing`: the file is empty, or the client has only set it up. */
  holds: "conversation" | "nothing" | "foreign";
  cwd: string | null;
  title: string | null;
  /** The last record that names a directory. */
  last: JsonObject;
  updatedAt: string;
}

interface Head extends Pick<TranscriptEnds, "holds" | "cwd" | "last"> {
  prompt: string | undefined;
  titles: JsonObject[];
}

/** Reading stops at the first prompt. The bound is wide because a pasted image makes that a line of megabytes. */
const HEAD_BYTES = 16 * MIB;
/** Every file that a user names is offered to this reader, so another agent's must be given up early. */
const HEAD_RECORDS = { known: 2000, unknown: 50 };
/** The client repeats the title now and then, so that it stays near the end. */
const TITLE_BYTES = 48 * KIB;
const TITLE_LINE = /^\{"type": ?"(?:custom-title|ai-title|summary)"/;

function readEnds(path: string, id: string): TranscriptEnds {
  return withStoreFile(path, (file, size) => {
    const head = readHead(file, size, id);
    const last = lastLocatedRecord(file, size) ?? head.last;
    const title = chooseTitle([...titlesAtEnd(file, size), ...head.titles]) ?? head.prompt ?? null;
    const updatedAt = asTime(last.timestamp) ?? fstatSync(file).mtime.toISOString();
    return { holds: head.holds, cwd: head.cwd ?? asString(last.cwd) ?? null, title, last, updatedAt };
  });
}

function readHead(file: number, size: number, id: string): Head {
  const head: Head = { holds: size > 0 ? "foreign" : "nothing", cwd: null, last: {}, prompt: undefined, titles: [] };
  let ownCwd: string | undefined;
  const count = { known: 0, unknown: 0 };
  for (const record of headRecords(file, size, { bytes: HEAD_BYTES })) {
    const kind = isKnown(record) ? "known" : "unknown";
    if (++count[kind] > HEAD_RECORDS[kind]) break;
    if (kind === "unknown") continue;
    if (head.holds === "foreign") head.holds = "nothing";
    if (record.type === "custom-title" || record.type === "ai-title") head.titles.unshift(record);
    if (isBookkeeping(record)) continue;

    if (typeof record.cwd === "string") head.last = record;
    head.cwd ??= asString(record.cwd) ?? null;
    if (record.sessionId === id) ownCwd ??= asString(record.cwd);
    // Other agents write `user` records too, but without these ids or without `message.content`.
    if (isMessage(record) && ("sessionId" in record || "uuid" in record)) head.holds = "conversation";
    head.prompt = promptIn(record);
    if (head.prompt !== undefined) break;
  }
  return { ...head, cwd: ownCwd ?? head.cwd };
}

function promptIn(record: JsonObject): string | undefined {
  if (record.type !== "user" || record.isSidechain === true) return undefined;
  const said = classifyRecord(record);
  return said.kind === "words" || said.kind === "plan" ? said.text : undefined;
}

function lastLocatedRecord(file: number, size: number): JsonObject | undefined {
  for (const record of tailRecords(file, size, { bytes: 4 * MIB, wanted: (line) => line.includes('"cwd"') })) {
    if (typeof record.cwd === "string" && record.isSidechain !== true) return record;
  }
  return undefined;
}

/** Newest first. An old client's `summary` may describe another session, so it counts only if its leaf is here. */
function titlesAtEnd(file: number, size: number): JsonObject[] {
  const titles: JsonObject[] = [];
  let summary: JsonObject | undefined;
  const wanted = (line: Buffer): boolean =>
    TITLE_LINE.test(line.toString("latin1", 0, 24)) || (summary !== undefined && line.includes(`${summary.leafUuid}`));
  for (const record of tailRecords(file, size, { bytes: TITLE_BYTES, wanted })) {
    if (record.type !== "summary") titles.push(summary && record.uuid === summary.leafUuid ? summary : record);
    else if (typeof record.leafUuid === "string") summary ??= record;
  }
  return titles;
}

function chooseTitle(records: readonly JsonObject[]): string | undefined {
  return ["customTitle", "aiTitle", "summary"]
    .flatMap((field) => records.map((record) => asString(record[field])))
    .find(Boolean);
}
