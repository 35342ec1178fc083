import { HandoffError } from "../../base/errors.ts";
import { shortId } from "../../base/text.ts";
import { timeOf } from "../../base/time.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { randomTaskId, taskIdOf } from "../../core/bundle/ids.ts";
import type { ResumeMarker } from "../../core/bundle/resume-marker.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { originsOf, type Predecessor, withAuthors, withOwnFailures } from "../../core/history/authorship.ts";
import type { Project } from "../../project/project.ts";
import { ancestorsOf } from "../../store/chains.ts";
import { type Entry, isBackfill } from "../../store/entry.ts";
import { findEntries } from "../../store/find.ts";
import { findTips, newestUnder } from "../../store/newest.ts";
import { readHandoff } from "../../store/read.ts";
import { refuseBadSignature } from "../../store/signatures/check.ts";
import type { Store } from "../../store/store.ts";
import type { ReadSource } from "../sessions/source.ts";

export interface TaskChoice {
  /** The handoff that this one continues, or a name for it. */
  parent?: Stored | string | undefined;
  newTask?: boolean | undefined;
  close?: boolean | undefined;
  /** Words of inherited statements that no longer apply. */
  resolve?: readonly string[] | undefined;
  remote?: string | undefined;
  /** False not to fetch even what a partial copy lacks. */
  fetch?: false | "missing" | undefined;
}

export interface Stored {
  entry: Entry | null;
  handoff: Handoff;
}

/** Where a new handoff stands in its task. */
export interface Ancestry {
  id: string;
  parentId: string | null;
  /** Null for a new task, and for a parent that cannot be read here. */
  parent: Stored | null;
  /** Handoffs that the new one would only repeat, if it equals one of them. */
  latest: Stored[];
  /** A session that was taken over before all of it was stored. */
  unstored?: { provider: string; session: string };
  /** What sessions did on the task after the parent, oldest first. Each inherits from the one before. */
  stretches?: readonly ReadSource[] | undefined;
  /** The task that this session began for want of `resume`, and leaves with `--parent`. */
  stray?: Stored | undefined;
  notes: string[];
}

/**
 * A task continues only on a recorded reference: the same session, `--parent`, or the marker of `resume`. Only the
 * last two can name a handoff that was fetched.
 */
export async function findAncestry(
  project: Project,
  store: Store | null,
  read: ReadSource | null,
  choice: TaskChoice,
): Promise<Ancestry> {
  const session = read && { provider: read.session.provider, id: read.session.id };
  const local = store && { ...store, localOnly: true };
  const own = local && session ? await newestUnder(local, { session }) : undefined;
  const start = (previousTask?: string): Ancestry =>
    newTask(session ? taskIdOf(session.provider, session.id, previousTask) : randomTaskId());
  const resumed = read?.history.resumes.at(-1);
  if (choice.newTask) return start(own?.task);

  if (choice.parent !== undefined || ((choice.close || choice.resolve?.length) && !session)) {
    const { entry, handoff } = await chooseParent(project, choice);
    const [tip] = local ? await findTips(local, handoff.bundle.task.id) : [];
    const latest = store && tip && tip.id !== handoff.bundle.id ? await readable(store, [tip]) : [];
    // Closing an earlier handoff would only fork the task, and leave it open.
    const newer = latest.find((stored) => stored.handoff.bundle.created_at > handoff.bundle.created_at);
    const parent = (choice.close ? newer : undefined) ?? { entry, handoff };
    return {
      id: handoff.bundle.task.id,
      parentId: parent.handoff.bundle.id,
      parent,
      latest: [{ entry, handoff }, ...latest],
      stray: local && own && own.task !== handoff.bundle.task.id ? await strayTask(local, own) : undefined,
      notes: [],
    };
  }

  const isNewTakeover = resumed && (!own || Date.parse(resumed.at ?? "") > Date.parse(own.created_at));
  if (isNewTakeover) return takeOver(store, resumed.marker, own);
  if (!local || !own) return start();
  // Where another agent in this clone has gone on from this session's handoff, the task is now at that agent's.
  const tips = (await findTips(local, own.task)).filter((tip) => !isBackfill(own) || tip.created_at >= own.created_at);
  return after(local, tips.find(({ id }) => id === own.id) ?? tips[0] ?? own, own);
}

/** A task that was closed, or that another session has had a part in, is one of its own. */
async function strayTask(local: Store, own: Entry): Promise<Stored | undefined> {
  const entries = await findEntries({ ...local, localOnly: false }, { task: own.task });
  const isStray =
    own.state !== "done" &&
    own.task === taskIdOf(own.provider ?? "", own.session_id ?? "") &&
    entries.every((entry) => entry.local && (entry.session_id ?? own.session_id) === own.session_id);
  return isStray ? (await readable(local, await findTips(local, own.task)))[0] : undefined;
}

/** Without a name, it is this clone's newest handoff of the task that `show` would choose. */
async function chooseParent(project: Project, { parent, remote, fetch }: TaskChoice): Promise<Stored> {
  if (typeof parent === "object") return parent;
  const { chooseHandoff } = await import("../find/find.ts");
  if (parent !== undefined) {
    const named = await chooseHandoff(project, { selector: parent, remote, fetch });
    refuseBadSignature(named.handoff.bundle.id, named.signature);
    return named;
  }
  const { entry, handoff, store } = await chooseHandoff(project, { remote, fetch: fetch ?? "missing" });
  if (!store || entry?.local) return { entry, handoff };
  const [own] = await readable(store, await findTips({ ...store, localOnly: true }, handoff.bundle.task.id));
  if (own) return own;
  const id = shortId(handoff.bundle.id);
  throw new HandoffError("no-handoff", `That task has no handoff from this clone: ${id} was fetched.`, {
    hint: `To take over what it says, add \`--parent ${id}\`. \`git handoff close ${id}\` only closes it.`,
  });
}

/** More than a real task inherits from. A stranger's bundle can name any number. */
const MOST_ORIGINS = 50;

/** The parent's content, in which all that was recorded in another clone names its author. */
export async function attributedParent(store: Store | null, { handoff: { bundle } }: Stored): Promise<Bundle> {
  if (!store) return withAuthors({ bundle, local: false }, []);
  const ids = [bundle.id, ...originsOf(bundle).slice(0, MOST_ORIGINS)];
  const [stored = [], ...origins] = await Promise.all(ids.map((idPrefix) => findEntries(store, { idPrefix })));
  const local = stored.some((entry) => entry.local);
  // Words from a session that was taken over unstored are only in the handoffs that followed it.
  const tips = local ? [] : await findTips({ ...store, localOnly: true }, bundle.task.id);
  const read = await readable(store, [...origins.flat().filter((entry) => !(local && entry.local)), ...tips]);
  const earlier = read.map(
    ({ entry, handoff }): Predecessor => ({ bundle: handoff.bundle, local: entry?.local ?? false }),
  );
  const attributed = withAuthors({ bundle, local }, earlier);
  const newest = read.find(({ entry }) => entry === tips[0]);
  return newest ? withOwnFailures(attributed, newest.handoff.bundle) : attributed;
}

/**
 * What this clone's user last withheld from a task and from a session. No other clone's handoff can release it. A
 * session can outlive its clone, and then goes by what was published of it.
 */
export async function withheldHere(store: Store, task: string, read: ReadSource | null): Promise<string[]> {
  const local = { ...store, localOnly: true };
  const ofSession = async ({ session }: ReadSource): Promise<Entry | undefined> =>
    (await newestUnder(local, { session })) ?? newestUnder(store, { session });
  const newest = await Promise.all([newestUnder(local, { task }), read ? ofSession(read) : undefined]);
  const found = await readable(
    store,
    newest.filter((entry) => entry !== undefined),
  );
  return found.flatMap(({ handoff }) => handoff.bundle.completeness.withheld);
}

/** A task stays done until the user asks for something again, or names it as a parent. */
export function stateOf(
  parent: Bundle | undefined,
  read: ReadSource | null,
  choice: Pick<TaskChoice, "close" | "parent">,
): Pick<Bundle["task"], "state" | "closed_at"> {
  if (choice.close) return { state: "done" };
  if (parent?.task.state !== "done" || !read) return { state: "open" };
  const { objective, instructions, resumes } = read.history;
  if (parent.source?.session_id === read.session.id) {
    const closedAfter = timeOf(parent.task.closed_at ?? parent.source.updated_at);
    return { state: instructions.some(({ at }) => timeOf(at) > closedAfter) ? "open" : "done" };
  }
  const closed_at = parent.task.closed_at ?? parent.created_at;
  const isOver = [objective ?? [], instructions, resumes].flat().every(({ at }) => timeOf(at) <= timeOf(closed_at));
  return isOver && choice.parent === undefined ? { state: "done", closed_at } : { state: "open" };
}

async function takeOver(store: Store | null, marker: ResumeMarker, own: Entry | undefined): Promise<Ancestry> {
  const key =
    "handoff" in marker ? { idPrefix: marker.handoff } : { session: { provider: marker.provider, id: marker.session } };
  // Any clone can claim a session's id, so only a handoff's own id reaches one that was fetched.
  const resumed = store ? await newestUnder({ ...store, localOnly: "session" in marker }, key) : undefined;
  if (store && resumed) {
    const isBehindOwn =
      own?.task === resumed.task &&
      own.created_at > resumed.created_at &&
      !ancestorsOf(resumed).includes(shortId(own.id));
    const ancestry = await after(store, isBehindOwn ? own : resumed, own);
    // `resume` names a session only if it has gone on since its last stored handoff.
    return "session" in marker && !isBehindOwn ? { ...ancestry, unstored: marker } : ancestry;
  }
  if (store && own && own.task === ("task" in marker ? marker.task : taskIdOf(marker.provider, marker.session)))
    return after(store, own, own);
  if ("session" in marker) return { ...newTask(taskIdOf(marker.provider, marker.session)), unstored: marker };
  return { ...newTask(marker.task), parentId: marker.handoff, notes: [missingParent(marker.handoff)] };
}

async function after(store: Store, entry: Entry, own: Entry | undefined): Promise<Ancestry> {
  const latest = await readable(store, own && own.id !== entry.id && own.task === entry.task ? [entry, own] : [entry]);
  const parent = latest.find((stored) => stored.entry === entry) ?? null;
  return { id: entry.task, parentId: entry.id, parent, latest, notes: parent ? [] : [missingParent(entry.id)] };
}

/** A damaged handoff must not stand in the way of a new one. */
export async function readable(store: Store, entries: Entry[]): Promise<Stored[]> {
  const found: Stored[] = [];
  for (const entry of entries) {
    try {
      found.push({ entry, handoff: await readHandoff(store, entry) });
    } catch (error) {
      if (!(error instanceof HandoffError)) throw error;
    }
  }
  return found;
}

function newTask(id: string): Ancestry {
  return { id, parentId: null, parent: null, latest: [], notes: [] };
}

function missingParent(id: string): string {
  return `Handoff ${shortId(id)}, which this one continues, could not be read here, so nothing was taken over from it.`;
}
