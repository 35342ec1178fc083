import { shortId } from "../../base/text.ts";
import type { Entry } from "../../store/entry.ts";
import { findEntries, isSessionForgotten } from "../../store/find.ts";
import { readOrSkip } from "../../store/read.ts";
import type { Store } from "../../store/store.ts";

// A session still holds what was forgotten or withheld of it. A handoff that may repeat that goes only when a person
// names it.

export const HELD_HINT =
  "Read it with `git handoff push --dry-run ID`. If all of that may be published, run `git handoff push ID`.";

/** Those that stay here, each with its reason. */
export async function heldAmong(store: Store, entries: readonly Entry[]): Promise<Map<Entry, string>> {
  const reasons = entries.map(async (entry) => {
    const reason = await reasonToHold(store, entry);
    return reason ? [[entry, `Handoff ${shortId(entry.id)} ${reason}`] as const] : [];
  });
  return new Map((await Promise.all(reasons)).flat());
}

async function reasonToHold(store: Store, entry: Entry): Promise<string | null> {
  const { provider, session_id: id } = entry;
  if (!provider || !id) return null;
  if (await isSessionForgotten(store, { provider, id }))
    return "may repeat what was forgotten, because it comes from the same session.";
  // A session can go on in a new clone, whose hooks have not fetched what the old one published.
  const last = (await findEntries(store, { session: { provider, id } })).findLast(({ published }) => published);
  if (!last || last.local) return null;
  const [theirs = [], ours = []] = await Promise.all(
    [last, entry].map(async (each) => (await readOrSkip(store, each))?.bundle.completeness.withheld),
  );
  const isReleased = theirs.some((section) => !ours.includes(section));
  return isReleased ? `holds sections that ${shortId(last.id)}, of the same session, left out.` : null;
}
