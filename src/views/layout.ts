import { allocate, fromBothEnds } from "../base/allocate.ts";
import { shortenToFit } from "../base/clip.ts";
import { byteLength } from "../base/text.ts";

/** One entry of a view, rendered with at most about `keep` characters of its text. */
export type Item = (keep: number) => string;

export interface Block {
  /** Stands above the items, if any are kept. */
  heading: string;
  /** In the order in which they are shown. */
  items: Item[];
  /** Lower is kept longer. */
  priority: number;
  share: number;
  /** Which items go last when space runs out. The default is the first. */
  prefer?: "latest" | "ends";
  /** Between items. The default is a blank line. */
  separator?: string;
  /** Closes what the heading opened. */
  footer?: string;
}

const USEFUL_LENGTH = 240;
export const WHOLE = Number.POSITIVE_INFINITY;
const gapNote = (count: number, prefer: Block["prefer"]): string =>
  `(${count} ${prefer === "latest" ? "earlier" : "more"} not shown)`;

/** Joins blocks within `room` bytes, cutting by priority and saying where. */
export function layOut(blocks: readonly Block[], room: number): { text: string; isCut: boolean } {
  const filled = blocks.filter(({ items }) => items.length > 0);
  const whole = filled
    .map((block) =>
      join(
        block,
        block.items.map((item) => item(WHOLE)),
      ),
    )
    .join("\n\n");
  if (byteLength(whole) <= room) return { text: whole, isCut: false };

  const ranked = filled.toSorted((a, b) => a.priority - b.priority);
  const grants = allocate(
    ranked.map((block) => ({ share: block.share, costs: costsOf(block) })),
    room,
  );
  const texts = filled.flatMap((block) => {
    const granted = grants[ranked.indexOf(block)] ?? [];
    const kept = new Map(
      inOrderOfKeeping(block)
        .slice(0, granted.length)
        .map((item, rank) => [item, (granted[rank] ?? 0) - overheadOf(block, rank)]),
    );
    const shown = block.items.flatMap((item) =>
      kept.has(item) ? [fitItem(item, kept.get(item) ?? 0, USEFUL_LENGTH)] : [],
    );
    if (shown.length === 0) return [];
    const missing = block.items.length - shown.length;
    return [join(block, shown) + (missing > 0 ? `\n\n${gapNote(missing, block.prefer)}` : "")];
  });
  return { text: texts.join("\n\n"), isCut: true };
}

function join({ heading, separator = "\n\n", footer = "" }: Block, items: string[]): string {
  return `${heading && `${heading}\n`}${items.join(separator)}${footer}`;
}

function inOrderOfKeeping({ items, prefer }: Block): Item[] {
  if (prefer === "latest") return items.toReversed();
  return prefer === "ends" ? fromBothEnds(items) : items;
}

/** The first item that is kept pays for the heading and for the note on missing ones. */
function overheadOf({ heading, footer = "", items, prefer }: Block, rank: number): number {
  const frame =
    rank === 0
      ? byteLength(heading + footer) + 1 + (items.length > 1 ? gapNote(items.length, prefer).length + 2 : 0)
      : 0;
  return frame + "\n\n".length;
}

function costsOf(block: Block): { full: number; least: number }[] {
  return inOrderOfKeeping(block).map((item, rank) => {
    const full = byteLength(item(WHOLE));
    return {
      full: full + overheadOf(block, rank),
      least: Math.min(full, byteLength(item(USEFUL_LENGTH))) + overheadOf(block, rank),
    };
  });
}

/** As much of an item as fits in `bytes`, but never less than `least` characters of it. */
export function fitItem(item: Item, bytes: number, least: number): string {
  const whole = item(WHOLE);
  if (byteLength(whole) <= bytes) return whole;
  return shortenToFit(bytes, bytes, (keep) => item(Math.max(keep, least)), byteLength) ?? item(least);
}
