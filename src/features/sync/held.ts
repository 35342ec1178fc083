import { shortId } from "../../base/text.ts";
import { OMITTABLE_SECTIONS } from "../../core/bundle/sections.ts";
import { ancestorsOf, newestFirst } from "../../store/chains.ts";
import type { Entry } from "../../store/entry.ts";
import { findEntries, isSessionForgotten } from "../../store/find.ts";
import { readOrSkip } from "../../store/read.ts";
import type { Store } from "../../store/store.ts";

// A session still holds what was forgotten or withheld of it. A handoff that may repeat that goes only when a person
// names it.

export const HELD_HINT =
  "Read it with `git handoff push --dry-run ID`. If all of that may be published, run `git handoff push ID`.";

/** Those that stay here, each with its reason. */
export async function heldAmong(store: Store, remote: string, entries: readonly Entry[]): Promise<Map<Entry, string>> {
  const reasons = entries.map(async (entry) => {
    const reason = await reasonToHold(store, remote, entry);
    return reason ? [[entry, `Handoff ${shortId(entry.id)} ${reason}`] as const] : [];
  });
  return new Map((await Promise.all(reasons)).flat());
}

async function reasonToHold(store: Store, remote: string, entry: Entry): Promise<string | null> {
  const { provider, session_id: id, task } = entry;
  const session = provider && id ? { provider, id } : null;
  if (session && (await isSessionForgotten(store, session)))
    return "may repeat what was forgotten, because it comes from the same session.";
  // In a new clone, a session begins its task's chain anew, and hooks may not have fetched the old one.
  const related = await Promise.all([findEntries(store, { task }), session ? findEntries(store, { session }) : []]);
  const [last] = related
    .flat()
    .filter(({ remotes }) => remotes.includes(remote))
    .sort(newestFirst);
  if (!last || last.local || lineOf(last).some((link) => lineOf(entry).includes(link))) return null;
  const [theirs = [], ours = []] = await Promise.all(
    [last, entry].map(async (each) => (await readOrSkip(store, each))?.bundle.completeness.withheld),
  );
  const released = OMITTABLE_SECTIONS.filter((section) => theirs.includes(section) && !ours.includes(section));
  return released.length > 0
    ? `was made without \`--omit ${released.join(",")}\`, unlike ${shortId(last.id)} of the same work.`
    : null;
}

function lineOf(entry: Entry): string[] {
  return [shortId(entry.id), ...ancestorsOf(entry)];
}
