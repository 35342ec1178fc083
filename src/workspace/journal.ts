import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod/mini";
import type { SessionName } from "../agents/agent.ts";
import { HandoffError, reasonOf } from "../base/errors.ts";
import { removeFile, writeAtomically } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import { oneLine } from "../base/text.ts";
import { OBJECT_ID } from "../core/bundle/handoff.ts";
import type { TestRun } from "../core/bundle/schema.ts";
import { clears, standingOfRuns } from "../core/checks/standing.ts";
import { asProven } from "../core/checks/validity.ts";
import type { Redactor } from "../core/redact/redactor.ts";
import { ownPath } from "../git/own-files.ts";
import type { Repository } from "../git/repository.ts";
import type { WorktreeState } from "./workspace.ts";

// Each run is a file that is renamed into place, so writers need no lock and a crash leaves no half record.

export const JOURNAL_LIMITS = { runs: 200, olderRuns: 200, dirtyPaths: 500, characters: 4000 } as const;
const ABANDONED_AFTER_MS = 60_000;
/** `<end time>-<start of the fingerprint>-<random>`: a reader can tell from the name whether to open the file. */
const RUN_FILE = /^(\d{15})-([0-9a-f]*)-[0-9a-f]+\.json$/;

interface FinishedRun extends Pick<TestRun, "command" | "check" | "cwd" | "outcome" | "exit_code" | "summary"> {
  started_at: string;
  /** When it ended. */
  at: string;
  session: SessionName | null;
  /** The worktree as the run found it. */
  before: WorktreeState;
  fingerprintAfter: string | null;
  /** As `stashOnHead` gave it. */
  stash?: string | undefined;
}

/** Built on first use: many exports find no run to read. */
let schema: ReturnType<typeof entrySchema> | undefined;

function entrySchema() {
  const ObjectId = z.nullable(z.string().check(z.regex(OBJECT_ID)));

  return z.object({
    command: z.string(),
    check: z.optional(z.string()),
    cwd: z.string(),
    outcome: z.string(),
    exit_code: z.nullable(z.int()),
    summary: z.string(),
    started_at: z.iso.datetime({ offset: true }),
    at: z.iso.datetime({ offset: true }),
    session: z.nullable(z.object({ provider: z.string(), id: z.string() })),
    worktree: z.string(),
    branch: z.nullable(z.string()),
    head: ObjectId,
    /** Null unless the tree held still. */
    fingerprint: ObjectId,
    tree_moved: z.boolean(),
    dirty: z.array(z.object({ path: z.string(), status: z.string(), mode: z.nullable(z.string()), blob: ObjectId })),
    dirty_cut: z.boolean(),
    stash: z.optional(z.string()),
  });
}

export type JournalEntry = z.output<ReturnType<typeof entrySchema>>;
type Uncommitted = Pick<JournalEntry, "head" | "dirty">;

/** Adds a run, redacted, and drops the oldest beyond the limit, but for failures that stand. */
export function recordRun(repository: Repository, run: FinishedRun, redactor: Redactor): JournalEntry {
  const entry = toEntry(repository, run, redactor);
  const folder = ownPath(repository, "runs");
  const time = String(Date.parse(entry.at)).padStart(15, "0");
  const file = join(folder, `${time}-${entry.fingerprint?.slice(0, 12) ?? ""}-${randomBytes(4).toString("hex")}.json`);
  try {
    fs.mkdirSync(folder, { recursive: true });
    writeAtomically(file, JSON.stringify(entry));
    prune(folder, entry);
  } catch (cause) {
    throw cannotWrite(repository, cause);
  }
  return entry;
}

/** The runs that ended at or after `since`, and those of one tree, oldest first. Damaged files are passed over. */
export function readJournal(
  repository: Repository,
  { since, fingerprint }: { since: string | null; fingerprint: string | null },
): JournalEntry[] {
  const folder = ownPath(repository, "runs");
  const earliest = since === null ? 0 : Date.parse(since);
  return (orNothing(() => fs.readdirSync(folder)) ?? []).sort().flatMap((name) => {
    const [, time, tree] = RUN_FILE.exec(name) ?? [];
    if (!(Number(time) >= earliest || (tree && fingerprint?.startsWith(tree)))) return [];
    return readEntry(folder, name) ?? [];
  });
}

function readEntry(folder: string, name: string): JournalEntry | undefined {
  const text = orNothing(() => fs.readFileSync(join(folder, name), "utf8"));
  schema ??= entrySchema();
  return schema.safeParse(parseJson(text ?? "")).data;
}

/** Names a worktree without its path, so that it may be moved. */
export function worktreeKey({ commonDir, gitDir }: Repository): string {
  return relative(commonDir, gitDir) || ".";
}

function toEntry(repository: Repository, run: FinishedRun, redactor: Redactor): JournalEntry {
  const { before, fingerprintAfter, ...facts } = run;
  const clean = (text: string) => {
    const redacted = redactor.maskKnown(redactor.redact(text).text).text;
    return redacted.length > JOURNAL_LIMITS.characters ? oneLine(redacted, JOURNAL_LIMITS.characters) : redacted;
  };
  const heldStill = before.fingerprint === fingerprintAfter;
  return {
    ...facts,
    command: clean(run.command),
    check: run.check && clean(run.check),
    cwd: clean(run.cwd),
    summary: clean(run.summary),
    worktree: worktreeKey(repository),
    branch: before.branch && clean(before.branch),
    head: before.head,
    fingerprint: heldStill ? before.fingerprint : null,
    tree_moved: !heldStill,
    dirty: before.dirty.slice(0, JOURNAL_LIMITS.dirtyPaths).map((entry) => ({ ...entry, path: clean(entry.path) })),
    dirty_cut: before.dirty.length > JOURNAL_LIMITS.dirtyPaths,
  };
}

function prune(folder: string, newest: JournalEntry): void {
  const names = fs.readdirSync(folder).sort();
  const old = names.filter((name) => RUN_FILE.test(name)).slice(0, -JOURNAL_LIMITS.runs);
  const needed = new Set(stillNeeded(folder, old, newest).slice(-JOURNAL_LIMITS.olderRuns));
  const surplus = old.filter((name) => !needed.has(name));
  const abandoned = names.filter((name) => {
    const stats = name.endsWith(".tmp") ? fs.statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    return stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
  });
  for (const name of [...surplus, ...abandoned]) removeFile(join(folder, name));
}

/**
 * The old runs that an export would miss. A failure leaves only together with the pass that cleared it, so the newer
 * runs need not be read. An export may take one branch's runs or several's, and must find the same failures in both.
 */
function stillNeeded(folder: string, names: readonly string[], newest: JournalEntry): string[] {
  const runs = names.flatMap((name) => {
    const entry = readEntry(folder, name);
    if (!entry) return [];
    const isCurrent = entry.fingerprint !== null && entry.fingerprint === newest.fingerprint;
    const run = asProven(toRun(entry, dirtyApart(entry, newest)));
    const { worktree, branch } = entry;
    return [{ ...run, validity: isCurrent ? ("current" as const) : ("stale" as const), name, worktree, branch }];
  });
  const placeOf = ({ worktree, branch }: Pick<JournalEntry, "worktree" | "branch">): string => `${worktree}\n${branch}`;
  const failures = [...new Set(runs.map(placeOf))].flatMap(
    (place) => standingOfRuns(runs.filter((run) => placeOf(run) === place)).failures,
  );
  const remedies = failures.flatMap(
    (failure) =>
      runs.findLast(
        (run) =>
          run.outcome === "passed" &&
          run.name > failure.name &&
          run.worktree === failure.worktree &&
          clears(run, failure),
      ) ?? [],
  );
  return [...new Set([...failures, ...remedies].map(({ name }) => name))].sort();
}

/** The paths in which two states differ, as far as that is known without git: if they are on one commit. */
export function dirtyApart(one: Uncommitted, other: Uncommitted): string[] {
  if (one.head !== other.head) return [];
  const versions = ({ dirty }: Uncommitted) => new Map(dirty.map(({ path, mode, blob }) => [path, `${mode} ${blob}`]));
  const [ones, others] = [versions(one), versions(other)];
  return [...new Set([...ones.keys(), ...others.keys()])].filter((path) => ones.get(path) !== others.get(path));
}

/** There may be no journal yet, and another process may prune it at any moment. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function cannotWrite({ commonDir }: Repository, cause: unknown): HandoffError {
  const code = reasonOf(cause);
  const hint =
    code === "ENOSPC" || code === "EDQUOT"
      ? "Free some disk space, then run the check again."
      : `Make it writable. Codex's sandbox keeps .git read-only: start Codex with \`--add-dir ${commonDir}\`.`;
  return new HandoffError("write-failed", `Cannot write to ${commonDir} (${code}).`, { hint, cause });
}

export function toRun(entry: JournalEntry, edited_after: string[]): TestRun {
  const { command, check, cwd, outcome, exit_code, summary, fingerprint, at } = entry;
  return {
    command,
    ...(check && { check }),
    cwd,
    outcome,
    exit_code,
    summary,
    evidence: "observed",
    fingerprint,
    edited_after,
    ...(entry.tree_moved && { tree_moved: true }),
    at,
  };
}
