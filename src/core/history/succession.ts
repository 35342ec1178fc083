import { shortId } from "../../base/text.ts";
import type { Bundle, Statement } from "../bundle/schema.ts";
import { covers, REMEMBERED_LISTS } from "../bundle/sections.ts";
import { isEarlier } from "../bundle/turns.ts";
import type { Draft } from "../seal/draft.ts";

/** How a draft follows its parent. */
export interface Succession {
  parent: Bundle;
  /** Whether both read the same session, whose entries the draft then has at first hand. */
  sameSource: boolean;
  /** Set if the task has come back to this session: how far the session had got when others took over. */
  handedOverAt: string | undefined;
}

type Entry = Pick<Statement, "at" | "ref" | "from" | "author" | "cut"> & { text?: string | undefined };

/** A stranger's bundle can give any number, and sums of them must stay valid. */
const MOST_COUNTED = 1_000_000;

/** Two machines' clocks need not agree, so the time is sought among the session's own. */
export function successionOf(
  parent: Bundle,
  draft: Draft,
  ownAncestor: Pick<Bundle, "source"> | undefined,
): Succession {
  const sameSource =
    parent.source?.provider === draft.source?.provider && parent.source?.session_id === draft.source?.session_id;
  if (sameSource) return { parent, sameSource, handedOverAt: parent.source?.handed_over_at };
  const known = new Set(recordsOf(parent).map(recordKey));
  const times = recordsOf(draft).flatMap((entry) => (entry.at && known.has(recordKey(entry)) ? entry.at : []));
  const lastKnown = times.sort().at(-1);
  const stored = ownAncestor?.source?.updated_at ?? undefined;
  const handedOverAt = lastKnown && lastKnown > (stored ?? "") ? endOfStretch(lastKnown, draft, parent) : stored;
  return { parent, sameSource, handedOverAt };
}

/**
 * A session that was taken over unstored was read up to its next prompt. Todo lists carry no time into the parent, and
 * a limit leaves no closing message, so the last record that the parent shows may be much earlier.
 */
function endOfStretch(lastKnown: string, { instructions }: Draft, parent: Bundle): string {
  const back = instructions.find(({ at }) => at !== undefined && at > lastKnown)?.at;
  const end = Math.min(Date.parse(back ?? "") - 1, Date.parse(parent.source?.updated_at ?? ""));
  return end > Date.parse(lastKnown) ? new Date(end).toISOString() : lastKnown;
}

function recordsOf(bundle: Draft): Entry[] {
  const { objective, instructions, last_message, conversation, reports = [], outward = [] } = bundle;
  return [objective ?? [], instructions, last_message ?? [], conversation, reports, outward].flat();
}

/** The ids under which the parent has inherited from the draft's own session. */
export function ownOrigins(parent: Bundle, draft: Draft): Set<string> {
  const own = new Set(recordsOf(draft).flatMap((entry) => (entry.from ? [] : recordKey(entry))));
  return new Set(recordsOf(parent).flatMap((entry) => (entry.from && own.has(recordKey(entry)) ? entry.from : [])));
}

/** A ref means something only in the handoff that made it, so an inherited one starts with that handoff's id. */
export function inherited<Item extends Pick<Statement, "from" | "ref">>(entry: Item, parent: Bundle): Item {
  return entry.from ? entry : { ...entry, ref: entry.ref && `${shortId(parent.id)}/${entry.ref}`, from: parent.id };
}

/** A task can return to a session that it has been in, whose entries then come from both sides. */
export function isSameRecord(one: Entry, other: Entry): boolean {
  return recordKey(one) === recordKey(other);
}

function recordKey({ ref, at, text }: Entry): string {
  return `${ref?.replace(/^[0-9a-f]{8}\//, "")}\n${at ?? text}`;
}

/** The parent's entries that another reading of the draft's session would not give, or not in their place. */
export function fromBefore<Item extends Entry>({ parent, sameSource }: Succession, entries: readonly Item[]): Item[] {
  return sameSource ? entries.filter((entry) => isEarlier(entry, parent)) : [...entries];
}

/**
 * A list in the order of the task: the parent's entries, and then what the session has added. What the task has cut of
 * a session stays cut when it returns there, or an old rule would come back without the words that followed it.
 */
export function joinRecords<Item extends Entry>(
  succession: Succession,
  list: string,
  parents: readonly Item[],
  own: readonly Item[],
): Item[] {
  const { parent, handedOverAt = "" } = succession;
  const { omitted, withheld } = parent.completeness;
  const hasLost = Boolean(omitted[list]) && !covers(withheld, list);
  const unplaced = new Set(own);
  const byRecord = new Map<string, Item[]>();
  for (const entry of own) byRecord.set(recordKey(entry), [...(byRecord.get(recordKey(entry)) ?? []), entry]);

  const before = fromBefore(succession, parents).map((copy) => {
    const mine = byRecord.get(recordKey(copy))?.shift();
    if (!mine) return inherited(copy, parent);
    unplaced.delete(mine);
    return copy.cut && !copy.author ? { ...mine, text: copy.text, cut: copy.cut } : mine;
  });
  const isOld = ({ at }: Item): boolean => at !== undefined && at <= handedOverAt;
  const rest = [...unplaced];
  return [...(hasLost ? [] : rest.filter(isOld)), ...before, ...rest.filter((entry) => !isOld(entry))];
}

/** What earlier handoffs had no room for is counted on. What the same session lost is counted anew when it is sealed. */
export function withLosses(draft: Draft, { parent, sameSource }: Succession): Draft {
  const { omitted, omitted_earlier: before = {} } = parent.completeness;
  const losses = REMEMBERED_LISTS.flatMap((list) => {
    // A session's own reports are not inherited, but its last message becomes one.
    const closing = list === "reports" && !sameSource ? (omitted.last_message ?? 0) : 0;
    const count = ((sameSource || list === "reports" ? before : omitted)[list] ?? 0) + closing;
    return count ? [[list, Math.min(count, MOST_COUNTED)] as const] : [];
  });
  if (losses.length === 0) return draft;
  const { completeness } = draft;
  const sums = losses.map(([list, count]) => [list, count + (completeness.omitted[list] ?? 0)] as const);
  return {
    ...draft,
    completeness: {
      ...completeness,
      omitted: { ...completeness.omitted, ...Object.fromEntries(sums) },
      omitted_earlier: Object.fromEntries(losses),
    },
  };
}
