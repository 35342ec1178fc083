import { allocate, type Bid } from "../../base/allocate.ts";
import { HandoffError } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { byteLength, oneLine } from "../../base/text.ts";
import type { Statement, TestRun } from "../bundle/schema.ts";
import { OPTIONAL_LISTS, REMEMBERED_LISTS, type Section } from "../bundle/sections.ts";
import { isEarlier } from "../bundle/turns.ts";
import { toYaml } from "../bundle/yaml.ts";
import { UNLISTED_FAILURES } from "../checks/standing.ts";
import type { Redactor } from "../redact/redactor.ts";
import { type Group, groupsOf, type Measured, measureEntry, withFewerPaths } from "./budget.ts";
import { rankRuns } from "./cut-runs.ts";
import { type Contents, contentsOf, type Draft, mapSlots, SLOTS, type Slot, withContents } from "./draft.ts";
import { mapStrings } from "./strings.ts";
import { workGroupsOf } from "./work-budget.ts";

interface FitOptions {
  redactor: Redactor;
  redact(text: string): string;
  maxBytes: number;
  omit: readonly Section[];
}

/** A draft whose words are cut to their part of the budget. */
export interface Fitted {
  /** What is left of the objective, the instructions and the constraints. */
  words: Statement[];
  /** Fills the rest of the budget with the record of the work. */
  withWork(): Draft;
}

interface GroupBid extends Bid {
  group: Group;
  costs: { at(rank: number): Measured | undefined };
}

/** What is kept of an entry, if anything. */
type Cuts = (slot: Slot, entry: object) => object | undefined;

const MASK = "[REDACTED]";
const ANY_ID = "0000000000000000";
/** For a name outside the lists, such as a branch or a model. It keeps the fixed part within the smallest budget. */
const NAME_LENGTH = 250;
/** No entry is smaller, so a group's later entries cannot fit and need not be redacted. */
const LEAST_ENTRY_BYTES = 48;
/** Held room that is this many times a cost can bear it. Less may be all that one entry has. */
const AMPLE = 5;

/**
 * Redacts `draft` and cuts it to its budget, as often as is wanted with other words of the user. `withheld` are the
 * entries that `omit` has taken out of it.
 */
export function fitter(draft: Draft, withheld: Contents, options: FitOptions): (reworded: Draft) => Fitted {
  const { redactor, redact, maxBytes, omit } = options;
  const runs = rankRuns(draft);
  const maskKnown = (text: string): string => redactor.maskKnown(text).text;

  /** Of a long session's entries few are kept, so each is finished and measured only when its turn comes. */
  const bidFor = (group: Group): GroupBid => {
    const entries = group.entries.slice(0, maxBytes / LEAST_ENTRY_BYTES);
    // The redactor learns the secrets of all before any is finished.
    for (const entry of entries) mapStrings(withFewerPaths(entry), redact);
    const at = memoize((rank: number) => {
      const entry = entries[rank];
      const masked = entry && mapStrings(withFewerPaths(entry), (text) => maskKnown(redact(text)));
      return masked && measureEntry(group.slot, masked, redact);
    });
    return { group, share: group.share, costs: { at } };
  };

  const workBids = workGroupsOf(draft, runs).map(bidFor);

  return (whole) => {
    const all = contentsOf(whole);
    const wordBids = groupsOf(whole, all, runs, maxBytes).map(bidFor);
    // Only now are all secrets known, and an entry may repeat one with nothing around it that gives it away.
    const frame = mapStrings(
      withContents(
        whole,
        mapSlots(() => []),
      ),
      (text) => redact(oneLine(maskKnown(redact(text)), NAME_LENGTH)),
    );

    const assemble = (cutOf: Cuts): Draft => {
      const { tests, unlisted } = runs.settle((run) => cutOf("tests", run) as TestRun | undefined);
      const kept = { ...mapSlots((slot) => keptOf(all, slot, cutOf)), tests };
      const counts = SLOTS.map(
        (slot) => [slot, (frame.completeness.omitted[slot] ?? 0) + all[slot].length - kept[slot].length] as const,
      );
      const omitted = Object.fromEntries(
        counts.filter(([slot, count]) => count > 0 || slot === "commands" || slot === "dirty"),
      );
      if (unlisted > 0 && !omit.includes("tests")) omitted[UNLISTED_FAILURES] = unlisted;
      const redactions = countMasks([frame, kept]);
      const { omitted_earlier: before, ...completeness } = frame.completeness;
      const earlier = REMEMBERED_LISTS.map((list) => {
        const lost = [...withheld[list], ...all[list].filter((entry) => !cutOf(list, entry))];
        return [list, (before?.[list] ?? 0) + lost.filter((entry) => isEarlier(entry, whole)).length] as const;
      }).filter(([, count]) => count > 0);
      const counted = {
        redactions,
        omitted,
        ...(earlier.length > 0 && { omitted_earlier: Object.fromEntries(earlier) }),
      };
      return withContents({ ...frame, completeness: { ...completeness, ...counted, withheld: [...omit] } }, kept);
    };
    // An optional list has no key in an empty bundle.
    const keys = OPTIONAL_LISTS.filter((name) => all[name].length > 0).map((name) => `${name}:\n`);
    const room = roomBeside(
      assemble(() => undefined),
      maxBytes - keys.join("").length,
    );
    const counters = OPTIONAL_LISTS.map((name) => (all[name].length > 0 ? `    ${name}: ${all[name].length}\n` : ""));
    const grants = grantsFor(wordBids, room, [...keys, ...counters].join("").length);
    const words = cutsBy(wordBids, grants);
    const withWork = (): Draft => {
      const rest = cutsBy(workBids, allocate(workBids, room - total(grants)));
      return assemble((slot, entry) => rest(slot, entry) ?? words(slot, entry));
    };
    const slots = ["objective", "instructions", "constraints"] as const;
    return { words: slots.flatMap((slot) => keptOf(all, slot, words)) as Statement[], withWork };
  };
}

export function countMasks(content: object): number {
  return JSON.stringify(content).split(MASK).length - 1;
}

function keptOf(all: Contents, slot: Slot, cutOf: Cuts): object[] {
  return all[slot].flatMap((entry) => cutOf(slot, entry) ?? []);
}

/** Measured with the longest parent and trigger, so that these never decide what is kept. */
function roomBeside(empty: Draft, maxBytes: number): number {
  const longest = { ...empty, id: ANY_ID, trigger: "session_end", task: { ...empty.task, parent: ANY_ID } };
  const counterDigits = 8;
  const room = maxBytes - byteLength(toYaml(longest)) - counterDigits;
  if (room >= 0) return room;
  throw new HandoffError("too-large", `Even an empty bundle for this session needs ${maxBytes - room} bytes.`, {
    hint: "Give a larger --max-bytes.",
  });
}

/**
 * The bytes of each entry that is kept, and none for a group that only holds room. `overhead` is what the keys and
 * counts of the optional lists took of the room. It comes out of what is held, if that is ample, and so costs the user
 * no word.
 */
function grantsFor(bids: readonly GroupBid[], room: number, overhead: number): number[][] {
  const within = (bytes: number): number[][] =>
    allocate(bids, bytes).map((granted, index) => (bids[index]?.group.holdsRoom ? [] : granted));
  const wide = within(room + overhead);
  return total(wide) <= room - overhead * AMPLE ? wide : within(room);
}

function total(grants: readonly number[][]): number {
  return grants.flat().reduce((sum, bytes) => sum + bytes, 0);
}

function cutsBy(bids: readonly GroupBid[], grants: readonly number[][]): Cuts {
  const kept = new Map<Slot, Map<object | undefined, object | undefined>>(SLOTS.map((slot) => [slot, new Map()]));
  bids.forEach(({ group, costs }, index) => {
    grants[index]?.forEach((bytes, rank) => {
      kept.get(group.slot)?.set(group.entries[rank], costs.at(rank)?.cutTo(bytes));
    });
  });
  return (slot, entry) => kept.get(slot)?.get(entry);
}
