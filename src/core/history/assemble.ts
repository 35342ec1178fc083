import { relativeTo } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { LENT_BRIEF_FOLDER } from "../bundle/resume-marker.ts";
import type { Bundle } from "../bundle/schema.ts";
import type { HostStatements } from "../bundle/sections.ts";
import { unsupportedClaims } from "../checks/unsupported-claims.ts";
import { type Draft, emptyDraft } from "../seal/draft.ts";
import type { History } from "./fold.ts";
import { inheritFrom, keepWords, withHostStatements } from "./inherit.ts";
import { placeRuns, type Surroundings } from "./place-runs.ts";
import { joinRuns, type ObservedRun } from "./test-runs.ts";

export interface Evidence extends Surroundings {
  /** Runs that `run` or a hook recorded, oldest first. */
  observed: readonly ObservedRun[];
  /** The paths in which the tree differs from the parent's. */
  changedSinceParent: readonly string[];
}

/** All that an export has read. */
interface DraftInput extends Pick<Draft, "created_at" | "author" | "trigger" | "task" | "source" | "workspace"> {
  /** Of the session that `source` names. */
  history: History | undefined;
  evidence: Evidence;
  parent: Bundle | undefined;
  /** The session as the task last left it, if the parent descends from that. */
  ownAncestor?: Pick<Bundle, "source"> | undefined;
  /** Redacted already, so that a statement which is given again is recognised among the inherited ones. */
  statements: HostStatements;
  notes: readonly string[];
  /** All that people call the agents. */
  agentNames: readonly string[];
  /** The session itself runs this export. */
  askedByAgent?: boolean | undefined;
}

type Warning = Bundle["warnings"][number];

const COMMAND_WINDOW = 10 * 60_000;

const LOOSE_ENDS = {
  "unanswered-request": "The last request got no answer.",
  "unfinished-command": "The last command has no result: the agent was killed, or is still running it.",
};

/** Joins a session, what was observed, the parent's words and the host's into one draft. */
export function assembleDraft({
  history,
  evidence,
  parent,
  ownAncestor,
  statements,
  notes,
  agentNames,
  askedByAgent = false,
  ...facts
}: DraftInput): Draft {
  let draft: Draft = { ...emptyDraft(facts.created_at, facts.task), ...facts };
  draft = history ? withHistory(draft, history, evidence) : { ...draft, tests: joinRuns([], evidence.observed) };
  const changed = evidence.changedSinceParent;
  if (parent) draft = inheritFrom(parent, draft, { agentNames, changed, todos: history?.todos, ownAncestor });
  if (parent && !history && draft.trigger !== "manual") draft = keepWords(parent, draft);
  draft = withHostStatements(draft, statements);
  const { source } = draft;
  const handsOver = source && isHandingOver(draft, askedByAgent);
  return {
    ...draft,
    source: handsOver ? { ...source, stop: { reason: "completed", resets_at: null } } : source,
    warnings: warningsFor(draft, handsOver ? [] : history?.loose_ends),
    completeness: { ...draft.completeness, notes: [...draft.completeness.notes, ...notes] },
  };
}

/** Puts a session's history into a draft, with paths from the root, and joins it with what was observed. */
function withHistory(draft: Draft, history: History, evidence: Evidence): Draft {
  const { facts, runs, files, resumes, loose_ends, completeness, answers, todos, worktrees, ...sections } = history;
  const relative = (path: string): string | undefined =>
    evidence.roots
      .map((root) => relativeTo(root, path))
      .find((found) => found !== undefined && !/^\.git(?:\/|$)/.test(found) && !found.includes(LENT_BRIEF_FOLDER));

  const byPath = new Map(files.map((file) => [relative(file.path), file]));
  const inside = [...byPath].flatMap(([path, file]) => (path === undefined ? [] : [{ ...file, path }]));
  const outside = files.filter(({ path }) => relative(path) === undefined).length;

  const notes = outside > 0 ? [`The session also changed ${plural(outside, "file")} outside the repository.`] : [];
  return {
    ...draft,
    ...sections,
    files: inside,
    turns: history.turns.map((turn) => {
      const edited = turn.edited?.flatMap((path) => relative(path) ?? []);
      return { ...turn, edited: edited?.length ? edited : undefined };
    }),
    steps: history.steps.map((step) => ({ ...step, path: step.path && relative(step.path) })),
    reads: history.reads.flatMap((read) => {
      const path = relative(read.path);
      return path === undefined ? [] : { ...read, path };
    }),
    tests: joinRuns(placeRuns(runs, facts.updated_at, evidence), evidence.observed),
    completeness: { ...draft.completeness, ...completeness, notes: [...completeness.notes, ...notes] },
  };
}

/** Warnings quote nothing, so that they give away nothing of a section that was withheld. */
function warningsFor(draft: Draft, looseEnds: History["loose_ends"] = []): Warning[] {
  return [
    ...unsupportedClaims(draft),
    ...looseEnds
      .filter((code) => code !== "unfinished-command" || !isWaitingForThis(draft))
      .map((code) => ({ code, text: LOOSE_ENDS[code] })),
    ...(draft.workspace.consistent
      ? []
      : [{ code: "inconsistent-capture", text: "The tree or the session changed during the export." }]),
  ];
}

/** An agent that commits has logged that very command, and is waiting for it. */
function isWaitingForThis({ commands, trigger, created_at }: Draft): boolean {
  const last = commands.at(-1);
  return trigger === "commit" && isRecent(last?.at, created_at) && /\bcommit\b/.test(last?.command ?? "");
}

/** The records of an agent that hands its work over end in mid-turn, but nothing cut it off. */
function isHandingOver({ source, trigger, commands, instructions, created_at }: Draft, askedByAgent: boolean): boolean {
  if (trigger !== "manual" || source?.stop.reason !== "unknown") return false;
  const last = commands.at(-1);
  const request = instructions.findLast(({ from }) => !from);
  const isExport = /\bgit[ -]handoff export\b/.test(last?.command ?? "") && (last?.seq ?? 0) > (request?.seq ?? 0);
  if (isExport) return last?.by !== "user" && isRecent(last?.at, created_at);
  return askedByAgent && isRecent(source.updated_at, created_at);
}

function isRecent(time: string | null | undefined, now: string): boolean {
  return Math.abs(Date.parse(now) - Date.parse(time ?? "")) <= COMMAND_WINDOW;
}
