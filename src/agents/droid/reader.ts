import { basename, dirname } from "node:path";
import type { Context } from "../../base/context.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session } from "../agent.ts";
import { describeLog, findInOpening, type LogEnds } from "../kit/log-ends.ts";
import { logsIn, scanProjectFolders, storeHolding } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner } from "../kit/scan.ts";
import { type CommandFinder, commandFinders } from "../kit/slash-commands.ts";
import { readSideJson } from "../kit/store-files.ts";
import { formatWith } from "./parse.ts";
import { commandsOf } from "./user-text.ts";

export function createReader(agent: Agent): Reader {
  const { stores } = agent;
  const commands = commandsOf(agent);
  return {
    async list(context, query) {
      const finderIn = commandFinders(context, commands);
      const topLevel = (path: string): Session | undefined => {
        const session = describe(path, finderIn);
        return session?.subagentOf ? undefined : session;
      };
      return scanProjectFolders(stores(context), { flat: true, sessionsIn: logsIn, describe: topLevel }, query);
    },
    async openFile(context, path) {
      const first = findInOpening(path, (record) => record);
      const isDroids = first?.type === "session_start" && asString(first.id) && "title" in first;
      return isDroids ? describe(path, commandFinders(context, commands)) : undefined;
    },
    read: async (context, session, emit) => read(context, agent, session, emit),
  };
}

function describe(path: string, finderIn: (cwd: string | null) => CommandFinder): Session | undefined {
  const findCommand: CommandFinder = (sent) => finderIn(findInOpening(path, ({ cwd }) => asString(cwd)) ?? null)(sent);
  return describeLog(formatWith(findCommand), path, (ends) => identify(path, ends));
}

function read(context: Context, agent: Agent, session: Session, emit: Emit): void {
  const stores = agent.stores(context);
  const store = storeHolding(stores, session.path);
  const settings = readSideJson(store, `${session.path.replace(/\.jsonl$/, "")}.settings.json`);
  emit({ kind: "meta", model: asString(settings.model) });
  // The files beside a copy could be anything.
  const subagents = stores.includes(store) ? subagentsOf(store, session) : [];
  const format = formatWith(commandFinders(context, commandsOf(agent))(session.cwd));
  readLogs(context, format, { main: [session.path], subagents }, emit);
}

/** A subagent's log lies beside its caller's, and names it in its first line. */
function subagentsOf(store: string, { id, path }: Session): string[] {
  const scanner = createScanner();
  const subagents: string[] = [];
  for (const log of logsIn(scanner, store, dirname(path))) {
    scanner.add(log.path, () => {
      if (log.path !== path && findInOpening(log.path, (record) => record.callingSessionId === id)) {
        subagents.push(log.path);
      }
      return undefined;
    });
  }
  return subagents;
}

function headerOf({ opening }: LogEnds): JsonObject {
  return opening.find((record) => record.type === "session_start") ?? {};
}

function identify(path: string, ends: LogEnds): Pick<Session, "id" | "cwd" | "title" | "subagentOf"> {
  const header = headerOf(ends);
  // `title` starts as a cut copy of the first prompt, and half a secret would escape redaction.
  const named = asString(header.sessionTitle) || (header.isSessionTitleManuallySet === true && asString(header.title));
  return {
    id: asString(header.id) || basename(path, ".jsonl"),
    cwd: asString(header.cwd) || null,
    title: (ends.title && named) || ends.title,
    subagentOf: asString(header.callingSessionId) || undefined,
  };
}
