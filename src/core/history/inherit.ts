import type { Bundle, Statement } from "../bundle/schema.ts";
import { HOST_SECTIONS, type HostStatements, SECTIONS } from "../bundle/sections.ts";
import { onlyAsksToGoOn } from "../bundle/stands-alone.ts";
import { isEarlier } from "../bundle/turns.ts";
import type { Draft } from "../seal/draft.ts";
import { inheritRuns } from "./inherit-runs.ts";
import { inheritWork, type TodoTimes } from "./inherit-work.ts";
import { inherited, isSameRecord, joinRecords, type Succession, successionOf, withLosses } from "./succession.ts";

/** What an export knows besides the parent and its own draft. */
export interface Circumstances {
  /** What people call the agents: naming one does not turn "go on" into a request. */
  agentNames: readonly string[];
  /** The paths in which the two trees differ. */
  changed: readonly string[];
  todos?: TodoTimes | undefined;
  /** The session as the task last left it, if the parent descends from that. */
  ownAncestor?: Pick<Bundle, "source"> | undefined;
}

/** Adds what a person or a host agent supplied. An objective of theirs makes the opening request an instruction. */
export function withHostStatements(draft: Draft, statements: HostStatements): Draft {
  const supplied = (text: string): Statement => ({ text: text.trim(), by: "host" });
  const next = statements.objective?.trim() ? withObjective(draft, supplied(statements.objective)) : { ...draft };
  for (const section of HOST_SECTIONS) {
    const added = (statements[section] ?? []).filter((text) => text.trim()).map(supplied);
    const isGivenAgain = ({ text, cut }: Statement): boolean =>
      cut !== undefined && added.some((whole) => whole.text.startsWith(text.slice(0, 100)));
    next[section] = distinct([...next[section].filter((statement) => !isGivenAgain(statement)), ...added]);
  }
  return next;
}

/**
 * Carries a task on, with all that is still owed or still binds. Nothing is left out here for its age: that is for the
 * budget, which counts it.
 */
export function inheritFrom(parent: Bundle, draft: Draft, circumstances: Circumstances): Draft {
  const { agentNames, changed, todos, ownAncestor } = circumstances;
  const succession = successionOf(parent, draft, ownAncestor);
  const { sameSource, handedOverAt } = succession;
  const source = draft.source && handedOverAt ? { ...draft.source, handed_over_at: handedOverAt } : draft.source;
  const next = inheritWork(inheritWords({ ...draft, source }, succession, agentNames), succession, todos);
  const mark = <Entry extends Pick<Statement, "from" | "ref">>(entry: Entry): Entry => inherited(entry, parent);
  return inheritRuns(withLosses(next, succession), { parent, sameSource, changed, mark });
}

function inheritWords(draft: Draft, succession: Succession, agentNames: readonly string[]): Draft {
  const { parent, sameSource } = succession;
  const next = { ...inheritObjective(draft, succession) };
  const requests = parent.instructions.filter((statement) => !onlyAsksToGoOn(statement, agentNames));
  const isNews = (statement: Statement): boolean =>
    !(next.objective && !next.objective.from && isSameRecord(next.objective, statement));
  next.instructions = joinRecords(succession, "instructions", requests.filter(isNews), next.instructions);
  for (const section of HOST_SECTIONS) {
    const kept = parent[section].filter((statement) => isSupplied(statement) || "lasting" in SECTIONS[section]);
    const ownSupplied = kept.filter((statement) => sameSource && isSupplied(statement) && !statement.from);
    const others = kept.filter((statement) => !ownSupplied.includes(statement));
    // In the order of the parent, so that an unchanged session gives an unchanged bundle.
    next[section] = distinct([...joinRecords(succession, section, others, next[section]), ...ownSupplied]);
  }
  return next;
}

function inheritObjective(draft: Draft, succession: Succession): Draft {
  const { parent, sameSource } = succession;
  const { objective } = parent;
  if (!objective) return draft;
  const isOwn = (own: Statement): boolean => !isSupplied(objective) && isSameRecord(own, objective);
  if (draft.objective && isOwn(draft.objective)) {
    const [kept = draft.objective] = joinRecords(succession, "objective", [objective], [draft.objective]);
    return { ...draft, objective: kept };
  }
  if (draft.instructions.some(isOwn)) return draft;
  if (!sameSource) return withObjective(draft, inherited(objective, parent));
  return isSupplied(objective) || objective.from ? withObjective(draft, objective) : draft;
}

function isSupplied({ by }: Statement): boolean {
  return by === "host";
}

function withObjective(draft: Draft, objective: Statement): Draft {
  const opening = draft.objective;
  if (!opening || opening.by === "host" || opening.text === objective.text) return { ...draft, objective };
  const place = isEarlier(opening, draft) ? 0 : draft.instructions.findLastIndex(({ from }) => from !== undefined) + 1;
  return { ...draft, objective, instructions: draft.instructions.toSpliced(place, 0, opening) };
}

function distinct(statements: Statement[]): Statement[] {
  const seen = new Set<string>();
  return statements.filter(({ text, in_reply_to }) => {
    const key = `${in_reply_to ?? ""}\n${text}`;
    return !seen.has(key) && seen.add(key);
  });
}

/**
 * An automatic handoff without a session has nothing to say but git's state and test results. It takes the place of
 * its parent all the same, so it repeats all of the parent's words, not only those that a new session would inherit.
 */
export function keepWords(parent: Bundle, draft: Draft): Draft {
  const kept = <Entry extends Pick<Statement, "from" | "ref">>(entry: Entry): Entry =>
    parent.source === null ? entry : inherited(entry, parent);
  const last = parent.last_message && kept(parent.last_message);
  const reports = draft.reports?.filter((report) => report.from !== last?.from || report.seq !== last?.seq);
  const next = { ...draft, plan: parent.plan.map((todo) => inherited(todo, parent)), last_message: last, reports };
  for (const section of ["instructions", ...HOST_SECTIONS] as const) next[section] = parent[section].map(kept);
  return next;
}
