import type { ChangedFile, Statement } from "../bundle/schema.ts";
import { isOpen } from "../bundle/turns.ts";
import type { Draft } from "../seal/draft.ts";
import { fromBefore, inherited, isSameRecord, joinRecords, ownOrigins, type Succession } from "./succession.ts";

/** When a session last wrote its todo list, and when each text last stood in it. */
export interface TodoTimes {
  writtenAt: string | undefined;
  listed: ReadonlyMap<string, string | undefined>;
}

/** Carries on the open todos, the changed files, the outward actions and how each session ended. */
export function inheritWork(draft: Draft, succession: Succession, todos: TodoTimes | undefined): Draft {
  return {
    ...draft,
    plan: joinTodos(draft.plan, succession, todos),
    files: joinFiles(draft, succession),
    outward: joinRecords(succession, "outward", succession.parent.outward ?? [], draft.outward ?? []),
    reports: [...closingsBefore(draft, succession), ...(draft.reports ?? [])],
  };
}

/** A new agent's list is often of one step alone. So a todo stays open until a later list has taken it up. */
function joinTodos(own: Draft["plan"], succession: Succession, todos: TodoTimes | undefined): Draft["plan"] {
  const { parent, sameSource, handedOverAt = "" } = succession;
  const isOld = (at: string | undefined): boolean => at !== undefined && at <= handedOverAt;
  const isSameSession = sameSource && parent.source !== null;
  // Release 0.1.0, which wrote no turns, passed on no todos.
  const passesTodosOn = parent.turns !== undefined || Boolean(parent.completeness.omitted.turns);
  const knowsBetter = isSameSession ? parent.plan.every(({ from }) => from) : passesTodosOn;
  const current = knowsBetter && isOld(todos?.writtenAt) ? [] : own;
  const listed = [...(todos?.listed ?? [])].flatMap(([text, at]) => (isOld(at) ? [] : text));
  const takenUp = new Set([...listed, ...current.map(({ text }) => text)].map(plain));
  const open = (isSameSession ? parent.plan.filter(({ from }) => from) : parent.plan)
    .filter((todo) => isOpen(todo) && !takenUp.has(plain(todo.text)))
    .map((todo) => inherited(todo, parent));
  return [...current, ...open];
}

function plain(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s`]+/g, " ")
    .replace(/^ |[. ]+$/g, "");
}

/** One entry for each path, with the change of the whole task, from the session that edited it last. */
function joinFiles(draft: Draft, succession: Succession): ChangedFile[] {
  const { parent, handedOverAt = "" } = succession;
  const before = new Map(fromBefore(succession, parent.files).map((file) => [file.path, file]));
  const known = new Map(parent.files.map((file) => [file.path, file]));
  const ours = ownOrigins(parent, draft);
  const latest = draft.files.flatMap((file): ChangedFile | [] => {
    const isOld = file.at !== undefined && file.at <= handedOverAt;
    const earlier = known.get(file.path);
    if (!earlier) return isOld && parent.completeness.omitted.files ? [] : file;
    const isOtherEdit =
      (earlier.from || !succession.sameSource) && (earlier.seq !== file.seq || earlier.at !== file.at);
    if (isOld && isOtherEdit) return [];
    before.delete(file.path);
    const change = earlier.change === "added" && file.change === "modified" ? earlier.change : file.change;
    const earlier_edit =
      isOtherEdit && !(earlier.from && ours.has(earlier.from))
        ? { from: earlier.from ?? parent.id, at: earlier.at }
        : earlier.earlier_edit;
    return { ...file, change, ...(earlier_edit && { earlier_edit }) };
  });
  const others = [...before.values()].filter(({ from }) => from || !succession.sameSource);
  return [...others.map((file) => inherited(file, parent)), ...latest];
}

/** One for each stretch of the task. A session that has not spoken since its own needs none. */
function closingsBefore({ last_message: own }: Draft, { parent, sameSource }: Succession): Statement[] {
  const { last_message: last, reports = [] } = parent;
  const latest: Statement[] =
    last && (last.from || !sameSource) ? [{ ...inherited(last, parent), via: "closing" }] : [];
  return [...reports.filter(({ via }) => via === "closing"), ...latest].filter(
    (closing) => !own || !isSameRecord(own, closing),
  );
}
