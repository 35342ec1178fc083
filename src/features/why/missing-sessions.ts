import type { Bundle, Statement } from "../../core/bundle/schema.ts";
import { findEntries, isForgotten } from "../../store/find.ts";
import type { Store } from "../../store/store.ts";
import type { Links } from "./links.ts";
import type { Link } from "./model.ts";

// A handoff names only the last session that edited a file. Whether an earlier one did too, only its own handoff tells.

/** A request of an earlier session, with the id of the handoff that recorded it. */
export type InheritedRequest = Statement & { from: string };

/** Each costs a bundle to be parsed. */
const MOST_SESSIONS = 10;

/** Whether a handoff is neither in this clone nor forgotten. */
export async function isMissing(store: Store, id: string): Promise<boolean> {
  return (await findEntries(store, { idPrefix: id })).length === 0 && !(await isForgotten(store, id));
}

/** The requests between two times whose handoffs are missing. */
export async function missingRequests(
  store: Store,
  bundle: Bundle,
  since: number,
  until: number,
): Promise<InheritedRequest[]> {
  const inherited = requestsIn(bundle).filter((request): request is InheritedRequest => {
    const at = Date.parse(request.at ?? "");
    return Boolean(request.from) && at >= since && at <= until;
  });
  const missing = new Set<string>();
  for (const id of new Set(inherited.map(({ from }) => from))) if (await isMissing(store, id)) missing.add(id);
  return inherited.filter(({ from }) => missing.has(from));
}

/** Less those that another handoff of their session holds, as one that `export --all` made later does. */
export async function unrecorded(
  { store, links }: { store: Store; links: Links },
  { bundle }: Link,
  requests: readonly InheritedRequest[],
): Promise<InheritedRequest[]> {
  const entries = requests.length > 0 ? await findEntries(store, { task: bundle.task.id }) : [];
  const others = entries.filter(({ session_id }) => session_id !== null && session_id !== bundle.source?.session_id);
  const lasts = [...new Map(others.map((entry) => [entry.session_id, entry])).values()].slice(-MOST_SESSIONS);
  const bundles = await Promise.all(lasts.map((entry) => links.read(entry)));
  const recorded = bundles.flatMap((other) => (other ? requestsIn(other) : [])).filter(({ from }) => !from);
  return requests.filter(({ at, seq }) => !recorded.some((own) => own.at === at && own.seq === seq));
}

function requestsIn({ objective, instructions }: Bundle): Statement[] {
  return objective ? [objective, ...instructions] : instructions;
}
