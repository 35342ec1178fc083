import { sessionTombstonePath, tombstonePath } from "./layout.ts";
import { findCopies, type Snapshot } from "./snapshot.ts";

/** A tombstone in any layer hides the handoff in all of them. */
export async function isForgotten(snapshot: Snapshot, id: string): Promise<boolean> {
  return (await findCopies(snapshot, tombstonePath(id))).length > 0;
}

/** Hooks leave such a session alone. A person may still export it. */
export async function isSessionForgotten(
  snapshot: Snapshot,
  session: { provider: string; id: string },
): Promise<boolean> {
  return (await findCopies(snapshot, sessionTombstonePath(session.provider, session.id))).length > 0;
}
