import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Emit, Origin } from "../../core/bundle/events.ts";
import { createConversation, SKILL_TAG } from "./conversation.ts";
import type { Skimmed } from "./rollouts/kinds.ts";
import type { WholePayload } from "./rollouts/records.ts";
import { readCall } from "./tools/calls.ts";
import { USER_SHELL_TAG } from "./tools/outputs.ts";
import { createTurns } from "./turns.ts";
import { textOfContent, textOfUserRecord } from "./user-text.ts";
import { createWork } from "./work.ts";

/** Turns the records of one thread into events. */
export interface Parser {
  /** False for a record that `take` would ignore. */
  wants(skimmed: Skimmed): boolean;
  take(kind: string, payload: JsonObject, origin: Origin, whole?: WholePayload): Promise<void> | void;
  /** Emits work that was done for this thread by a subagent. */
  adopt: Emit;
  finish(): Promise<void>;
}

type Handler = (payload: JsonObject, origin: Origin, whole?: WholePayload) => Promise<void> | void;

export function createParser(emit: Emit, onSubagent: (threadId: unknown, task?: unknown) => void = () => {}): Parser {
  const turns = createTurns(emit);
  const conversation = createConversation(emit);
  const adopt: Emit = (event) => {
    turns.noteWork();
    emit(event);
  };
  const work = createWork(adopt, onSubagent);
  let cwd: string | undefined;
  let model: string | undefined;
  /** What a `turn_context` holds if it changes nothing. Old files repeat one before every model call. */
  let contextMarks: Buffer[] | undefined;
  let agentSetsGoal = false;
  let awaitsReply = false;

  const sessionMeta: Handler = (meta, origin) => {
    cwd = asString(meta.cwd) ?? cwd;
    work.expectRecords(meta.history_mode === "paginated");
    contextMarks = undefined;
    const branch = asString(asObject(meta.git).branch);
    emit({ kind: "meta", clientVersion: asString(meta.cli_version), branch, cwd, ...origin });
  };

  const turnContext: Handler = (context, origin) => {
    if (context.cwd === cwd && context.model === model) return;
    cwd = asString(context.cwd) ?? cwd;
    model = asString(context.model) ?? model;
    contextMarks = [{ cwd }, { model }].map((field) => Buffer.from(`${JSON.stringify(field).slice(1, -1)},"`));
    emit({ kind: "meta", model, cwd, ...origin });
  };

  const userMessage: Handler = (payload, origin) => {
    conversation.userSaid(textOfUserRecord(payload), turns.isUnderWay(), origin);
    awaitsReply = true;
    turns.proceed("working", origin);
  };

  const agentMessage: Handler = ({ message, content, phase, delivery, questions }, origin) => {
    conversation.agentSaid(asString(message) ?? textOfContent(content), questions, origin);
    awaitsReply = false;
    turns.proceed(phase === "commentary" || delivery === "async" ? "working" : "answered", origin);
  };

  // The end of a turn repeats its answer, which is what remains of it if the message's own record is missing.
  const turnComplete: Handler = (event, origin) => {
    const answer = asString(event.last_agent_message);
    if (answer && awaitsReply) agentMessage({ message: answer }, origin);
    awaitsReply = false;
    turns.complete(event, origin);
  };

  const reviewRequest: Handler = ({ user_facing_hint: hint, review }, origin) => {
    conversation.reviewBegan(hint ?? review, origin);
    turns.proceed("working", origin);
  };

  const toolCall: Handler = (payload, origin) => {
    const call = readCall(payload, cwd);
    agentSetsGoal ||=
      call.tool === "create_goal" || (call.tool === "exec" && /\.create_goal\(/.test(asString(call.input) ?? ""));
    turns.proceed("working", origin);
    work.call(call, origin);
  };

  const commandRecord: Handler = (payload, origin, whole) => work.commandRecord(payload, cwd, origin, whole);

  const endingTurn =
    (end: Handler): Handler =>
    async (payload, origin) => {
      await work.endTurn();
      agentSetsGoal = false;
      end(payload, origin);
    };

  const onItem =
    (handler: Handler): Handler =>
    ({ item }, origin) =>
      handler(asObject(item), origin);

  const handlers = new Map<string, Handler>(
    Object.entries<Handler>({
      session_meta: sessionMeta,
      turn_context: turnContext,
      compacted: conversation.compacted,
      unreadable: (_, { ref }) => emit({ kind: "unreadable", ref }),

      "event/task_started": endingTurn((event, origin) => {
        turns.start();
        conversation.modeSet(event.collaboration_mode_kind, origin);
      }),
      "event/task_complete": endingTurn(turnComplete),
      "event/turn_aborted": endingTurn((_, origin) => turns.abort(origin)),
      "event/token_count": turns.noteLimits,
      "event/error": turns.noteError,

      "event/user_message": userMessage,
      "item/UserMessage": userMessage,
      "event/agent_message": agentMessage,
      "item/AgentMessage": onItem(agentMessage),
      "event/thread_goal_updated": ({ goal }, origin) => conversation.goalSet(goal, !agentSetsGoal, origin),
      "event/entered_review_mode": reviewRequest,
      "item/EnteredReviewMode": onItem(reviewRequest),
      "event/exited_review_mode": conversation.reviewEnded,
      "item/ExitedReviewMode": conversation.reviewEnded,
      "item/Plan": onItem(({ text }, origin) => {
        conversation.proposed(text, origin);
        awaitsReply = false;
        turns.proceed("answered", origin);
      }),

      "response/function_call": toolCall,
      "response/custom_tool_call": toolCall,
      "response/local_shell_call": toolCall,
      "response/function_call_output": work.output,
      "response/custom_tool_call_output": work.output,
      "response/message": (message, origin) => {
        work.modelInput(message, cwd, origin);
        conversation.modelInput(message, origin);
      },
      "event/exec_command_end": commandRecord,
      "item/CommandExecution": commandRecord,
      "event/patch_apply_end": (event, origin) => work.patchRecord(event, cwd, origin),
      "item/FileChange": onItem((item, origin) => work.patchRecord(item, cwd, origin)),
      "event/mcp_tool_call_end": work.mcpRecord,
      "item/McpToolCall": onItem(work.mcpRecord),
      "event/web_search_end": work.webRecord,
      "item/WebSearch": onItem(work.webRecord),
      "response/web_search_call": work.webRecord,

      "event/sub_agent_activity": (event) => onSubagent(event.agent_thread_id, event.agent_path),
      "event/collab_agent_spawn_end": (event) => onSubagent(event.new_thread_id),
      "item/SubAgentActivity": onItem((item) => onSubagent(item.agent_thread_id, item.agent_path)),
      "item/CollabAgentToolCall": onItem((item) => {
        for (const threadId of asArray(item.receiver_thread_ids)) onSubagent(threadId);
      }),
    }),
  );

  return {
    wants({ kind, callId, opening, line }) {
      if (kind === "event/token_count") return turns.wantsLimits(line);
      if (kind === "turn_context") return !contextMarks?.every((mark) => line.includes(mark));
      if (kind === "response/message") return opening.includes(USER_SHELL_TAG) || opening.includes(SKILL_TAG);
      if (callId !== undefined && kind.endsWith("_call_output")) return work.awaits(callId);
      return handlers.has(kind);
    },
    take: (kind, payload, origin, whole) => handlers.get(kind)?.(payload, origin, whole),
    adopt,
    async finish() {
      await work.finish();
      conversation.finish();
      turns.finish();
    },
  };
}
