import { HandoffError } from "../../base/errors.ts";
import { fetchStore } from "../../store/remote.ts";
import type { Store } from "../../store/store.ts";

/** A gigabyte on a slow line. */
const TOTAL_MS = 30 * 60_000;

/**
 * For a command that reads every handoff: fetches the large stores of which this clone has only a part, and gives the
 * notices of that. One that cannot be fetched stays in `store.partial`.
 */
export async function fetchAll(
  store: Store,
  { unattended, notify }: { unattended: boolean; notify: ((line: string) => void) | undefined },
): Promise<string[]> {
  const notices: string[] = [];
  for (const { area } of [...store.partial.values()]) {
    const line = `Fetching all the handoffs of ${area.remote.name}, because this command reads each. It is done once.`;
    if (notify) notify(line);
    else notices.push(line);
    try {
      await fetchStore(store, area.remote, { whole: true, unattended, totalMs: TOTAL_MS });
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
      notices.push(error.message);
    }
  }
  return notices;
}
