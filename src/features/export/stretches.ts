import { shortId } from "../../base/text.ts";
import { timeOf } from "../../base/time.ts";
import { taskIdOf } from "../../core/bundle/ids.ts";
import type { Project } from "../../project/project.ts";
import { ancestorsOf, tipsOf } from "../../store/chains.ts";
import { findEntries, walkEntries } from "../../store/find.ts";
import { findTips } from "../../store/newest.ts";
import type { Store } from "../../store/store.ts";
import type { ReadableFolders } from "../sessions/readable-folders.ts";
import { type ReadSource, readUntil } from "../sessions/source.ts";
import { type Ancestry, readable, type Stored } from "./task.ts";
import { type Lineage, lastActive, TaskSessions } from "./task-sessions.ts";

/** The time for which the user kept to one session. */
interface Stretch {
  read: ReadSource;
  start: number;
}

/** Each is built like a handoff. Past this, a session's later stretch stands for its earlier ones too. */
const MOST_STRETCHES = 12;

/**
 * A session's place in its task, with all that any session did there after the stored parent and before this one's
 * last record. So a handoff holds the task as its session last saw it, whichever sessions were exported on the way.
 */
export async function ancestryWithStretches(
  context: { project: Project; folders: ReadableFolders; store: Store | null },
  read: ReadSource,
): Promise<Ancestry> {
  const { project, store } = context;
  const sessions = new TaskSessions(context, read);
  const lineage = await sessions.lineage();
  const task = lineage.ancestry.id;
  const repeat = store && (await repeatOfResumed(store, lineage));
  let ancestry = repeat ? continuing(lineage.ancestry, repeat) : lineage.ancestry;
  let held = await heldUntil(store, lineage);
  const recent = lastActive(read) > held ? await sessions.othersSince(task, held) : [];
  const others = [...new Set([...lineage.takenOver, ...recent])].filter((other) => other !== read);
  if (others.length === 0) return ancestry;

  const tip = store && (await laterTip(store, ancestry, [read, ...others], held));
  if (tip) {
    ancestry = continuing(ancestry, tip);
    held = timeOf(tip.handoff.bundle.source?.updated_at);
  }
  const stretches: ReadSource[] = [];
  const all = stretchesOf([...others, read], task);
  for (const stretch of limited(all.filter((_, index) => !((all[index + 1]?.start ?? Number.NaN) <= held)))) {
    const next = all.slice(all.indexOf(stretch) + 1).find((later) => later.read === stretch.read);
    if (stretch.start > lastActive(read) || (!next && stretch.read === read)) continue;
    const part = next ? await readUntil(project, stretch.read, next.start) : stretch.read;
    if (lastActive(part) > held) stretches.push(part);
  }
  // One that `resume` named counts whatever its clock says, and so does one that worked on after the user had left it.
  const unplaced = others.filter((other) => {
    const own = all.filter((stretch) => stretch.read === other);
    const isNamed = lineage.takenOver.includes(other) && !tip && own.length === 1;
    const hasOutlasted = lastActive(other) > held && own.every(({ start }) => start <= held);
    return (isNamed || hasOutlasted) && !stretches.includes(other);
  });
  return { ...ancestry, stretches: [...unplaced, ...stretches] };
}

function continuing(ancestry: Ancestry, parent: Stored): Ancestry {
  return { ...ancestry, parent, parentId: parent.handoff.bundle.id, latest: [parent, ...ancestry.latest] };
}

/**
 * The last of the handoffs that were stored on top of the resumed one since, if no session said anything new in them.
 * A commit of the first agent's edits makes such a one. It is no rival attempt, so it must not fork the task.
 */
async function repeatOfResumed(store: Store, { ancestry, resumed }: Lineage): Promise<Stored | undefined> {
  const bundle = ancestry.parent?.handoff.bundle;
  if (!bundle || !resumed || !("handoff" in resumed.marker) || resumed.marker.handoff !== bundle.id) return undefined;
  const entries = await findEntries({ ...store, localOnly: true }, { task: ancestry.id });
  const later = entries.filter((entry) => ancestorsOf(entry).includes(shortId(bundle.id)));
  if (!later.every(({ created_at }) => timeOf(created_at) >= timeOf(resumed.at))) return undefined;
  const stored = await readable(store, later);
  // A session in this clone that went on from a fetched handoff is always news to it.
  const heldUpTo = ancestry.parent?.entry?.local ? timeOf(bundle.created_at) : 0;
  if (stored.some(({ handoff: { bundle } }) => bundle.source && !(timeOf(bundle.source.updated_at) <= heldUpTo)))
    return undefined;
  const [tip] = tipsOf(later);
  return stored.find(({ entry }) => entry === tip);
}

/** Up to when, in milliseconds, the parent has all that the task's sessions did. */
async function heldUntil(store: Store | null, { ancestry, resumed }: Lineage): Promise<number> {
  const { parent, parentId } = ancestry;
  // Whoever resumes a handoff by its id passes over what has happened since.
  const chosenAt = resumed && "handoff" in resumed.marker && resumed.marker.handoff === parentId ? resumed.at : null;
  const source = parent?.entry?.local && store ? (await lastWithSession(store, parent))?.handoff.bundle.source : null;
  return Math.max(timeOf(chosenAt) || 0, timeOf(source?.updated_at) || 0);
}

async function lastWithSession(store: Store, parent: Stored): Promise<Stored | undefined> {
  if (parent.handoff.bundle.source || !parent.entry) return parent;
  const ancestors = ancestorsOf(parent.entry);
  for await (const entry of walkEntries({ ...store, localOnly: true }, { task: parent.entry.task })) {
    if (entry.session_id !== null && ancestors.includes(shortId(entry.id))) return (await readable(store, [entry]))[0];
  }
  return undefined;
}

/** A handoff that one of these sessions has stored on top of the parent. To pass it by would fork the task. */
async function laterTip(
  store: Store,
  { id, parentId }: Ancestry,
  sessions: readonly ReadSource[],
  held: number,
): Promise<Stored | undefined> {
  const tips = (await findTips({ ...store, localOnly: true }, id)).filter(
    (tip) =>
      sessions.some(({ session }) => session.id === tip.session_id) &&
      (parentId === null || ancestorsOf(tip).includes(shortId(parentId))),
  );
  return (await readable(store, tips)).find(({ handoff }) => timeOf(handoff.bundle.source?.updated_at) > held);
}

/** In order of time. A prompt in another session ends a stretch. */
function stretchesOf(sessions: readonly ReadSource[], task: string): Stretch[] {
  const prompts = sessions.flatMap((read): Stretch[] => {
    const { objective, instructions, resumes } = read.history;
    const isFirst = task === taskIdOf(read.session.provider, read.session.id);
    const joined = isFirst ? 0 : timeOf(resumes[0]?.at) || 0;
    const times = [objective, ...instructions, ...resumes].map((said) => timeOf(said?.at)).filter(Number.isFinite);
    return (times.length > 0 ? times : [lastActive(read)]).map((time) => ({ read, start: Math.max(time, joined) }));
  });
  return prompts.sort((a, b) => a.start - b.start).filter(({ read }, index) => read !== prompts[index - 1]?.read);
}

/** The first, which has the objective, each session's last, and the latest of the rest. */
function limited(stretches: readonly Stretch[]): Stretch[] {
  return stretches.filter(
    ({ read }, index) =>
      index === 0 ||
      index > stretches.length - MOST_STRETCHES ||
      index === stretches.findLastIndex((other) => other.read === read),
  );
}
