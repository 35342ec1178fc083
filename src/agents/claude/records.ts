import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { recordTime } from "../../base/record-time.ts";
import type { Origin } from "../../core/bundle/events.ts";
import type { Intent } from "../kit/events.ts";

/** A record's place in the tree of a transcript. One without a `uuid` shares the fate of the record before it. */
export interface Link {
  /**
   * `request`: the user starts a turn. `call`: a reply that opens with a tool call. `work`: any other reply, or a tool
   * result. `aside`: progress, notices and the like. `housekeeping`: a command that the client handles itself.
   * `rewind`: the client notes that the conversation now ends at `parent`, or without one is empty.
   */
  role: "request" | "call" | "work" | "aside" | "housekeeping" | "rewind";
  uuid?: string | undefined;
  parent?: string | undefined;
}

/** Types that hold nothing for a handoff, or only a title. Any type outside these lists counts as unreadable. */
const BOOKKEEPING = new Set(
  `agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
  artifact-autoreact-ledger artifact-comment-monitor atis-latch attribution-snapshot bridge-session call-started
  content-replacement continued-in cost-state custom-title declined-call file-history-delta file-history-snapshot
  fork-context-ref frame-link history-suppression last-prompt mode permission-mode relocated session-owner
  speculation-accept summary tag task-summary teleport-skipped-branch teleported-from tools-used worktree-state`.split(
    /\s+/,
  ),
);
const READ = new Set(["system", "attachment", "progress", "queue-operation", "pr-link"]);

export function isBookkeeping(record: JsonObject): boolean {
  return typeof record.type === "string" && BOOKKEEPING.has(record.type);
}

/** The type decides, not the presence of `message`: request logs hold copies of messages, reasoning included. */
export function isMessage(record: JsonObject): boolean {
  if (record.type !== "user" && record.type !== "assistant") return false;
  const { content } = asObject(record.message);
  return typeof content === "string" || Array.isArray(content);
}

export function isKnown(record: JsonObject): boolean {
  return isMessage(record) || isBookkeeping(record) || (typeof record.type === "string" && READ.has(record.type));
}

export function timeOf({ timestamp }: JsonObject): string | undefined {
  return typeof timestamp === "string" ? recordTime(timestamp) : undefined;
}

export function blocksOf(record: JsonObject): JsonObject[] {
  return toBlocks(asObject(record.message).content);
}

/** Content is a string, or a list of typed blocks. */
export function toBlocks(content: unknown): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : asArray(content).filter(isObject);
}

export function textsOf(blocks: readonly JsonObject[]): string[] {
  return blocks.filter((block) => block.type === "text").map((block) => asString(block.text) ?? "");
}

/** What stands between the first `<name>` and the next `</name>`. */
export function tagged(text: string, name: string): string | undefined {
  const opening = text.indexOf(`<${name}>`);
  const end = opening === -1 ? -1 : text.indexOf(`</${name}>`, opening);
  return end === -1 ? undefined : text.slice(opening + name.length + 2, end);
}

export interface CallContext {
  origin: Origin;
  cwd: string | undefined;
  bySubagent: boolean;
}

/** A `tool_use` block. */
export interface Call extends CallContext {
  id: string;
  tool: string;
  input: JsonObject;
  intent?: Intent | undefined;
}

/** A `tool_result` block. */
export interface ToolResult {
  failed: boolean;
  text: string;
  /** The record's `toolUseResult`: empty on failure, and for most calls of a subagent. */
  details: JsonObject;
  record: JsonObject;
  origin: Origin;
}
