import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortId } from "../../base/text.ts";
import { resolveCommit } from "../../git/history.ts";
import { currentBranch } from "../../git/refs.ts";
import type { Entry } from "../../store/entry.ts";
import { newestPerTask, newestUnder, selectByKey, selectOnCommit, withoutBackfills } from "../../store/newest.ts";
import { notFetchedIn } from "../../store/partial/not-fetched.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import type { Store } from "../../store/store.ts";
import type { Match, MatchOrError } from "./named.ts";
import { stateReader } from "./task-state.ts";

const CANDIDATES = 10;
/** An open task with this many finished ones after it has been left behind, and has to be named. */
const RECENT_TASKS = 100;

interface OpenTasks {
  /** The newest handoff of each. */
  open: Entry[];
  /** False if the store has no task at all. */
  hasTasks: boolean;
  /** Follows "task" in a sentence, and is empty if all were looked at. */
  among: string;
}

/** The handoff that is meant when none is named. */
export async function matchUnnamed(store: Store): Promise<MatchOrError> {
  const branch = await currentBranch(store.repository);
  const entry = branch === null ? undefined : await newestUnder(store, { branch });
  if (entry) return { entry, how: "current-branch", reason: "the newest on this branch" };
  return (await matchHead(store, branch)) ?? (await matchOnlyOpenTask(store));
}

async function matchHead(store: Store, branch: string | null): Promise<Match | null> {
  const commit = store.layers.length > 0 && (await resolveCommit(store.repository, "HEAD"));
  if (!commit) return null;
  let newest: Entry | undefined;
  for await (const { entry } of newestPerTask(store, await selectOnCommit(store, commit))) {
    newest ??= entry;
    if (branch === null) break;
    // Every branch that was cut here and has no commit yet stands on HEAD. That is no reason to prefer one of them.
    if (entry.branch !== newest.branch) return null;
  }
  return newest ? { entry: newest, how: "commit", reason: "the newest on HEAD" } : null;
}

async function matchOnlyOpenTask(store: Store): Promise<MatchOrError> {
  const tasks = await findOpenTasks(store);
  // All that follows says that this branch has no handoff.
  const [missed] = notFetchedIn(store);
  if (missed) return missed;
  const only = onlyOpenTask(tasks, "This branch has no handoff, and several tasks are open:");
  if (only) return only;
  if (!tasks.hasTasks && (await newestUnder(store, { all: true }))) {
    return new HandoffError("no-handoff", "There are only handoffs of past sessions, and those have to be named.", {
      hint: "Run `git handoff list` to see them, or `git handoff export` to make one of the current work.",
    });
  }
  return tasks.hasTasks
    ? new HandoffError("no-handoff", `This branch has no handoff, and no task${tasks.among} is open.`, {
        hint: "Run `git handoff list` to see the finished ones, and name one.",
      })
    : new HandoffError("no-handoff", "There is no handoff in this repository.", {
        hint: "Make one with `git handoff export`. One made elsewhere arrives after a `git handoff push` there.",
      });
}

/** It stops soon after there are more than a message lists. */
export async function findOpenTasks(snapshot: Snapshot): Promise<OpenTasks> {
  const unclosed: Entry[] = [];
  const open: Entry[] = [];
  const statesOf = stateReader(snapshot);
  const sift = async (): Promise<number> =>
    open.push(...(await statesOf(unclosed.splice(0))).flatMap(({ entry, state }) => (state === "open" ? [entry] : [])));
  let tasks = 0;
  for await (const { entry } of newestPerTask(
    snapshot,
    withoutBackfills(snapshot, selectByKey(snapshot, { all: true })),
  )) {
    if (entry.state !== "done") unclosed.push(entry);
    if (++tasks === RECENT_TASKS || (unclosed.length > 2 * CANDIDATES && (await sift()) > CANDIDATES)) break;
  }
  await sift();
  return { open, hasTasks: tasks > 0, among: tasks === RECENT_TASKS ? ` among the ${RECENT_TASKS} newest` : "" };
}

/** Null if none is open. Several are an error, which lists them under `heading`. */
export function onlyOpenTask({ open, among }: OpenTasks, heading: string): MatchOrError | null {
  const [entry, rival] = open;
  if (!entry) return null;
  if (!rival) return { entry, how: "only-open-task", reason: `the newest of the only open task${among}` };
  const lines = open
    .slice(0, CANDIDATES)
    .map(({ id, branch, title }) => `  ${shortId(id)}  ${oneLine(branch ?? "(no branch)", 60)}  ${title}`);
  const more = open.length > CANDIDATES ? ["  and more"] : [];
  return new HandoffError("ambiguous", [heading, ...lines, ...more].join("\n"), {
    hint: "Name one by its id or its branch.",
  });
}
