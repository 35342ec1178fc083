import type { Turn } from "../bundle/schema.ts";
import { BoundedList } from "./bounded-list.ts";

interface OpenTurn {
  seq: number;
  calls: number;
  closing: number | undefined;
  lastCall: number;
  planned?: true;
  edited: Set<string> | undefined;
}

const MOST = { turns: 500, edited: 200 };

/** Where each turn began, how it ended, and which files it edited. */
export class Turns {
  private readonly turns = new BoundedList<OpenTurn>(MOST.turns, 1);
  private current: OpenTurn | undefined;
  private previous: OpenTurn | undefined;

  /** Where the turn in progress began, if the agent has worked in it. */
  get workedSince(): number | undefined {
    return this.current?.calls || this.current?.closing !== undefined ? this.current.seq : undefined;
  }

  begin(seq: number): OpenTurn {
    this.previous = this.current;
    this.current = { seq, calls: 0, closing: undefined, lastCall: 0, edited: undefined };
    this.turns.add(this.current);
    return this.current;
  }

  noteMessage(seq: number): void {
    this.at(seq).closing = seq;
  }

  noteCall(seq: number): void {
    const turn = this.at(seq);
    turn.calls += 1;
    turn.lastCall = seq;
  }

  notePlan(): void {
    if (this.current) this.current.planned = true;
  }

  noteEdit(path: string, seq: number): void {
    const turn = this.at(seq);
    turn.edited ??= new Set();
    // Deleted and added again, so that the set stays in the order of the latest edits.
    turn.edited.delete(path);
    turn.edited.add(path);
    const [oldest] = turn.edited;
    if (oldest !== undefined && turn.edited.size > MOST.edited) turn.edited.delete(oldest);
  }

  finish(): { turns: Turn[]; dropped: number } {
    const turns = this.turns.toArray().map(({ seq, calls, closing, lastCall, planned, edited }) => ({
      seq,
      calls: calls || undefined,
      closing,
      unfinished: closing === undefined || lastCall > closing || undefined,
      planned,
      edited: edited && [...edited],
    }));
    return { turns, dropped: this.turns.dropped };
  }

  /** A command's writes are known only with its result, which can come after the next prompt. */
  private at(seq: number): OpenTurn {
    if (!this.current) return this.begin(seq);
    return seq < this.current.seq ? (this.previous ?? this.current) : this.current;
  }
}
