import { basename, dirname } from "node:path";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Agent, Reader, Session } from "../agent.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import {
  type FolderLayout,
  logsBelow,
  scanProjectFolders,
  storeHolding,
  subagentLogs,
} from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { commands } from "./commands.ts";
import { format, isSubagents } from "./parse.ts";

const layout: FolderLayout = {
  sessionsIn: (scanner, store, folder) => logsBelow(scanner, store, folder, "chats"),
  describe: (path) =>
    describeLog(format, path, (ends) => {
      const isSubagent = ends.opening.every(isSubagents);
      return isSubagent ? undefined : { ...directoriesOf(ends), id: basename(path, ".jsonl") };
    }),
};

export function createReader({ stores }: Agent): Reader {
  const reader: Reader = {
    list: async (context, query) => scanProjectFolders(stores(context), layout, query),
    openFile: async (_context, path) => openFile(path),
    async read(context, { id, path }, emit) {
      const store = storeHolding(stores(context), path);
      const subagents = store === dirname(path) ? [] : subagentLogs(store, dirname(dirname(path)), "subagents", id);
      readLogs(context, format, { main: [path], subagents }, emit);
    },
  };
  return withTypedCommands(reader, commands);
}

function openFile(path: string): Session | undefined {
  // Claude Code's records have the same envelope, but its messages have no `parts`.
  const id = findInOpening(path, (record) =>
    format.knows(record) && Array.isArray(asObject(record.message).parts) && "parentUuid" in record
      ? asString(record.sessionId) || undefined
      : undefined,
  );
  if (!id) return undefined;
  return describeLog(format, path, (ends) => ({
    ...directoriesOf(ends),
    // A subagent's records carry its parent's id.
    ...(ends.opening.every(isSubagents) ? { id: basename(path, ".jsonl"), subagentOf: id } : { id }),
  }));
}

function directoriesOf({
  opening,
  last,
}: {
  opening: JsonObject[];
  last?: JsonObject;
}): Pick<Session, "cwd" | "lastCwd"> {
  const cwd = opening.map((record) => asString(record.cwd)).find(Boolean) ?? null;
  const lastCwd = asString(last?.cwd);
  return lastCwd && lastCwd !== cwd ? { cwd, lastCwd } : { cwd };
}
