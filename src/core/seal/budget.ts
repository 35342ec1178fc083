import type { Cost } from "../../base/allocate.ts";
import { clipMiddle, clipStart, shortenToFit } from "../../base/clip.ts";
import { asArray, asInteger, asObject, asString } from "../../base/json.ts";
import type { Statement } from "../bundle/schema.ts";
import { plainSections, type Topic } from "../bundle/sections.ts";
import { onlyAsksToGoOn } from "../bundle/stands-alone.ts";
import { startsTurn, turnsOf } from "../bundle/turns.ts";
import { listEntryBytes } from "../bundle/yaml.ts";
import type { RankedRuns } from "./cut-runs.ts";
import type { Contents, Draft, Slot } from "./draft.ts";
import { inOrderOfKeeping } from "./lifted-rules.ts";
import { mapStrings } from "./strings.ts";

export interface Group {
  slot: Slot;
  share: number;
  /** Most important first. */
  entries: object[];
  /** It only holds room, which the groups of `workGroupsOf` then divide. So those never cost the user a word. */
  holdsRoom?: true;
}

const LATEST_INSTRUCTIONS = 3;
/** As parts of the budget. The margin is for the bundle's fixed fields, which no share includes. */
const WHOLE_REQUEST = { most: 0.35, margin: 1.1 };

/** Characters at which a cut text still says something. */
const USEFUL_LENGTH = 200;
/** Bytes below which cutting an entry saves next to nothing. */
const WORTH_CUTTING = 360;
/** Ceilings that hold in any budget: beyond them, a field is a pasted script or a log. */
const MOST = {
  command: 500,
  summary: 1000,
  in_reply_to: 1200,
  subject: 200,
  name: 200,
  detail: 600,
  report: 4000,
  closing: 240,
  edited_after: 30,
};
const DEPTH: Partial<Record<Slot, number>> = { dirty: 3, left_out: 3, parts: 2, notes: 2 };

export interface Measured extends Cost {
  /** The entry in at most `bytes`, which is no less than its least cost. */
  cutTo(bytes: number): object;
}

/** What is kept when space runs out, in order, and the share of the space that each part can count on. */
export function groupsOf(draft: Draft, contents: Contents, runs: RankedRuns, maxBytes: number): Group[] {
  const group = (slot: Slot, share: number, entries = contents[slot]): Group => ({ slot, share, entries });
  const newestFirst = (slot: Slot, share: number, entries = contents[slot]): Group =>
    group(slot, share, entries.toReversed());
  const plain = (topic: Topic, share: number): Group[] =>
    plainSections(topic, "brief").map((name) => newestFirst(name, share));

  const held = (slot: Slot, share: number, entries = contents[slot]): Group => ({
    ...newestFirst(slot, share, entries),
    holdsRoom: true,
  });

  const { instructions, plan, commands } = draft;
  const request = instructions.findLast((statement) => startsTurn(statement) && !onlyAsksToGoOn(statement));
  const latest = instructions.slice(-LATEST_INSTRUCTIONS).filter((statement) => statement !== request);
  const earlier = instructions.slice(0, -LATEST_INSTRUCTIONS).filter((statement) => statement !== request);
  const current = turnsOf(draft, 1).at(-1)?.request;
  const needed = current ? listEntryBytes(current, 1) / maxBytes : 0;
  /** The request in progress stays whole, unless it is a paste that would take the bundle over. */
  const shareOf = (statement: Statement | null | undefined, usual: number): number =>
    statement === current && needed <= WHOLE_REQUEST.most ? Math.max(usual, needed * WHOLE_REQUEST.margin) : usual;
  const isCurrent = (statement: Statement): boolean => statement === current;
  const constraints = inOrderOfKeeping(draft.constraints);
  const isRevision = ({ via }: Statement): boolean => via === "revision";
  const isRefusal = ({ via }: Statement): boolean => via === "refusal";
  return [
    group("objective", shareOf(draft.objective, 0.25)),
    group("warnings", 0.15),
    // With a share of their own, the sentences that are quoted for one rule do not crowd out the other rules.
    group("constraints", 0.25, constraints.filter(isRevision)),
    group(
      "constraints",
      0.12,
      constraints.filter((statement) => !isRevision(statement)),
    ),
    group("instructions", shareOf(request, 0.15), request ? [request] : []),
    group("decisions", shareOf(current, 0.15), draft.decisions.filter(isCurrent)),
    newestFirst("instructions", 0.1, latest),
    group("tests", 0.25, runs.failures),
    group("tests", runs.failures.length > 0 ? 0.03 : 0.08, runs.latest),
    group("parts", 0.02),
    group("left_out", 0.02),
    group("notes", 0.02),
    group("dirty", 0.06),
    ...plain("ahead", 0.03),
    held(
      "plan",
      0.03,
      plan.map(({ text, status }) => ({ text, status })),
    ),
    group("last_message", 0.06),
    newestFirst(
      "decisions",
      0.1,
      draft.decisions.filter((decision) => !isCurrent(decision)),
    ),
    ...plain("past", 0.03),
    ...plain("reference", 0.01),
    // What the user said against a tool call still binds when the requests around it are long done.
    newestFirst("instructions", 0.1, earlier.filter(isRefusal)),
    newestFirst(
      "instructions",
      0.25,
      earlier.filter((statement) => !isRefusal(statement)),
    ),
    held("files", 0.13),
    held(
      "commits",
      0.02,
      draft.commits.map(({ id, subject }) => ({ id, subject })),
    ),
    held("commands", 0.03, [
      ...commands.slice(0, -1).map(({ description, subagent, errors, ...bare }) => bare),
      ...commands.slice(-1),
    ]),
    held("conversation", 0.05),
  ];
}

/** `redact` runs again on what was cut, since a cut can take away the words that showed a value to be harmless. */
export function measureEntry(slot: Slot, entry: object, redact: (text: string) => string): Measured {
  const measure = (candidate: object): number => listEntryBytes(candidate, DEPTH[slot] ?? 1);
  if (slot === "files") return measureFile(mapStrings(entry, redact), measure);
  const cut = (keep: number): object => mapStrings(shorten(slot, entry, Math.max(keep, USEFUL_LENGTH)), redact);
  const whole = cut(Number.POSITIVE_INFINITY);
  const full = measure(whole);
  const short = full <= WORTH_CUTTING ? whole : cut(USEFUL_LENGTH);
  const least = short === whole ? full : Math.min(full, measure(short));
  const cutTo = (bytes: number): object => {
    if (bytes >= full) return whole;
    return bytes < least + USEFUL_LENGTH / 4 ? short : (shortenToFit(bytes, bytes, cut, measure) ?? short);
  };
  return { full, least, cutTo };
}

/** That a file changed matters more than when, which takes half of its entry. */
function measureFile(file: object, measure: (candidate: object) => number): Measured {
  const { at: _at, ref: _ref, ...bare } = asObject(file);
  const full = measure(file);
  return { full, least: measure(bare), cutTo: (bytes) => (bytes >= full ? file : bare) };
}

function shorten(slot: Slot, entry: object, keep: number): object {
  const short: Record<string, unknown> = { ...entry };
  const clip = (field: string, most: number, how = clipMiddle): void => {
    const text = asString(short[field]);
    if (text !== undefined) short[field] = how(text, Math.min(keep, most));
  };
  if (short.via === "revision") return entry;
  // Its gap mark makes a cut text a little longer than it was asked to be, which is no reason to cut it again.
  if (short.via !== "closing") clip("text", slot === "reports" || slot === "outward" ? MOST.report : keep);
  else if ((asString(short.text)?.length ?? 0) > MOST.closing) clip("text", USEFUL_LENGTH);
  clip("errors", keep);
  clip("detail", MOST.detail);
  for (const field of ["description", "name", "pattern", "address", "call"]) clip(field, MOST.name);
  if (slot === "turns" && short.edited) short.edited = asArray(short.edited).slice(-Math.ceil(keep / 20));
  clip("in_reply_to", MOST.in_reply_to, clipStart);
  clip("summary", MOST.summary);
  clip("subject", MOST.subject);
  // A later pass must be able to recognise the check that failed, so its name is cut no further for space.
  const name = short.outcome === "failed" && (short.check === undefined ? "command" : "check");
  for (const field of ["command", "check", "followed_by"]) {
    if (field === name) short[field] = clipMiddle(asString(short[field]) ?? "", MOST.command);
    else clip(field, MOST.command);
  }

  const { text, cut } = asObject(entry);
  const lost = (asString(text)?.length ?? 0) - (asString(short.text)?.length ?? 0);
  if (short.text !== text && "by" in entry) short.cut = (asInteger(cut) ?? 0) + Math.max(lost, 1);
  return slot === "tests" ? withFewerPaths(short, Math.ceil(keep / 60)) : short;
}

/** A test run that counts the edited paths beyond `most`, and no longer names them. */
export function withFewerPaths(test: object, most = MOST.edited_after): object {
  const { edited_after, more_edited } = asObject(test);
  const paths = asArray(edited_after);
  if (paths.length <= most) return test;
  const more = (asInteger(more_edited) ?? 0) + paths.length - most;
  return { ...test, edited_after: paths.slice(0, most), more_edited: more };
}
