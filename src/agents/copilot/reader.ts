import { fstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import { isWriterAlive } from "../../base/processes.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { headRecords, tailRecords } from "../kit/json-lines.ts";
import { createScanner } from "../kit/scan.ts";
import { readSideFile, unsupportedFormat, withStoreFile } from "../kit/store-files.ts";
import { EVENTS_FILE, folderOf, locationOf, read, typedPrompt } from "./parse.ts";

export function createReader({ stores }: Agent): Reader {
  return { list: async (context, query) => list(stores(context), query), openFile, read, liveEvidence };
}

function list(stores: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  for (const store of stores) {
    for (const entry of scanner.entries(store, store, (name) => name.startsWith(query.id ?? ""))) {
      if (!entry.isFolder && !entry.name.endsWith(".jsonl")) continue;
      const files = entry.isFolder ? scanner.entries(store, entry.path, (name) => name === EVENTS_FILE) : [entry];
      for (const { path } of files) scanner.add(path, () => describe(path, basename(entry.name, ".jsonl")));
    }
  }
  return scanner.result;
}

async function openFile(_context: Context, path: string): Promise<Session | undefined> {
  const first: JsonObject | undefined = withStoreFile(path, (file, size) => headRecords(file, size).next().value);
  const { sessionId, copilotVersion, producer } = asObject(first?.data);
  const isCopilots = first?.type === "session.start" && (copilotVersion !== undefined || producer === "copilot-agent");
  return isCopilots && typeof sessionId === "string" ? describe(path, sessionId) : undefined;
}

/** Each process that has the session open keeps `inuse.<pid>.lock` in its folder, and leaves it there if killed. */
async function liveEvidence(context: Context, session: Session): Promise<string | undefined> {
  const folder = folderOf(session.path);
  if (!folder) return undefined;
  for (const name of readdirSync(folder)) {
    const pid = Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]);
    if (await isWriterAlive(context, pid, join(folder, name))) return `process ${pid} holds its lock`;
  }
  return undefined;
}

function describe(path: string, id: string): Session {
  return withStoreFile(path, (file, size) => {
    const { cwd, prompt, isKnown } = readOpening(headRecords(file, size));
    if (!isKnown) throw unsupportedFormat("Copilot CLI", path);
    const [last] = tailRecords(file, size);
    const workspace = readWorkspace(path);
    const [start, latest] = [cwd ?? workspace.get("cwd"), workspace.get("cwd")];
    return {
      provider: "copilot",
      id,
      cwd: start ?? null,
      ...(latest && latest !== start ? { lastCwd: latest } : {}),
      path,
      title: workspace.get("name") ?? prompt ?? null,
      updatedAt: asTime(last?.timestamp) ?? fstatSync(file).mtime.toISOString(),
    };
  });
}

function readOpening(records: Iterable<JsonObject>): { cwd?: string; prompt?: string; isKnown: boolean } {
  let cwd: string | undefined;
  let isKnown = false;
  for (const record of records) {
    isKnown ||= record.type === "session.start" || record.type === "user.message";
    cwd ??= asString(locationOf(record).cwd) ?? trustedFolder(record);
    const prompt = typedPrompt(record);
    if (prompt) return { cwd, prompt, isKnown };
  }
  return { cwd, isKnown };
}

/** The only place where old versions name their directory. */
function trustedFolder({ type, data }: JsonObject): string | undefined {
  const { infoType, message } = asObject(data);
  if (type !== "session.info" || infoType !== "folder_trust") return undefined;
  return /^Folder (.+) has been added to trusted folders\.?$/.exec(asString(message) ?? "")?.[1];
}

/**
 * The plain one-line values of `workspace.yaml`. Loading a YAML parser would cost more than the whole listing, and
 * for a quoted or folded value the events say the same.
 */
function readWorkspace(path: string): Map<string, string> {
  const folder = folderOf(path);
  const text = (folder && readSideFile(folder, join(folder, "workspace.yaml"))) ?? "";
  const values = text.matchAll(/^(cwd|name): ([^\s"'|>].*)$(?!\r?\n[ \t])/gm);
  return new Map(Array.from(values, ([, key = "", value = ""]) => [key, value]));
}
