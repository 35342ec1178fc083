import { dirname, parse } from "node:path";
import type { Context } from "../../base/context.ts";
import { asArray, asObject, asString, asTime, type JsonObject, parseJson } from "../../base/json.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import { isInRoots, logsIn } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { readSideFile } from "../kit/store-files.ts";
import { formatWith } from "./parse.ts";

const format = formatWith([]);

export function createReader({ stores }: Agent): Reader {
  return {
    list: async (context, query) => list(stores(context), query),
    async openFile(_context, path) {
      const isKiros = findInOpening(path, (record) => format.knows(record));
      return isKiros ? describe(path, stateBeside(path)) : undefined;
    },
    read: async (context, session, emit) => read(context, session, emit),
  };
}

function list([store = ""]: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const logs = logsIn(scanner, store, store).filter(({ name }) => name.startsWith(query.id ?? ""));
  for (const { path } of newestFirst(logs, scanner.result.sessions, query.newest)) {
    scanner.add(path, () => {
      const state = stateBeside(path);
      const isWanted = !state.parent_session_id && isInRoots(asString(state.cwd) || null, query);
      return isWanted ? describe(path, state) : undefined;
    });
  }
  return scanner.result;
}

/** The log names neither its folder nor its model. `<id>.json` does. */
function stateBeside(log: string): JsonObject {
  return asObject(parseJson(readSideFile(dirname(log), `${log.replace(/\.jsonl$/, "")}.json`) ?? ""));
}

function describe(path: string, state: JsonObject): Session | undefined {
  return describeLog(format, path, ({ updatedAt }) => {
    // The log has only the times of prompts, and the other file is saved only when a turn ends.
    const latest = [updatedAt, asTime(state.updated_at) ?? ""].sort().at(-1) ?? updatedAt;
    return { id: asString(state.session_id) || parse(path).name, cwd: asString(state.cwd) || null, updatedAt: latest };
  });
}

function read(context: Context, { path }: Session, emit: Emit): void {
  const { rts_model_state, conversation_metadata } = asObject(stateBeside(path).session_state);
  emit({ kind: "meta", model: asString(asObject(asObject(rts_model_state).model_info).model_id) });
  const turns = asArray(asObject(conversation_metadata).user_turn_metadatas).map(asObject);
  readLogs(context, formatWith(turns), { main: [path] }, emit);
}
