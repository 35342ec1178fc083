import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortId } from "../../base/text.ts";
import { resolveCommit } from "../../git/history.ts";
import { currentBranch } from "../../git/refs.ts";
import { type Entry, isClosing } from "../../store/entry.ts";
import {
  findById,
  findEntries,
  isForgotten,
  isOwnHandoff,
  loadEntry,
  namesForgotten,
  readRecord,
  unknownId,
  wasSuperseded,
} from "../../store/find.ts";
import { indexRange, nameOf } from "../../store/layout.ts";
import { lackingLinks } from "../../store/links.ts";
import { findTips, newestPerTask, type Selection, selectOnCommit } from "../../store/newest.ts";
import { listRows, type Row, rowsOnlyIn, walkRows } from "../../store/rows.ts";
import { onRemote, type Snapshot } from "../../store/snapshot.ts";
import { ownHandoffs, type Store } from "../../store/store.ts";

/** Of those already published, this many of the newest are looked at again, to be named or signed. */
export const REVISITED = 10;
/** Only the newest are worth telling: older ones would be repeated at every push. */
const OBJECTIONS = 3;

interface Selected {
  entries: Entry[];
  notices: string[];
}

export async function selectByIds(store: Store, ids: readonly string[]): Promise<Selected> {
  const entries = new Map<string, Entry>();
  for (const id of ids) {
    const entry = await findById(store, id);
    if (entry) entries.set(entry.id, entry);
    else if (!(await namesForgotten(store, id))) throw unknownId(store, id, "handoff");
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
  const own = { ...ownHandoffs(store), withForgotten: true };
  const branch = await currentBranch(store.repository);
  const selection =
    branch === null
      ? await ownOnCommit(own, await resolveCommit(store.repository, "HEAD"))
      : onBranch(store, own, branch, remote);
  const entries: Entry[] = [];
  const notices: string[] = [];
  const inAllLayers = (entry: Entry) => loadEntry(store, { id: entry.id, name: nameOf(entry), blobs: [entry.record] });
  for await (const { entry, tips } of newestPerTask(own, selection)) {
    const tip = tips.find(({ id }) => id === entry.id) ?? tips[0] ?? entry;
    const newest = await inAllLayers(tip);
    const objection = await objectionTo(store, own, entry, tip);
    if (newest && !objection) entries.unshift(newest);
    else if (objection && !newest?.remotes.includes(remote)) notices.push(objection);
  }
  const closings = (await closingsFor(store, remote)).filter(({ task }) => !entries.some((one) => one.task === task));
  return { entries: [...closings, ...entries], notices: notices.slice(0, OBJECTIONS) };
}

/**
 * The remote's handoffs, whoever made them, that were attached here to rewritten commits. Without those links, a review
 * in another clone would leave them out, with their failures.
 */
export async function selectRelinked(store: Store, remote: string): Promise<Entry[]> {
  const ids = await lackingLinks(ownHandoffs(store), onRemote(store, remote));
  return (await Promise.all(ids.map((idPrefix) => findEntries(store, { idPrefix })))).flat();
}

/** Of the handoffs that a remote lacks, newest first. */
const SEARCHED_FOR_CLOSINGS = 2_000;

/** A task is closed from any branch. Where the remote has the handoff that a closing repeats, it tells nothing else. */
async function closingsFor(store: Store, remote: string): Promise<Entry[]> {
  const closings: Entry[] = [];
  let searched = 0;
  for await (const row of rowsOnlyIn(indexRange({ all: true }), ownHandoffs(store), onRemote(store, remote))) {
    const record = await readRecord(store, row);
    if (!(record instanceof HandoffError) && isClosing(record) && record.parent) {
      const [[parent], [tip]] = await Promise.all([
        findEntries(store, { idPrefix: record.parent }),
        findTips(store, record.task),
      ]);
      if (tip?.id === record.id && parent?.remotes.includes(remote)) closings.unshift(tip);
    }
    if (++searched === SEARCHED_FOR_CLOSINGS) break;
  }
  return closings;
}

/** Why a task's newest handoff on this branch does not go by default. `tip` is its newest on any branch. */
async function objectionTo(store: Store, own: Snapshot, entry: Entry, tip: Entry): Promise<string | null> {
  const id = shortId(tip.id);
  const task = `Task ${shortId(tip.task)}`;
  if (await isForgotten(store, tip.id)) return `Handoff ${id} was forgotten in another clone, so it stays here.`;
  const byId = `\`git handoff push ${id}\` publishes`;
  if (tip.id !== entry.id)
    return `${task} was continued on ${oneLine(tip.branch ?? "a detached HEAD", 100)}: ${byId} it.`;
  if (await wasSuperseded(own, tip.id)) return `${task} lost its newest handoff to \`forget\`: ${byId} the one before.`;
  const chain = store.skipped.size > 0 ? await listRows(own, indexRange({ task: tip.task })) : [];
  const damaged = chain.find((row) => store.skipped.has(row.id) && row.name > nameOf(tip));
  return damaged ? `${task} has a damaged newest handoff, ${shortId(damaged.id)}: ${byId} the one before.` : null;
}

function onBranch(store: Store, own: Snapshot, branch: string, remote: string): Selection {
  const place = indexRange({ branch });
  async function* rows(): AsyncGenerator<Row> {
    let count = 0;
    for await (const row of walkRows(own, place)) {
      yield row;
      if (++count === REVISITED) break;
    }
    yield* rowsOnlyIn(place, own, onRemote(store, remote));
  }
  return { rows: rows(), accepts: (entry) => entry.branch === branch };
}

/** This clone's store also lists the handoffs of others that were attached to a commit here. */
export async function ownOnCommit(own: Snapshot, commit: string | null): Promise<Selection> {
  const { rows, accepts } = await selectOnCommit(own, commit);
  async function* ownRows(): AsyncGenerator<Row> {
    for await (const row of rows) if (await isOwnHandoff(own, row.name)) yield row;
  }
  return { rows: ownRows(), accepts };
}
