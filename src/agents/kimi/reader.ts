import { basename, dirname, join } from "node:path";
import { asString } from "../../base/json.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import { isInRoots, logsBelow, subagentLogs } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { logFor, readSideJson } from "../kit/store-files.ts";
import { directoryIn, format } from "./parse.ts";

const LOG = "wire.jsonl";
const MAIN = "main";

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(stores(context), query),
    async openFile(_context, named) {
      const path = logFor(named, /\bstate\.json$/, join("agents", MAIN, LOG));
      return findInOpening(path, (record) => (record.type === "metadata" && "protocol_version" in record) || undefined)
        ? describe(path)
        : undefined;
    },
    async read(context, { path, subagentOf }, emit) {
      const folder = subagentOf === undefined ? sessionFolder(path) : undefined;
      readLogs(context, format, { main: [path], subagents: folder ? logsOfAgents(folder) : [] }, emit);
    },
  };
}

function list([store = ""]: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const logs = scanner
    .entries(store, store)
    .flatMap(({ path, isFolder }) =>
      isFolder ? scanner.entries(store, path, (name) => name.startsWith(query.id ?? "session_")) : [],
    )
    .filter(({ path, isFolder }) => isFolder && isInRoots(stateIn(path).cwd, query))
    .flatMap(({ path }) => logsBelow(scanner, store, path, "agents", MAIN))
    .filter(({ name }) => name === LOG);
  for (const { path } of newestFirst(logs, scanner.result.sessions, query.newest))
    scanner.add(path, () => describe(path));
  return scanner.result;
}

function describe(path: string): Session | undefined {
  const folder = sessionFolder(path);
  const state = folder === undefined ? undefined : stateIn(folder);
  const session = describeLog(format, path, ({ opening }) => {
    const id = basename(folder ?? path, ".jsonl");
    const cwd = state?.cwd ?? opening.map(directoryIn).find(Boolean) ?? null;
    const agent = opening.map((record) => asString(record.agentId)).find(Boolean) ?? MAIN;
    return agent === MAIN ? { id, cwd } : { id: `${id}.${agent}`, cwd, subagentOf: folder ? id : null };
  });
  return session?.title && state?.title ? { ...session, title: state.title } : session;
}

/** Undefined for a log that was copied out of `<session>/agents/<agent>/`. */
function sessionFolder(log: string): string | undefined {
  const agents = dirname(dirname(log));
  return basename(agents) === "agents" ? dirname(agents) : undefined;
}

/** Any title but the user's own is a piece of some prompt. */
function stateIn(folder: string): { cwd: string | null; title: string | undefined } {
  const state = readSideJson(folder, join(folder, "state.json"));
  return {
    cwd: asString(state.cwd ?? state.workDir) || null,
    title: state.isCustomTitle ? asString(state.title) : undefined,
  };
}

function logsOfAgents(folder: string): (string | undefined)[] {
  const scanner = createScanner();
  return scanner
    .entries(folder, folder, (name) => name === "agents")
    .flatMap(({ path }) => scanner.entries(folder, path, (name) => name !== MAIN))
    .flatMap(({ path }) => subagentLogs(folder, path));
}
