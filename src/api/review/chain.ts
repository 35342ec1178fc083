import type { Bundle } from "../../core/bundle.ts";
import { type Entry, factsOf } from "../../store/entry.ts";
import { walkEntries } from "../../store/find.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import type { ChainLink } from "../../views/review/review.ts";
import type { Choice } from "../choose-handoff.ts";

/** A store that was read without a clone is gone by the time of rendering, so its chain comes along. */
export type ChoiceWithChain = Choice & { chain?: ChainLink[] };

const MOST_LINKS = 50;

/** The newest handoffs of a bundle's task, oldest first. The bundle itself is always among them. */
export async function chainOf(
  bundle: Bundle,
  snapshot: Snapshot | null,
  accepts: (entry: Entry) => boolean = () => true,
): Promise<ChainLink[]> {
  const links: ChainLink[] = [factsOf(bundle)];
  for await (const entry of snapshot ? walkEntries(snapshot, { task: bundle.task.id }) : []) {
    if (entry.id !== bundle.id && accepts(entry) && links.push(entry) === MOST_LINKS) break;
  }
  return links.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
}
