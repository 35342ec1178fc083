import { basename, dirname, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { digestOf } from "../../base/digest.ts";
import { asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import { RECORD_BYTES } from "../../base/limits.ts";
import { isAbsolutePath } from "../../base/paths.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { modifiedAt, readLogEnds, readOpening } from "../kit/log-ends.ts";
import { isInRoots, narrowScan, storeHolding, subagentLogs } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner } from "../kit/scan.ts";
import { readSideFile, readSideJson, unsupportedFormat } from "../kit/store-files.ts";
import { closingFields, isDocument, rowsOf } from "./document.ts";
import { format } from "./parse.ts";

const SESSION_FILE = /^session-.*\.jsonl?$/;
/** A file's name ends with this many characters of its session's id. */
const ID_IN_NAME = 8;

interface Look {
  header: JsonObject;
  prompt: string | undefined;
  title: string | null;
  updatedAt: string;
  /** It has content, and none that Gemini CLI writes. */
  isForeign: boolean;
}

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(context, stores(context), query),
    async openFile(context, path) {
      const look = lookAt(path);
      const session = sessionIn(path, look);
      if (!session) return undefined;
      const store = storeHolding(stores(context), path);
      const [ownStore = store] = stores(context);
      const projects = findProjects(context, ownStore);
      // A subagent's file lies one folder deeper, and that folder is named for its parent.
      const parent = basename(dirname(dirname(path))) === "chats" ? dirname(path) : undefined;
      const inStore = store === ownStore ? projects.ofFolder(dirname(dirname(parent ?? path))) : undefined;
      const subagentOf = look.header.kind === "subagent" ? (parent ? basename(parent) : null) : undefined;
      return { ...session, cwd: inStore ?? projects.ofHash(look.header.projectHash) ?? null, subagentOf };
    },
    async read(context, { id, path }, emit) {
      const subagents = subagentLogs(storeHolding(stores(context), path), dirname(path), id);
      readLogs(context, format, { main: [path], subagents }, emit);
    },
  };
}

function list(context: Context, stores: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const wanted = (name: string): boolean =>
    SESSION_FILE.test(name) && name.includes(query.id?.slice(0, ID_IN_NAME) ?? "");
  for (const store of stores) {
    const projects = findProjects(context, store, query.roots);
    for (const folder of scanner.entries(store, store).filter(({ isFolder }) => isFolder)) {
      const cwd = projects.ofFolder(folder.path);
      const isOthers = cwd ? !isInRoots(cwd, query) : query.roots && /^[0-9a-f]{64}$/.test(folder.name);
      if (isOthers) continue;
      const chats = scanner.entries(store, folder.path, (name) => name === "chats");
      const files = chats.flatMap(({ path }) => scanner.entries(store, path, wanted));
      const names = new Set(files.map(({ name }) => name));
      // A resumed document is copied to a log of the same name, which then grows.
      for (const { path } of files.filter(({ name }) => !names.has(`${name}l`))) {
        scanner.add(path, () => {
          const look = lookAt(path);
          const { header, prompt } = look;
          const session = sessionIn(path, look);
          if (look.isForeign) throw unsupportedFormat(format.label, path);
          if (!session || !prompt || header.kind === "subagent") return undefined;
          return { ...session, cwd: cwd ?? projects.ofHash(header.projectHash) ?? null };
        });
      }
    }
  }
  return narrowScan(scanner.result, query);
}

/** Undefined without a header, as in the stub that a resume can leave. */
function sessionIn(path: string, { header, title, updatedAt }: Look): Omit<Session, "cwd"> | undefined {
  const id = typeof header.projectHash === "string" ? asString(header.sessionId) : undefined;
  return id ? { provider: format.agent, id, path, title, updatedAt } : undefined;
}

function lookAt(path: string): Look {
  if (isDocument(path)) return lookAtDocument(path);
  const { opening, prompt, title, updatedAt, isEmpty } = readLogEnds(format, path);
  const header = opening.find((record) => "projectHash" in record) ?? {};
  return { header, prompt, title, updatedAt, isForeign: opening.length === 0 && !isEmpty };
}

function lookAtDocument(path: string): Look {
  const { opening, prompt } = readOpening(format, recordsOf(path));
  const header: JsonObject = Object.assign({}, ...opening.map((record) => asObject(record.$set)), closingFields(path));
  return {
    header,
    prompt,
    title: asString(header.summary) || (prompt ?? null),
    updatedAt: asTime(header.lastUpdated) ?? modifiedAt(path),
    isForeign: opening.length === 0,
  };
}

function* recordsOf(path: string): Generator<JsonObject> {
  for (const { record } of rowsOf(path, { extent: RECORD_BYTES })) if (record) yield record;
}

/** No record holds its directory, so it is found from the folder that the session lies in, or from a hash of it. */
export interface Projects {
  ofFolder(folder: string): string | undefined;
  ofHash(hash: unknown): string | undefined;
}

function findProjects(context: Context, store: string, roots: readonly string[] = []): Projects {
  const registry = readSideJson(dirname(store), join(dirname(store), "projects.json"));
  const registered = Object.entries(asObject(registry.projects));
  const bySlug = new Map(registered.map(([path, slug]) => [slug, path]));
  const candidates = [...roots, ...withAncestors(context.cwd), ...bySlug.values()];
  const byHash = new Map<unknown, string>(candidates.map((path) => [digestOf(path), path]));
  return {
    ofFolder(folder) {
      const marked = readSideFile(store, join(folder, ".project_root"))?.trim();
      if (marked && isAbsolutePath(marked)) return marked;
      return bySlug.get(basename(folder)) ?? byHash.get(basename(folder));
    },
    ofHash: (hash) => byHash.get(hash),
  };
}

function withAncestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))];
}
