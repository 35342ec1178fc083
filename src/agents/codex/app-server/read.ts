import { basename } from "node:path";
import type { Context } from "../../../base/context.ts";
import { asArray, asObject, asString, asTime, type JsonObject, timeOfSeconds } from "../../../base/json.ts";
import type { Emit } from "../../../core/bundle/events.ts";
import { tokenize } from "../../../core/checks/shell/tokenize.ts";
import type { Session } from "../../agent.ts";
import { createParser } from "../parse.ts";
import { rolloutFile } from "../rollouts/files.ts";
import { kindFromTypes } from "../rollouts/kinds.ts";
import type { RolloutRecord } from "../rollouts/records.ts";
import { commandText } from "../tools/intents.ts";
import { connect } from "./connection.ts";
import { emptyAnswer, initialize, readGoal, readThread, readTurns } from "./requests.ts";

const TIME_LIMIT_MS = 60_000;
/** For the user, to follow "through" in a sentence. */
export const ROUTE = "`codex app-server`, which updates Codex's own databases and shows less than its files";
const LIMITS_NOTE =
  "Read through `codex app-server`, which may update Codex's own databases and shows less than its files: " +
  "no todo list, no subagent's work, no reset time, and for an older thread no commands or edits.";

/**
 * Reads a thread by asking Codex, for a store that the file reader cannot read. No turn is asked for until
 * `authorize` has resolved. The events have no refs, since no file stands behind them.
 */
export async function readThroughAppServer(
  context: Context,
  threadId: string,
  authorize: (session: Session) => Promise<void>,
  emit: Emit,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<Session> {
  const connection = connect(context, timeLimitMs);
  try {
    await initialize(connection);
    const thread = await readThread(connection, threadId, false);
    const session = toSession(threadId, thread, context);
    await authorize(session);

    const parser = createParser((event) => emit({ ...event, ref: undefined }));
    const take = async (records: TurnRecord[]): Promise<void> => {
      for (const { kind, payload, at } of records) await parser.take(kind, payload, { at, ref: "" });
    };
    await take(openingRecords(thread, await readGoal(connection, threadId)));
    let turns = 0;
    for await (const turn of readTurns(connection, threadId)) {
      turns += 1;
      await take(recordsOfTurn(turn));
    }
    if (turns === 0) throw emptyAnswer(threadId, "no turns");
    await parser.finish();
    emit({ kind: "note", text: LIMITS_NOTE });
    return session;
  } finally {
    await connection.close();
  }
}

/** A rollout's name holds its time and its thread, whatever is in it. */
export function newestThreadAmong(paths: readonly string[]): string | undefined {
  const names = paths.map((path) => basename(path)).sort();
  return names.map((name) => rolloutFile(name).threadId).findLast(Boolean);
}

function toSession(id: string, { cwd, path, name, preview, updatedAt }: JsonObject, context: Context): Session {
  return {
    provider: "codex",
    id,
    cwd: asString(cwd) ?? null,
    path: asString(path) ?? "",
    title: asString(name) || asString(preview) || null,
    updatedAt: timeOfSeconds(updatedAt) ?? context.now().toISOString(),
  };
}

function openingRecords({ cwd, cliVersion, gitInfo, model, createdAt }: JsonObject, goal: unknown): TurnRecord[] {
  const at = timeOfSeconds(createdAt);
  return [
    { kind: "session_meta", payload: { cwd, cli_version: cliVersion, git: gitInfo }, at },
    { kind: "turn_context", payload: { cwd, model }, at },
    { kind: "event/thread_goal_updated", payload: { goal }, at: timeOfSeconds(asObject(goal).createdAt) ?? at },
  ];
}

type TurnRecord = Pick<RolloutRecord, "kind" | "payload" | "at">;

/** A turn of the server as the records that a rollout would hold for it, so that one parser reads both. */
export function recordsOfTurn({ items, status, error, startedAt, completedAt }: JsonObject): TurnRecord[] {
  const records: TurnRecord[] = [{ kind: "event/task_started", payload: {}, at: timeOfSeconds(startedAt) }];
  for (const item of asArray(items).map(asObject)) {
    records.push({ ...recordOfItem(item), at: asTime(item.completedAtMs) ?? timeOfSeconds(startedAt) });
  }

  const at = timeOfSeconds(completedAt);
  const { codexErrorInfo, message } = asObject(error);
  const failure = status === "failed" ? { codex_error_info: codexErrorInfo, message } : undefined;
  // A turn that runs in another process, or was killed, is shown as interrupted too, but with no end.
  if (status === "interrupted" && at) records.push({ kind: "event/turn_aborted", payload: {}, at });
  if (status === "completed" || failure) records.push({ kind: "event/task_complete", payload: { error: failure }, at });
  return records;
}

function recordOfItem(item: JsonObject): Omit<TurnRecord, "at"> {
  const type = asString(item.type)?.replace(/^./, (letter) => letter.toUpperCase());
  switch (type) {
    case "AgentMessage":
      return { kind: "event/agent_message", payload: { ...item, message: item.text } };
    case "ContextCompaction":
      return { kind: "compacted", payload: {} };
    case "CommandExecution": {
      const { id, cwd, status, exitCode, aggregatedOutput, startedAtMs } = item;
      const command = typedCommand(asString(item.command) ?? "");
      const source = asString(item.source)?.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      const outcome = { status, exit_code: exitCode, aggregated_output: aggregatedOutput };
      return {
        kind: "event/exec_command_end",
        payload: { id, command, cwd, source, started_at_ms: startedAtMs, ...outcome },
      };
    }
    case "FileChange": {
      const changes = asArray(item.changes).map((change) => [asObject(change).path, asObject(change).kind] as const);
      const byPath = Object.fromEntries(changes.filter(([path]) => typeof path === "string"));
      return { kind: "event/patch_apply_end", payload: { id: item.id, status: item.status, changes: byPath } };
    }
    default:
      return { kind: kindFromTypes("event_msg", "item_completed", type) ?? "unreadable", payload: { item } };
  }
}

/** The server joins a command's words into one quoted line. */
function typedCommand(line: string): string {
  const tokens = tokenize(line);
  const words = tokens.flatMap((token) => (token.kind === "word" ? token.text : []));
  return (words.length === tokens.length && commandText(words)) || line;
}
