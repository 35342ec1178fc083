import { basename, dirname, join, posix } from "node:path";
import type { Context } from "../../base/context.ts";
import { digestOf } from "../../base/digest.ts";
import { asString } from "../../base/json.ts";
import { isAbsolutePath, isWithin, normalizePath } from "../../base/paths.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { recordsMarked } from "../kit/json-lines.ts";
import { describeLog, findInOpening, type LogEnds, readLogEnds } from "../kit/log-ends.ts";
import { isInRoots, logsBelow, narrowScan, storeHolding } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner, type Scanner } from "../kit/scan.ts";
import { readSideFile, readSideJson, staysInStore } from "../kit/store-files.ts";
import { format } from "./parse.ts";
import { argumentOf, callsIn, isOwnFile, taskSteps } from "./tools.ts";

const LOGS = [".system_generated", "logs"];
/** The second has its long fields cut. */
const MIRRORS = ["transcript_full", "transcript"];
const SPAWNED = "Created the following subagents";

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(stores(context), query),
    openFile: async (context, path) => openFile(storeHolding(stores(context), path), path),
    read: async (context, session, emit) => read(context, storeHolding(stores(context), session.path), session, emit),
  };
}

function list(stores: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  for (const store of stores) {
    const workspaces = recordedWorkspaces(scanner, store);
    const conversations = scanner
      .entries(store, store, (name) => name === "brain")
      .flatMap(({ path }) => scanner.entries(store, path, (name) => name.startsWith(query.id ?? "")));
    for (const { name: id, path: folder, isFolder } of conversations) {
      const recorded = workspaces.get(id);
      if (!isFolder || (recorded && !isInRoots(recorded, query))) continue;
      const [path, ...later] = transcriptIn(scanner, store, folder);
      if (!path) continue;
      scanner.add(path, () =>
        describeLog(format, path, ({ opening, updatedAt }) => {
          if (isSubagents(opening)) return undefined;
          const last = later.at(-1);
          const cwd = recorded ?? workspaceFromCalls(path);
          return { id, cwd, updatedAt: last ? readLogEnds(format, last).updatedAt : updatedAt };
        }),
      );
    }
  }
  return narrowScan(scanner.result, query);
}

/** A subagent's conversation opens with its parent's message. */
function isSubagents([first]: LogEnds["opening"]): boolean {
  return first?.type === "SYSTEM_MESSAGE" && first.step_index === 0;
}

/** The fullest mirror of a conversation: one file, or its chunks in order. */
function transcriptIn(scanner: Scanner, store: string, folder: string): string[] {
  const files = logsBelow(scanner, store, folder, ...LOGS);
  const [whole] = MIRRORS.flatMap((mirror) => files.filter(({ name }) => name === `${mirror}.jsonl`));
  if (whole) return [whole.path];
  const chunked = MIRRORS.map((mirror) => logsBelow(scanner, store, folder, ...LOGS, "chunks", mirror));
  return (chunked.find((chunks) => chunks.length > 0) ?? []).map(({ path }) => path).sort();
}

function conversationFolder(transcript: string): string | undefined {
  const end = transcript.search(/[\\/]\.system_generated[\\/]logs[\\/]/);
  return end === -1 ? undefined : transcript.slice(0, end);
}

function openFile(store: string, path: string): Session | undefined {
  const first = findInOpening(path, (step) => (format.knows(step) && "step_index" in step ? step : undefined));
  if (!first) return undefined;
  const folder = conversationFolder(path);
  // No step names its conversation, so a copied file is known by its first step.
  const id = folder ? basename(folder) : digestOf(JSON.stringify(first)).slice(0, 32);
  const recorded = folder && recordedWorkspaces(createScanner(), store).get(id);
  return describeLog(format, path, ({ opening }) => ({
    id,
    cwd: recorded ?? workspaceFromCalls(path),
    ...(isSubagents(opening) && { subagentOf: null }),
  }));
}

function read(context: Context, store: string, { path }: Session, emit: Emit): void {
  const folder = conversationFolder(path);
  const inStore = folder !== undefined && staysInStore(store, folder);
  const mirror = inStore ? transcriptIn(createScanner(), store, folder) : [];
  const main = mirror.includes(path) ? mirror : [path];
  const subagents = subagentIds(main).flatMap((id) => {
    const logs = inStore ? transcriptIn(createScanner(), store, join(dirname(folder), id)) : [];
    return logs.length > 0 ? logs : undefined;
  });
  readLogs(context, format, { main, subagents }, emit);
  if (!inStore) return;

  // The file has the last word, since the transcript shows only patches to it, or cuts it short.
  const steps = taskSteps(readSideFile(store, join(folder, "task.md")) ?? "");
  if (steps.length > 0) emit({ kind: "plan", steps });
}

function subagentIds(transcript: string[]): string[] {
  const ids = new Set<string>();
  for (const path of transcript) {
    for (const step of recordsMarked(path, SPAWNED)) {
      const content = asString(step.content) ?? "";
      // Further down, the words are the output of some command.
      if (!content.split("\n", 3).some((line) => line.startsWith(SPAWNED))) continue;
      for (const [, id] of content.matchAll(/"conversationId": ?"([\w-]{1,64})"/g)) if (id) ids.add(id);
    }
  }
  return [...ids];
}

const FILE_ARGUMENTS = ["TargetFile", "AbsolutePath"];

/** The directory of each conversation that the store's prompt history or its cache names. */
function recordedWorkspaces(scanner: Scanner, store: string): Map<unknown, string> {
  const latest = readSideJson(store, join(store, "cache", "last_conversations.json"));
  const fromCache = Object.entries(latest).map(([path, id]): [unknown, string] => [id, path]);
  const fromHistory = new Map<unknown, string>();
  for (const { path } of scanner.entries(store, store, (name) => name === "history.jsonl")) {
    try {
      for (const { conversationId, workspace } of recordsMarked(path, '"conversationId"')) {
        const directory = asString(workspace);
        if (directory && !fromHistory.has(conversationId)) fromHistory.set(conversationId, directory);
      }
    } catch (error) {
      scanner.report(path, error);
    }
  }
  return new Map([...fromCache, ...fromHistory]);
}

/** Where a transcript's first command ran, else the folder that holds all the files that its opening steps name. */
function workspaceFromCalls(transcript: string): string | null {
  const inProject = (path: string | undefined): path is string => !!path && isAbsolutePath(path) && !isOwnFile(path);
  const files: string[] = [];
  const cwd = findInOpening(transcript, (step) => {
    const calls = callsIn(step);
    files.push(...calls.flatMap((call) => FILE_ARGUMENTS.map((name) => argumentOf(call, name))).filter(inProject));
    return calls.map((call) => argumentOf(call, "Cwd")).find(inProject);
  });
  return cwd ?? commonFolder(files);
}

function commonFolder(files: string[]): string | null {
  let folder = normalizePath(files[0] ?? "/");
  do {
    if (posix.dirname(folder) === folder) return null;
    folder = posix.dirname(folder);
  } while (!files.every((file) => isWithin(folder, file)));
  return folder;
}
