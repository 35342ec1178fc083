import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { basename, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { asObject, asString, asTime, type JsonObject, parseJson } from "../../base/json.ts";
import { KIB, SCANNED_FILES } from "../../base/limits.ts";
import { isWithin } from "../../base/paths.ts";
import type { Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { tailRecords } from "../kit/json-lines.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { readSideFile, unsupportedFormat, withStoreFile } from "../kit/store-files.ts";
import { codexHome } from "./home.ts";
import { currentFiles, findRollouts, homeOfRollout, type RolloutFile, rolloutFile } from "./rollouts/files.ts";
import { historyOf, readHeader, type Segment } from "./rollouts/history.ts";
import { kindOf, mayHold } from "./rollouts/kinds.ts";
import { findInHead, openRollout, type Rollout } from "./rollouts/rollout.ts";
import { readUserText, textOfUserRecord } from "./user-text.ts";

const rolloutReader: Reader = {
  list,
  openFile,
  read: async (context, session, emit) => (await import("./read.ts")).read(context, session, emit),
  lastStop: async ({ path }) => (await import("./last-stop.ts")).lastStop(path),
  liveEvidence: async (context, session) => (await import("./live.ts")).liveEvidence(context, session),
};

// Earlier versions had custom prompts, and recorded only what they made of one.
export const reader = withTypedCommands(rolloutReader, {
  inProject: [],
  ofUser: (context) => [join(codexHome(context), "prompts")],
  prefix: "prompts:",
});

const OPENING_CWD = /^\{[^{\n]*"type":"session_meta","payload":\{[^{}\n]*?"cwd":("(?:[^"\\]|\\.)*")/;

async function list(context: Context, { id = "", roots, alsoIn, newest }: SessionQuery): Promise<SessionScan> {
  const home = codexHome(context);
  const scanner = createScanner();
  const files = findRollouts(home, scanner);
  const candidates = currentFiles(files.filter(({ threadId }) => threadId?.startsWith(id) ?? true));
  const isElsewhere = roots ? elsewhereFilter(roots, alsoIn) : () => false;
  const store = storeIndex(home, files);

  const nearby = candidates.slice(0, SCANNED_FILES).filter(({ path }) => !isElsewhere(path));
  for (const { path, threadId } of newestFirst(nearby, scanner.result.sessions, newest)) {
    try {
      const rollout = await openRollout(path);
      const header = readHeader(rollout);
      if (!header) throw unsupportedFormat("Codex", path);
      if (header.isHelper) continue;
      const session = await describeSession({ rollout, header }, store, threadId);
      if (session.id.startsWith(id)) scanner.result.sessions.push(session);
    } catch (error) {
      scanner.report(path, error);
    }
  }
  return { ...scanner.result, truncated: candidates.length > SCANNED_FILES };
}

async function openFile(context: Context, path: string): Promise<Session | undefined> {
  const rollout = await openRollout(path);
  const header = readHeader(rollout);
  return header && describeSession({ rollout, header }, storeIndex(homeOfRollout(path) ?? codexHome(context)));
}

function storeIndex(home: string, knownFiles?: RolloutFile[]): StoreIndex {
  let files = knownFiles;
  let names: ReturnType<typeof readThreadNames> | undefined;
  return {
    files() {
      files ??= findRollouts(home);
      return files;
    },
    nameOf(threadId) {
      names ??= readThreadNames(home);
      return names.get(threadId);
    },
  };
}

/** Rules out other projects' files, which are most of a store, from one small read each. */
function elsewhereFilter(roots: readonly string[], alsoIn: SessionQuery["alsoIn"]): (path: string) => boolean {
  const buffer = Buffer.allocUnsafe(KIB);
  const isElsewhere = new Map<string, boolean>();
  return (path) => {
    const quoted = OPENING_CWD.exec(readOpening(path, buffer))?.[1];
    if (quoted === undefined) return false;
    if (!isElsewhere.has(quoted)) {
      const cwd = asString(parseJson(quoted));
      isElsewhere.set(quoted, cwd !== undefined && !roots.some((root) => isWithin(root, cwd)) && !alsoIn?.(cwd));
    }
    return isElsewhere.get(quoted) === true;
  };
}

/** Empty for a file that cannot be read: the full look at it then says why. */
function readOpening(path: string, buffer: Buffer): string {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return buffer.toString("utf8", 0, readSync(file, buffer, 0, buffer.length, 0));
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

interface StoreIndex {
  files(): readonly RolloutFile[];
  nameOf(threadId: string): string | undefined;
}

const TAIL_BYTES = 256 * KIB;

/** A session as a listing shows it, from the two ends of its file. */
async function describeSession(segment: Segment, store: StoreIndex, threadId?: string): Promise<Session> {
  const { rollout, header } = segment;
  const { path } = rollout;
  const id = threadId || header.id || rolloutFile(path).threadId || basename(path);
  const cwd = header.cwd ?? findInHead(rollout, cwdOfTurn, mayHold("turn_context")) ?? null;
  const title = store.nameOf(id) || firstRequest((await historyOf(segment, store.files)).segments) || null;
  const { updatedAt, lastCwd } = readEnd(rollout);
  const startCommit = header.git?.commit;
  const known = { ...(lastCwd && lastCwd !== cwd && { lastCwd }), ...(startCommit && { startCommit }) };
  const origin = header.isHelper && { subagentOf: header.parentId ?? null };
  return { provider: "codex", id, cwd, ...known, ...origin, path, title, updatedAt };
}

function readEnd({ path, decompress }: Rollout): { updatedAt: string; lastCwd: string | undefined } {
  return withStoreFile(path, (file, size) => {
    const last = (pick: (record: JsonObject) => string | undefined, wanted?: (line: Buffer) => boolean) => {
      // The end of a compressed file cannot be reached without reading all of it.
      for (const record of decompress ? [] : tailRecords(file, size, { bytes: TAIL_BYTES, wanted })) {
        const value = pick(record);
        if (value) return value;
      }
      return undefined;
    };
    return {
      updatedAt: last(({ timestamp }) => asTime(timestamp)) ?? fstatSync(file).mtime.toISOString(),
      lastCwd: last(cwdOfTurn, mayHold("turn_context")),
    };
  });
}

function cwdOfTurn({ type, payload }: JsonObject): string | undefined {
  return type === "turn_context" ? asString(asObject(payload).cwd) : undefined;
}

const REQUESTS = ["event/user_message", "item/UserMessage", "event/thread_goal_updated"];

/** The names that Codex or the user gave to threads, by id. A later line renames. */
function readThreadNames(home: string): Map<unknown, string | undefined> {
  const lines = readSideFile(home, join(home, "session_index.jsonl"))?.split("\n") ?? [];
  const entries = lines.filter(Boolean).map((line) => asObject(parseJson(line)));
  return new Map(entries.map(({ id, thread_name: name }) => [id, asString(name)]));
}

/** The first prompt or goal of a history. */
function firstRequest(segments: readonly Segment[]): string | undefined {
  for (const { rollout, endOrdinal = Number.POSITIVE_INFINITY } of segments) {
    const belongs = ({ ordinal }: JsonObject): boolean => typeof ordinal !== "number" || ordinal < endOrdinal;
    const text = findInHead(rollout, (record) => (belongs(record) ? requestIn(record) : ""), mayHold(...REQUESTS));
    if (text) return text;
  }
  return undefined;
}

function requestIn(record: JsonObject): string | undefined {
  if (!REQUESTS.includes(kindOf(record) ?? "")) return undefined;
  const payload = asObject(record.payload);
  const [said] = readUserText(textOfUserRecord(payload));
  if (!said) return asString(asObject(payload.goal).objective);
  return said.kind === "approval" ? (said.plan ?? said.text) : said.text;
}
