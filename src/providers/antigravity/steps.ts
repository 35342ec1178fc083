import { asInteger, asString, type JsonObject } from "../../core/json.ts";
import type { Entry, SessionLog } from "../records/session-log.ts";

export interface Step extends Entry {
  index: number;
}

/** How many steps wait for one that was written late. Sorting the whole transcript would hold every tool's output. */
const SORTING_WINDOW = 64;

/** The steps that stand, in the order of their numbers. */
export function* orderedSteps(log: SessionLog): Generator<Step> {
  const indexAt = surveySteps(log);
  const window: Step[] = [];
  for (const entry of log.entries(({ position }) => indexAt.has(position))) {
    const index = indexAt.get(entry.position) ?? 0;
    window.splice(window.findLastIndex((step) => step.index < index) + 1, 0, { ...entry, index });
    if (window.length > SORTING_WINDOW) yield* window.splice(0, 1);
  }
  yield* window;
}

/** The number of each standing step, by its position. Of two lines with one number, the later stands. */
function surveySteps(log: SessionLog): Map<number, number> {
  const standing = new Map<number, { position: number; request: string | undefined }>();
  let highest = -1;
  for (const { record, position } of log.survey()) {
    if (typeof record.type !== "string" || typeof record.source !== "string") continue;
    const index = asInteger(record.step_index) ?? highest + 1;
    const request = requestKeyOf(record);
    // A new request under an old number follows a rewind, which also took back the steps that it never gets to reuse.
    if (request && standing.has(index) && standing.get(index)?.request !== request) {
      for (const later of standing.keys()) if (later > index) standing.delete(later);
      highest = index;
    }
    highest = Math.max(highest, index);
    standing.set(index, { position, request });
  }
  return new Map([...standing].map(([number, { position }]) => [position, number]));
}

function requestKeyOf({ type, created_at, content }: JsonObject): string | undefined {
  return type === "USER_INPUT" ? `${asString(created_at)} ${asString(content)}` : undefined;
}
