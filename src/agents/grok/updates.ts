import { asInteger, asObject, asString, asTime, type JsonObject, timeOfSeconds } from "../../base/json.ts";
import { textBetween, visibleTexts, withoutBlocks } from "../kit/message-text.ts";
import type { Entry, SessionLog } from "../kit/session-log.ts";

/** Grok has some sixty kinds of update, in families that grow with each release. */
const FAMILIES = [
  "user_message agent_message agent_thought tool_call plan turn retry_state rewind_marker compaction_checkpoint",
  "auto_compact auto_continue auto_recovery hook hooks plugin plugins memory subagent task background_tasks",
  "scheduled_task monitor_event model served_model image workflow goal session last_turn_summary response",
  "reasoning_completed diff_review feedback_request relay_sync_status context_items_removed pending_interaction",
  "interaction_resolved available_commands_update current_mode_update config_option_update usage_update",
].join(" ");
const KNOWN_UPDATE = new RegExp(`^(?:${FAMILIES.replaceAll(" ", "|")})(?:_|$)`);
const INTERJECTION = "The user sent a message while you were working";

export function updateOf(record: JsonObject): JsonObject {
  return asObject(asObject(record.params).update);
}

/** The flags of an update, which some versions put on its content. */
export function flagsOf(update: JsonObject): JsonObject {
  return { ...asObject(asObject(update.content)._meta), ...asObject(update._meta) };
}

export function knows(record: JsonObject): boolean {
  return KNOWN_UPDATE.test(asString(updateOf(record).sessionUpdate) ?? "");
}

export function timeOf(record: JsonObject): string | undefined {
  const seconds = asInteger(record.timestamp);
  return asTime(asObject(asObject(record.params)._meta).agentTimestampMs) ?? timeOfSeconds(seconds);
}

export function isInterjection(update: JsonObject): boolean {
  return flagsOf(update).interjection === true || chunkOf(update).startsWith(INTERJECTION);
}

export function chunkOf(update: JsonObject): string {
  return visibleTexts(update.content).join("");
}

/** A piece of what the user typed. Its spaces are kept, since the next piece may go on in mid-sentence. */
export function promptOf(record: JsonObject): string | undefined {
  const update = updateOf(record);
  if (update.sessionUpdate !== "user_message_chunk") return undefined;
  const flags = flagsOf(update);
  if (flags.hostTurn || flags.hideFromScrollback || flags.syntheticPrompt) return undefined;
  const sent = chunkOf(update);
  const wrapped = isInterjection(update) ? textBetween(sent, "<user_query>", "</user_query>") : undefined;
  const text = asString(flags.displayText) ?? wrapped ?? sent;
  return (text.includes("<system-reminder>") ? withoutBlocks(text, "system-reminder") : text) || undefined;
}

/** The entries that no rewind took back. A rewind names a prompt by its index, which the next prompt then reuses. */
export function entriesAfterRewinds(log: SessionLog): Generator<Entry> {
  const prompts: { index: number; position: number }[] = [];
  const rewoundUntil = new Map<number, number>();
  let inPrompt = false;

  for (const { record, position } of log.survey()) {
    const update = updateOf(record);
    const isChunk =
      update.sessionUpdate === "user_message_chunk" && !flagsOf(update).hostTurn && !isInterjection(update);
    if (isChunk) {
      const latest = prompts.at(-1)?.index ?? -1;
      const index = asInteger(flagsOf(update).promptIndex) ?? (inPrompt ? latest : latest + 1);
      if (index !== latest) prompts.push({ index, position });
    }
    inPrompt = isChunk;
    const target = update.sessionUpdate === "rewind_marker" ? asInteger(update.target_prompt_index) : undefined;
    for (let last = prompts.at(-1); last && target !== undefined && last.index >= target; last = prompts.at(-1)) {
      rewoundUntil.set(last.position, position);
      prompts.pop();
    }
  }

  const spans = [...rewoundUntil].sort(([one], [other]) => other - one);
  let deadUntil = -1;
  return log.entries(({ position }) => {
    for (let span = spans.at(-1); span && span[0] <= position; span = spans.at(-1)) {
      deadUntil = Math.max(deadUntil, span[1]);
      spans.pop();
    }
    return position > deadUntil;
  });
}
