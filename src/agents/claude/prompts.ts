import type { JsonObject } from "../../base/json.ts";
import type { Emit, Origin } from "../../core/bundle/events.ts";
import { summaryEvents } from "../kit/compaction.ts";
import { blocksOf, toBlocks } from "./records.ts";
import type { Followers } from "./tool-calls.ts";
import { classifyRecord, classifyText, type UserText, withoutContext, withoutPasteMarks } from "./user-text.ts";

/** The client puts this beside the result of a search for tools. */
const TOOL_LOADED = "Tool loaded.";

/** Reads all text that has the user's role, wherever the client put it. */
export class Prompts {
  readonly #followers: Followers;
  readonly #emit: Emit;
  readonly #onRequest: () => void;
  readonly #queue = new MessageQueue((text, origin) => this.#readMidTurn(classifyText(text), origin));
  #localCommand: { text: string; command: string; origin: Origin } | undefined;

  /** `onRequest` is called when a turn starts or is cut off, so that the agent's earlier text did not end it. */
  constructor(followers: Followers, emit: Emit, onRequest: () => void) {
    this.#followers = followers;
    this.#emit = emit;
    this.#onRequest = onRequest;
  }

  readRecord(record: JsonObject, origin: Origin): void {
    const said = classifyRecord(record);
    const command = this.#localCommand;
    this.#localCommand = said.kind === "local-command" ? { ...said, origin } : undefined;

    const { shell, plans, procedures } = this.#followers;
    if (said.kind === "words") this.#request(said.text, origin, said.command);
    else if (said.kind === "expansion") {
      if (command) this.#request(command.text, command.origin, command.command);
      procedures.readTemplate(said.text);
    } else if (said.kind === "summary") summaryEvents(said.text, origin).forEach(this.#emit);
    else if (said.kind === "plan") this.#readPlan(said, origin);
    else if (said.kind === "shell-input") shell.startForUser(said.text, origin);
    else if (said.kind === "shell-output") shell.finishForUser(said.text, origin);
    else if (said.kind === "notification") this.#readNotification(said.text, origin);
    else if (said.kind === "interrupt") this.#interrupt(origin);
    if (typeof record.permissionMode === "string") plans.setMode(record.permissionMode === "plan", origin);
  }

  /** A comment that the user gave while allowing a tool call. */
  readBesideResult(record: JsonObject, origin: Origin): void {
    const said = classifyRecord(record);
    if (said.kind === "interrupt") this.#interrupt(origin);
    else if (withoutContext(blocksOf(record)) !== TOOL_LOADED) this.#readMidTurn(said, origin);
  }

  readAttachment(attachment: JsonObject, origin: Origin): void {
    if (attachment.type === "plan_mode" || attachment.type === "plan_mode_exit") {
      this.#followers.plans.setMode(attachment.type === "plan_mode", origin);
    }
    if (attachment.type !== "queued_command") return;
    const text = withoutContext(toBlocks(attachment.prompt));
    if (this.#queue.isNewDelivery(text)) this.#readMidTurn(classifyText(text, attachment), origin);
  }

  readQueueOperation(record: JsonObject, origin: Origin): void {
    this.#queue.apply(record, withoutContext(toBlocks(record.content)), origin);
  }

  /** Comes before each reply of the agent. */
  noteReply(): void {
    this.#localCommand = undefined;
    this.#followers.procedures.flush();
    this.#queue.deliverAbsorbed();
  }

  finish(): void {
    this.#followers.procedures.flush();
    this.#queue.flush();
  }

  #request(text: string, origin: Origin, command?: string): void {
    this.#queue.notePrompt(text);
    this.#onRequest();
    this.#emit({ kind: "prompt", text, ...origin });
    if (command) this.#followers.procedures.expect(command, origin);
  }

  #readNotification(text: string, origin: Origin): void {
    this.#followers.shell.readNotification(text, origin);
    this.#followers.reports.readNotification(text, origin);
  }

  #readPlan({ text, comment }: { text: string; comment: string }, origin: Origin): void {
    this.#onRequest();
    this.#emit({ kind: "proposal", text, approved: true, isPrompt: true, ...origin });
    this.#followers.plans.setMode(false, origin);
    if (comment) this.#request(comment, origin);
  }

  #readMidTurn(said: UserText, origin: Origin): void {
    if (said.kind === "words") this.#emit({ kind: "prompt", text: said.text, via: "mid_turn", ...origin });
    if (said.kind === "notification") this.#readNotification(said.text, origin);
  }

  #interrupt(origin: Origin): void {
    this.#queue.deliverAbsorbed();
    this.#onRequest();
    this.#emit({ kind: "stop", reason: "interrupted", ...origin });
  }
}

interface Queued {
  text: string;
  origin: Origin;
  /** Another record has already reported it. */
  isReported: boolean;
}

/** A queued slash command waits for the end of the turn, and then gets records of its own. */
const SLASH_COMMAND = /^\/[\w:-]+(?:\s|$)/;
/** Far more than anyone types ahead. It keeps the searches short in a file that never empties its queue. */
const MOST_QUEUED = 200;

function isForThisTurn({ text, isReported }: Queued): boolean {
  return !isReported && !SLASH_COMMAND.test(text) && classifyText(text).kind === "words";
}

/**
 * Replays the queue of what the user typed while the agent worked. Such a message may come again as a prompt or an
 * attachment, before or after it leaves the queue, or exist nowhere else. Each is reported once.
 */
class MessageQueue {
  readonly #report: (text: string, origin: Origin) => void;
  #waiting: Queued[] = [];
  /** Handed to the agent. Each waits for its attachment, which tells better who wrote it, until the agent replies. */
  #absorbed: Queued[] = [];
  /** What the queue has reported since the last prompt. */
  #reported: string[] = [];
  #wasDequeued = false;

  constructor(report: (text: string, origin: Origin) => void) {
    this.#report = report;
  }

  apply({ operation, reason }: JsonObject, text: string, origin: Origin): void {
    if (operation === "enqueue") {
      this.#waiting.push({ text, origin, isReported: false });
      if (this.#waiting.length + this.#absorbed.length > MOST_QUEUED) this.flush();
    } else if (operation === "dequeue") {
      this.#take(text);
      this.#wasDequeued = true;
    } else if (operation === "popAll") {
      // The user pulled the text back into the editor.
      this.#waiting = this.#waiting.filter((entry) => text && !text.includes(entry.text));
    } else if (operation === "remove") {
      // What the user typed goes ahead of the client's notices.
      const taken = this.#take(text || (this.#waiting.find(isForThisTurn)?.text ?? ""));
      if (reason === undefined || reason === "absorbed_mid_turn") this.#absorbed.push(...taken);
    }
  }

  /** For an attachment that hands `text` to the agent. False if the queue has reported it. */
  isNewDelivery(text: string): boolean {
    const entry = [...this.#absorbed, ...this.#waiting].find((queued) => queued.text === text && !queued.isReported);
    if (entry) entry.isReported = true;
    return entry !== undefined || !this.#reported.includes(text);
  }

  /** For a prompt, which may join several messages. One that came past the queue shows that the rest was never sent. */
  notePrompt(text: string): void {
    const lines = `\n${text}\n`;
    const carried = [...this.#absorbed, ...this.#waiting].filter((entry) =>
      lines.includes(`\n${withoutPasteMarks(entry.text)}\n`),
    );
    for (const entry of carried) entry.isReported = true;
    if (this.#wasDequeued || carried.length > 0) this.deliverAbsorbed();
    else this.flush();
    this.#wasDequeued = false;
    this.#reported = [];
  }

  deliverAbsorbed(): void {
    this.#deliver(this.#absorbed);
  }

  /** What the agent never got is still what the user asked for. */
  flush(): void {
    this.#deliver(this.#absorbed);
    this.#deliver(this.#waiting);
  }

  /** Old clients do not say which message left: then it is the first. */
  #take(text: string): Queued[] {
    const index = text ? this.#waiting.findIndex((entry) => entry.text === text) : 0;
    return index === -1 ? [] : this.#waiting.splice(index, 1);
  }

  #deliver(entries: Queued[]): void {
    for (const { text, origin, isReported } of entries.splice(0)) {
      if (isReported || SLASH_COMMAND.test(text)) continue;
      this.#reported = [...this.#reported.slice(-MOST_QUEUED), text];
      this.#report(text, origin);
    }
  }
}
