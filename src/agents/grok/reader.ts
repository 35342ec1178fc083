import { basename, dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { asArray, asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";
import { isAbsolutePath } from "../../base/paths.ts";
import { isWriterAlive } from "../../base/processes.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session } from "../agent.ts";
import { recordsMarked } from "../kit/json-lines.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import { type FolderLayout, scanProjectFolders, storeHolding } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner } from "../kit/scan.ts";
import { readSideFile, readSideJson, staysInStore } from "../kit/store-files.ts";
import { format } from "./parse.ts";
import { updateOf } from "./updates.ts";

const LOG = "updates.jsonl";

const layout: FolderLayout = {
  sessionsIn: (scanner, store, folder) => scanner.entries(store, folder).filter(({ isFolder }) => isFolder),
  describe(folder, scanner, store) {
    const [log] = scanner.entries(store, folder, (name) => name === LOG);
    if (!log) return undefined;
    const summary = summaryBeside(store, log.path);
    if (isSubagent(summary)) return undefined;
    return describe(log.path, summary, { id: basename(folder), cwd: projectOf(store, dirname(folder)) });
  },
};

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => scanProjectFolders(stores(context), layout, query),
    async openFile(context, path) {
      const id = findInOpening(path, (record) =>
        // Other agents speak the same protocol, but do not put a time around each message.
        format.knows(record) && typeof record.timestamp === "number"
          ? asString(asObject(record.params).sessionId) || undefined
          : undefined,
      );
      const summary = id ? summaryBeside(storeHolding(stores(context), path), path) : {};
      return id ? describe(path, summary, { id, cwd: null }) : undefined;
    },
    read: async (context, session, emit) => read(context, storeHolding(stores(context), session.path), session, emit),
    liveEvidence: (context, { id }) => liveEvidence(context, stores(context).map(dirname), id),
  };
}

function describe(path: string, summary: JsonObject, otherwise: Pick<Session, "id" | "cwd">): Session | undefined {
  const info = asObject(summary.info);
  return describeLog(format, path, ({ title }) => ({
    id: asString(info.id) || otherwise.id,
    cwd: asString(info.cwd) || otherwise.cwd,
    title: (title && asString(summary.generated_title)) || title,
    ...(isSubagent(summary) && { subagentOf: asString(summary.parent_session_id) ?? null }),
  }));
}

function isSubagent(summary: JsonObject): boolean {
  return asString(summary.session_kind)?.startsWith("subagent") ?? false;
}

function summaryBeside(store: string, log: string): JsonObject {
  return basename(log) === LOG ? readSideJson(store, join(dirname(log), "summary.json")) : {};
}

/** A folder's name is its project's path, percent-encoded. A path too long for that is in a file. */
function projectOf(store: string, folder: string): string | null {
  try {
    const path = readSideFile(store, join(folder, ".cwd"))?.trim() ?? decodeURIComponent(basename(folder));
    return isAbsolutePath(path) ? path : null;
  } catch {
    return null;
  }
}

function read(context: Context, store: string, { path, cwd }: Session, emit: Emit): void {
  const summary = summaryBeside(store, path);
  const [model, branch] = [summary.current_model_id, summary.head_branch].map(asString);
  emit({ kind: "meta", model, branch, cwd: cwd ?? undefined });
  readLogs(context, format, { main: [path], subagents: subagentsOf(store, path) }, emit);
}

/** A subagent is a session of its own: beside its parent, or under another project if it was given a worktree. */
function subagentsOf(store: string, path: string): (string | undefined)[] {
  const ids = new Set<string>();
  for (const record of recordsMarked(path, '"subagent_spawned"')) {
    const id = asString(updateOf(record).child_session_id);
    if (id && /^[\w-]+$/.test(id)) ids.add(id);
  }
  const projects =
    ids.size > 0
      ? createScanner()
          .entries(store, store)
          .map((project) => project.path)
      : [];
  return [...ids].map((id) =>
    [dirname(dirname(path)), ...projects]
      .map((project) => join(project, id, LOG))
      .find((log) => staysInStore(store, log)),
  );
}

async function liveEvidence(context: Context, homes: readonly string[], id: string): Promise<string | undefined> {
  for (const home of homes) {
    const file = join(home, "active_sessions.json");
    for (const { session_id, pid } of asArray(parseJson(readSideFile(home, file) ?? "")).map(asObject)) {
      if (session_id === id && (await isWriterAlive(context, pid, file))) return `process ${pid} has it open`;
    }
  }
  return undefined;
}
