import { allocate } from "../../base/allocate.ts";
import { memoize } from "../../base/memoize.ts";
import { byteLength } from "../../base/text.ts";
import { fitItem, type Item, WHOLE } from "../layout.ts";

/** One headed part of a brief. */
export interface Section {
  heading: string;
  /** In the order in which they are shown. */
  items: Item[];
  /** The same items, most important first, if that is another order. */
  ranked?: Item[];
  /** By a bundle's section, the items whose loss the whole brief counts. */
  counts?: Partial<Record<string, Item[]>>;
  /** Between items. The default is a line break. */
  separator?: string;
  /** Bytes: its share at first, and the most that it grows to while others still want room. */
  room: readonly [first: number, most: number];
  /** What its first share is never scaled below, unless the whole brief is hardly larger. */
  floor?: number;
  /** It takes whatever room the others leave, as the user's words do. */
  takesRest?: true;
}

/** What is shown of a section. */
interface Part {
  text: string;
  items: readonly Item[];
}

const NOTHING: Part = { text: "", items: [] };
/** Characters at which a cut item still says something. */
const USEFUL_LENGTH = 120;
const BETWEEN = "\n\n";
/** A floor takes at most this part of the room, or else leaves these bytes. */
const LARGEST_FLOOR = { part: 0.45, leaves: 7000 };

/**
 * Joins sections within `room` bytes. Each gets its first share, scaled down if they overflow, and then they widen in
 * the order of `byPriority`. `scale` stretches every `most`.
 */
export function fitSections(
  sections: readonly Section[],
  byPriority: readonly Section[],
  room: number,
  scale: number,
): { text: string; isCut: boolean; shown: ReadonlySet<Item> } {
  const largestFloor = Math.max(room * LARGEST_FLOOR.part, room - LARGEST_FLOOR.leaves);
  const plans = byPriority
    .filter(({ items }) => items.length > 0)
    .map((section) => {
      const whole = wholeUpTo(section, Math.max(room, section.room[0]));
      const first = Math.min(sizeOf(whole), section.room[0]);
      return { section, whole, first, floor: Math.min(first, section.floor ?? 0, largestFloor), ...NOTHING };
    });
  const total = (part: "first" | "floor"): number => plans.reduce((sum, plan) => sum + plan[part], 0);
  const shrink = Math.min(1, Math.max(0, room - total("floor")) / Math.max(1, total("first") - total("floor")));

  let free = room;
  const widen = (plan: (typeof plans)[number], most: number): void => {
    const held = sizeOf(plan.text);
    const bytes = Math.floor(Math.min(most, held + free));
    if (bytes <= held) return;
    const { whole, section } = plan;
    const part = sizeOf(whole) <= bytes ? { text: whole, items: section.items } : cut(section, bytes - BETWEEN.length);
    if (part.text === "") return;
    Object.assign(plan, part);
    free += held - sizeOf(part.text);
  };
  for (const plan of plans) widen(plan, plan.floor + (plan.first - plan.floor) * shrink);
  // One whose scaled share held nothing is served before any other grows.
  for (const plan of plans) if (plan.text === "") widen(plan, plan.first);
  for (const plan of plans) if (plan.first > 0) widen(plan, plan.section.room[1] * scale);
  for (const plan of plans) if (plan.section.takesRest) widen(plan, WHOLE);
  for (const plan of plans) if (plan.first === 0) widen(plan, plan.section.room[1] * scale);

  const texts = sections.flatMap((section) => plans.find((plan) => plan.section === section)?.text || []);
  return {
    text: texts.join(BETWEEN),
    isCut: plans.some(({ text, whole, first }) => first > 0 && text !== whole),
    shown: new Set(plans.flatMap(({ items }) => items)),
  };
}

function sizeOf(text: string): number {
  return text === "" ? 0 : byteLength(text) + BETWEEN.length;
}

function join({ heading, separator = "\n" }: Section, texts: readonly string[]): string {
  return `${heading}\n${texts.join(separator)}`;
}

/** The section uncut, or enough of it to show that it takes more than `bytes`. */
function wholeUpTo(section: Section, bytes: number): string {
  const texts: string[] = [];
  let length = 0;
  for (const item of section.items) {
    if (length > bytes) break;
    const text = item(WHOLE);
    texts.push(text);
    length += text.length;
  }
  return join(section, texts);
}

/** As many items as fit, shortened evenly. Empty if not even one does. */
function cut(section: Section, bytes: number): Part {
  const { heading, items, ranked = items, separator = "\n" } = section;
  const at = memoize((rank: number) => {
    const item = ranked[rank];
    if (!item) return undefined;
    const full = byteLength(item(WHOLE)) + separator.length;
    return { full, least: Math.min(full, byteLength(item(USEFUL_LENGTH)) + separator.length) };
  });
  const note = (count: number): string => `\n\n(${count} more not shown)`;
  const room = bytes - byteLength(heading) - 1 - (items.length > 1 ? note(items.length).length : 0);
  const [grants = []] = allocate([{ share: 1, costs: { at } }], Math.max(room, 0));
  if (grants.length === 0) return NOTHING;
  const kept = ranked.slice(0, grants.length);
  const shown = items.flatMap((item) => {
    const granted = grants[kept.indexOf(item)];
    return granted === undefined ? [] : fitItem(item, granted - separator.length, USEFUL_LENGTH);
  });
  const text = join(section, shown) + (shown.length < items.length ? note(items.length - shown.length) : "");
  return { text, items: kept };
}

/** For a list of which the newest matter most. */
export function latestFirst(items: Item[]): Pick<Section, "items" | "ranked"> {
  return { items, ranked: items.toReversed() };
}
