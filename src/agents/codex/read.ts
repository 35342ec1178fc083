import type { Context } from "../../base/context.ts";
import { asString } from "../../base/json.ts";
import type { Emit, EventOf, Origin } from "../../core/bundle/events.ts";
import type { Session } from "../agent.ts";
import { callEvents, PENDING } from "../kit/events.ts";
import { unsupportedFormat } from "../kit/store-files.ts";
import { delegatedWork, mergeSubagents } from "../kit/subagents.ts";
import { codexHome } from "./home.ts";
import { createParser, type Parser } from "./parse.ts";
import { type ThreadRecord, threadRecords } from "./rollouts/branch.ts";
import { findRollouts, homeOfRollout, type RolloutFile } from "./rollouts/files.ts";
import { historyOf, openSegment, readHeader, type Segment } from "./rollouts/history.ts";
import { openRollout } from "./rollouts/rollout.ts";

/** A record, with the parser of its thread. A subagent's last step has no record, and ends its thread. */
interface Step extends Origin {
  parser: Parser;
  record?: ThreadRecord;
}

/** Reads a thread and its subagents side by side, so that their work comes out in the order in which it happened. */
export async function read(context: Context, session: Session, emit: Emit): Promise<void> {
  const rollout = await openRollout(session.path);
  const header = readHeader(rollout);
  if (!header) throw unsupportedFormat("Codex", session.path);

  let files: RolloutFile[] | undefined;
  const storeFiles = (): RolloutFile[] => {
    files ??= findRollouts(homeOfRollout(session.path) ?? codexHome(context));
    return files;
  };
  const { segments, gap } = await historyOf({ rollout, header }, storeFiles);
  if (gap) emit({ kind: "note", text: gap });

  const merge = mergeSubagents<Step>();
  const family = new Set(segments.map((segment) => segment.header.id));
  const spawned: { threadId: string; task: string | undefined }[] = [];
  let parts = 0;
  let missingSubagents = 0;

  function addPart(part: EventOf<"part">): number {
    emit(part);
    return parts++;
  }

  function onSubagent(threadId: unknown, path?: unknown): void {
    if (typeof threadId !== "string" || family.has(threadId)) return;
    family.add(threadId);
    spawned.push({ threadId, task: asString(path)?.split("/").at(-1) });
  }

  function* stepsOf(history: Segment[], parser: Parser, onProgress?: Context["onProgress"]): Generator<Step> {
    for (const record of threadRecords(history, { wants: parser.wants, addPart, onProgress })) {
      yield { parser, record, at: record.at };
    }
    if (parser !== main) yield { parser };
  }

  const main = createParser(emit, onSubagent);
  const adopt: Emit = (event) => (event.kind === "note" ? [event] : delegatedWork(event)).forEach(main.adopt);

  /** A subagent's report is the last message of its turn. Versions differ in how the parent's file repeats it. */
  function reportingParser(task: string | undefined): Parser {
    let latest: string | undefined;
    let hasReported = false;
    const parser = createParser((event) => {
      adopt(event);
      if (event.kind === "message") latest = event.text || latest;
      if (event.kind !== "stop" || event.reason !== "completed" || !latest) return;
      const origin = { at: event.at, ref: event.ref };
      callEvents({ kind: "delegation", task }, { succeeded: true, text: latest }, origin).forEach(main.adopt);
      [latest, hasReported] = [undefined, true];
    }, onSubagent);
    async function finish(): Promise<void> {
      await parser.finish();
      if (!hasReported) callEvents({ kind: "delegation", task }, PENDING).forEach(main.adopt);
    }
    return { ...parser, finish };
  }

  async function followSubagent(threadId: string, task: string | undefined): Promise<void> {
    const segment = await openSegment(storeFiles().filter((file) => file.threadId === threadId));
    const parentId = segment?.header.parentId;
    // Only a file that names its parent in this session is part of it.
    if (!segment || parentId === undefined || !family.has(parentId)) missingSubagents += 1;
    else {
      const isDirect = segments.some((own) => own.header.id === parentId);
      merge.add(stepsOf([segment], isDirect ? reportingParser(task) : createParser(adopt, onSubagent)));
    }
  }

  for (const { parser, record } of merge.into(stepsOf(segments, main, context.onProgress))) {
    const pending = record
      ? parser.take(record.kind, record.payload, { at: record.at, ref: record.ref }, record.whole)
      : parser.finish();
    if (pending) await pending;
    for (let next = spawned.shift(); next; next = spawned.shift()) await followSubagent(next.threadId, next.task);
  }
  await main.finish();
  if (missingSubagents > 0) emit({ kind: "note", text: "The work of a subagent is missing: its file was not found." });
}
