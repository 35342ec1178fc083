import type { JsonObject } from "../../core/json.ts";
import type { Origin } from "./records.ts";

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

/**
 * Replays the queue of what the user typed while the agent worked. Such a message may come again as a prompt or an
 * attachment, before or after it leaves the queue, or exist nowhere else. Each is reported once.
 */
export class MessageQueue {
  readonly #report: (text: string, origin: Origin) => void;
  #waiting: Queued[] = [];
  /** Texts that left the queue in this turn, and whose own record may still come. */
  #absorbed: string[] = [];
  #wasDequeued = false;

  constructor(report: (text: string, origin: Origin) => void) {
    this.#report = report;
  }

  apply({ operation, reason }: JsonObject, text: string, origin: Origin): void {
    if (operation === "enqueue") {
      this.#waiting.push({ text, origin, isReported: false });
      if (this.#waiting.length > MOST_QUEUED) this.#deliver(this.#take(""));
    } else if (operation === "dequeue") {
      this.#take(text);
      this.#wasDequeued = true;
    } else if (operation === "popAll") {
      // The user pulled the text back into the editor.
      this.#waiting = this.#waiting.filter((entry) => text && !text.includes(entry.text));
    } else if (operation === "remove") {
      const entry = this.#take(text);
      // A client that gives a reason also writes an attachment for each message that reached the agent.
      if (reason === undefined) this.#deliver(entry);
    }
  }

  /** For an attachment that hands `text` to the agent. False if it was reported when it left the queue. */
  isNewDelivery(text: string): boolean {
    if (this.#forgetAbsorbed(text)) return false;
    const entry = this.#waiting.find((queued) => queued.text === text && !queued.isReported);
    if (entry) entry.isReported = true;
    return true;
  }

  /** For a prompt. One that did not come through the queue shows that what still waits there was never sent. */
  isNewRequest(text: string): boolean {
    const isNew = !this.#forgetAbsorbed(text);
    const lines = `\n${text}\n`;
    const carried = this.#waiting.filter((entry) => lines.includes(`\n${entry.text}\n`));
    for (const entry of carried) entry.isReported = true;
    if (isNew && !this.#wasDequeued && carried.length === 0) this.flush();
    this.#wasDequeued = false;
    return isNew;
  }

  endTurn(): void {
    this.#absorbed = [];
  }

  /** What the agent never got is still what the user asked for. */
  flush(): void {
    for (const entry of this.#waiting.splice(0)) this.#deliver(entry);
    this.#absorbed = [];
  }

  /** Old clients do not say which message left: then it is the first. */
  #take(text: string): Queued | undefined {
    const index = text ? this.#waiting.findIndex((entry) => entry.text === text) : 0;
    return index === -1 ? undefined : this.#waiting.splice(index, 1)[0];
  }

  #deliver(entry: Queued | undefined): void {
    if (!entry || entry.isReported || SLASH_COMMAND.test(entry.text)) return;
    this.#absorbed = [...this.#absorbed.slice(-MOST_QUEUED), entry.text];
    this.#report(entry.text, entry.origin);
  }

  #forgetAbsorbed(text: string): boolean {
    const index = this.#absorbed.indexOf(text);
    if (index !== -1) this.#absorbed.splice(index, 1);
    return index !== -1;
  }
}
