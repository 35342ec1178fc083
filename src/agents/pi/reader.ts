import { basename } from "node:path";
import { asString, type JsonObject } from "../../base/json.ts";
import type { Agent, Reader, Session } from "../agent.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import { logsIn, scanProjectFolders } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { commandsOf } from "./commands.ts";
import { format } from "./parse.ts";

export function createReader(agent: Agent): Reader {
  const { stores } = agent;
  const reader: Reader = {
    list: async (context, query) =>
      scanProjectFolders(stores(context), { sessionsIn: logsIn, describe, flat: true }, query),
    openFile: async (_context, path) => (findInOpening(path, asHeader) ? describe(path) : undefined),
    read: async (context, session, emit) => readLogs(context, format, { main: [session.path] }, emit),
  };
  return withTypedCommands(reader, commandsOf(agent));
}

function asHeader(record: JsonObject): JsonObject | undefined {
  const isHeader = record.type === "session" && [record.id, record.cwd, record.timestamp].every(asString);
  return isHeader ? record : undefined;
}

function describe(path: string): Session | undefined {
  return describeLog(format, path, ({ opening }) => {
    const header = opening.find((record) => record.type === "session");
    return {
      id: asString(header?.id) || basename(path, ".jsonl").replace(/^[^_]*_/, ""),
      cwd: asString(header?.cwd) || null,
    };
  });
}
