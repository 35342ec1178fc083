import { HandoffError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import { currentBranch } from "../../git/refs.ts";
import { resolveCommit } from "../../git/revisions.ts";
import { rowsOnlyIn } from "../../store/difference.ts";
import type { Entry } from "../../store/entry.ts";
import { loadEntry } from "../../store/find.ts";
import { findById, unknownId } from "../../store/ids.ts";
import { indexPlace, nameOf } from "../../store/layout.ts";
import { newestPerTask, type Selection, selectByKeys } from "../../store/newest.ts";
import { type Row, walkRows } from "../../store/rows.ts";
import { onlyLayer, type Snapshot } from "../../store/snapshot.ts";
import { layerToExtend, type Store } from "../../store/store.ts";
import { isForgotten } from "../../store/tombstones.ts";

/** Of those already published, this many of the newest are looked at again: a rebase may have given them new links. */
const REVISITED = 10;

export interface Selected {
  entries: Entry[];
  notices: string[];
}

export async function selectByIds(store: Store, ids: readonly string[]): Promise<Selected> {
  const entries = new Map<string, Entry>();
  for (const id of ids) {
    const entry = await findById(store, id);
    if (entry) entries.set(entry.id, entry);
    else if (!(await findById({ ...store, withForgotten: true }, id))) throw unknownId(id, "handoff");
    else {
      throw new HandoffError("no-handoff", `Handoff ${id} was forgotten, so it is not published again.`, {
        hint: "Export a new one, without what it was forgotten for.",
      });
    }
  }
  return { entries: [...entries.values()], notices: [] };
}

/** For each task on this branch, the newest handoff made in this clone. An earlier one never goes in its place. */
export async function selectNewest(store: Store, remote: string): Promise<Selected> {
  const own = { ...onlyLayer(store, layerToExtend(store, null)), withForgotten: true };
  const branch = await currentBranch(store.repository);
  const selection = branch === null ? await onHead(store, own) : onBranch(store, own, branch, remote);
  const selected: Selected = { entries: [], notices: [] };
  for await (const { entry, tips } of newestPerTask(own, selection)) {
    const [tip = entry] = tips;
    if (!tips.some(({ id }) => id === entry.id)) {
      const where = tip.branch === null ? "" : ` on ${oneLine(tip.branch, 100)}`;
      selected.notices.push(
        `Task ${shortId(tip.task)} was continued${where}: \`git handoff push ${shortId(tip.id)}\` publishes it.`,
      );
    } else if (await isForgotten(store, entry.id)) {
      selected.notices.push(`Handoff ${shortId(entry.id)} was forgotten in another clone, so it stays here.`);
    } else {
      const inAllLayers = await loadEntry(store, { id: entry.id, name: nameOf(entry), blobs: [entry.record] });
      if (inAllLayers) selected.entries.unshift(inAllLayers);
    }
  }
  return selected;
}

function onBranch(store: Store, own: Snapshot, branch: string, remote: string): Selection {
  const place = indexPlace({ branch });
  async function* rows(): AsyncGenerator<Row> {
    let count = 0;
    for await (const row of walkRows(own, place)) {
      yield row;
      if (++count === REVISITED) break;
    }
    yield* rowsOnlyIn(store, place, layerToExtend(store, null), layerToExtend(store, remote));
  }
  return { rows: rows(), accepts: (entry) => entry.branch === branch };
}

async function onHead(store: Store, own: Snapshot): Promise<Selection> {
  const commit = await resolveCommit(store.repository, "HEAD");
  return selectByKeys(own, commit ? [{ commit }] : []);
}
