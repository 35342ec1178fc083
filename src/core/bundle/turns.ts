import { UNAVAILABLE } from "./citations.ts";
import type { Bundle, Statement, Turn } from "./schema.ts";

/** A turn of the bundle's own session, with what the bundle still holds of it. */
export interface ResolvedTurn extends Turn {
  /** Missing if it was cut or withheld, or if the prompt was only a pasted brief. */
  request: Statement | undefined;
  /** What the user said while the agent worked. */
  added: Statement[];
  /** The agent's last message in the turn. */
  closingMessage: Statement | undefined;
  edited: string[];
  /** Whether an entry of the bundle belongs to this turn. */
  holds(entry: Placed): boolean;
}

/** An entry's place in a session. One that has `from` is of another session. */
export interface Placed {
  seq?: number | undefined;
  from?: string | undefined;
}

type Content = Omit<Bundle, "id">;

/** The `newest` few or all, oldest first. A bundle without `turns` still shows them by its prompts, but knows only each file's last edit. */
export function turnsOf(bundle: Content, newest = Number.POSITIVE_INFINITY): ResolvedTurn[] {
  const words = own([bundle.objective, ...bundle.instructions]).filter(({ by }) => by === "user");
  const messages = own([...bundle.conversation, bundle.last_message]);
  const calls = [...bundle.commands.filter(({ by }) => by !== "user"), ...bundle.files];
  const recorded = new Map(bundle.turns?.map((turn) => [turn.seq, turn]));
  const plans = own(bundle.decisions).filter(({ via, seq = 0 }) => via === "approved_plan" && recorded.has(seq));
  const requests = new Map([...words.filter(startsTurn), ...plans].map((request) => [request.seq ?? 0, request]));
  const additions = words.filter((statement) => !startsTurn(statement));
  const messageAt = new Map(messages.map((message) => [message.seq, message]));
  const starts = [...new Set([...recorded.keys(), ...requests.keys()])].sort((a, b) => a - b).slice(-newest);

  return starts.map((start, index) => {
    const end = starts[index + 1] ?? Number.POSITIVE_INFINITY;
    const holds = ({ seq, from }: Placed): boolean => !from && seq !== undefined && seq >= start && seq < end;
    const turn =
      recorded.get(start) ?? inferTurn(start, messages.filter(holds), calls.filter(holds), bundle.files.filter(holds));
    return {
      ...turn,
      request: requests.get(start),
      added: additions.filter(holds),
      closingMessage: messageAt.get(turn.closing),
      edited: turn.edited ?? [],
      holds,
    };
  });
}

function inferTurn(seq: number, messages: Placed[], calls: Placed[], files: Bundle["files"]): Turn {
  const closing = messages.at(-1)?.seq;
  const unfinished = closing === undefined || calls.some((call) => (call.seq ?? 0) > closing);
  return { seq, calls: calls.length, closing, unfinished, edited: files.map(({ path }) => path) };
}

/** The last turn; or, if the agent never began that and was cut off before, the turn in which it was. */
export function turnAtWork<Known extends Turn>(turns: readonly Known[]): Known | undefined {
  const worked = turns.findLast(({ calls, closing }) => calls || closing !== undefined);
  return worked?.unfinished ? worked : turns.at(-1);
}

/** What was asked for and what was approved, inherited or not, oldest first. */
export function requestsAndPlans(bundle: Content): Statement[] {
  const { objective, instructions, decisions } = bundle;
  const requests = [...(objective ? [objective] : []), ...instructions].filter(
    (statement) => statement.by === "user" && startsTurn(statement),
  );
  const all = [...requests, ...decisions.filter(({ via }) => via === "approved_plan")];
  // One id stands for all the handoffs that a reader lacks, and their sessions each count from the start.
  const byTime = (a: Statement, b: Statement): number =>
    a.from === b.from && a.from !== UNAVAILABLE ? bySeq(a, b) : Date.parse(a.at ?? "") - Date.parse(b.at ?? "") || 0;
  const earlier = all.filter((statement) => isEarlier(statement, bundle));
  return [...earlier.sort(byTime), ...all.filter((statement) => !isEarlier(statement, bundle)).sort(bySeq)];
}

/** Whether an entry is from before this stretch of the task: another session's, or this one's before it was left. */
export function isEarlier({ from, at }: Pick<Statement, "from" | "at">, { source }: Pick<Content, "source">): boolean {
  return from !== undefined || (at !== undefined && at <= (source?.handed_over_at ?? ""));
}

export function isOpen({ status }: Bundle["plan"][number]): boolean {
  return status !== "completed" && status !== "cancelled";
}

export function startsTurn({ via }: Statement): boolean {
  return via === undefined || via === "approved_plan";
}

export function bySeq(a: Placed, b: Placed): number {
  return (a.seq ?? 0) - (b.seq ?? 0);
}

function own(statements: readonly (Statement | null)[]): Statement[] {
  return statements.filter((statement): statement is Statement => statement?.seq !== undefined && !statement.from);
}
