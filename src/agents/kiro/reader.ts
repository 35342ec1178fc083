import { dirname, join, parse } from "node:path";
import type { Context } from "../../base/context.ts";
import { asArray, asObject, asString, asTime, type JsonObject } from "../../base/json.ts";
import type { Emit } from "../../core/bundle/events.ts";
import type { Agent, Reader, Session, SessionQuery, SessionScan } from "../agent.ts";
import { describeLog, findInOpening } from "../kit/log-ends.ts";
import { isInRoots, logsIn } from "../kit/project-folders.ts";
import { readLogs } from "../kit/read-logs.ts";
import { createScanner, newestFirst } from "../kit/scan.ts";
import { withTypedCommands } from "../kit/slash-commands.ts";
import { logFor, readSideJson } from "../kit/store-files.ts";
import { formatWith } from "./parse.ts";

const format = formatWith([]);

export function createReader({ stores }: Agent, kiroHome: (context: Context) => string): Reader {
  const reader: Reader = {
    list: async (context, query) => list(stores(context), query),
    async openFile(_context, named) {
      const path = logFor(named, /\.json$/, ".jsonl");
      const isKiros = findInOpening(path, (record) => format.knows(record));
      return isKiros ? describe(path, stateBeside(path)) : undefined;
    },
    read: async (context, session, emit) => read(context, session, emit),
  };
  return withTypedCommands(reader, {
    inProject: [join(".kiro", "prompts")],
    ofUser: (context) => [join(kiroHome(context), "prompts")],
  });
}

function list([store = ""]: string[], query: SessionQuery): SessionScan {
  const scanner = createScanner();
  const logs = logsIn(scanner, store, store).filter(({ name }) => name.startsWith(query.id ?? ""));
  for (const { path } of newestFirst(logs, scanner.result.sessions, query.newest)) {
    scanner.add(path, () => {
      const state = stateBeside(path);
      const isWanted = parentOf(state) === undefined && isInRoots(asString(state.cwd) || null, query);
      return isWanted ? describe(path, state) : undefined;
    });
  }
  return scanner.result;
}

/** The log names neither its folder nor its model. `<id>.json` does. */
function stateBeside(log: string): JsonObject {
  return readSideJson(dirname(log), `${log.replace(/\.jsonl$/, "")}.json`);
}

/** A rewind makes a new session with a parent too. The reason alone tells nothing: `subagent` is its default. */
function parentOf({ parent_session_id, session_created_reason }: JsonObject): string | undefined {
  return ((session_created_reason ?? "subagent") === "subagent" && asString(parent_session_id)) || undefined;
}

function describe(path: string, state: JsonObject): Session | undefined {
  return describeLog(format, path, ({ updatedAt }) => {
    // The log has only the times of prompts, and the other file is saved only when a turn ends.
    const latest = [updatedAt, asTime(state.updated_at) ?? ""].sort().at(-1) ?? updatedAt;
    return {
      id: asString(state.session_id) || parse(path).name,
      cwd: asString(state.cwd) || null,
      updatedAt: latest,
      subagentOf: parentOf(state),
    };
  });
}

function read(context: Context, { path }: Session, emit: Emit): void {
  const { rts_model_state, conversation_metadata } = asObject(stateBeside(path).session_state);
  emit({ kind: "meta", model: asString(asObject(asObject(rts_model_state).model_info).model_id) });
  const turns = asArray(asObject(conversation_metadata).user_turn_metadatas).map(asObject);
  readLogs(context, formatWith(turns), { main: [path] }, emit);
}
