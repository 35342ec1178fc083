import { HandoffError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { resolveCommit } from "../../git/history.ts";
import { readRemotes } from "../../git/remotes.ts";
import { type Entry, isBackfill } from "../../store/entry.ts";
import { findById, namesForgotten } from "../../store/find.ts";
import { newestUnder } from "../../store/newest.ts";
import type { Snapshot } from "../../store/snapshot.ts";
import type { Store } from "../../store/store.ts";
import { looksLikeFile } from "./file.ts";

export type How =
  "file" | "branch" | "id" | "commit" | "tree" | "patch-id" | "ancestor" | "current-branch" | "only-open-task";

export interface Match {
  entry: Entry;
  how: How;
  /** Completes "Chose handoff ID, …". */
  reason: string;
}

/** A match, or what to tell the user if a fetch brings none either. */
export type MatchOrError = Match | HandoffError;

const LIST_HINT = "Run `git handoff list` to see the handoffs.";

/** A branch, an id prefix, or a revision, in that order. */
export async function matchNamed(store: Store, selector: string): Promise<MatchOrError> {
  const direct = (await matchBranch(store, selector)) ?? (await matchId(store, selector));
  if (direct) return direct;

  const commit = await resolveCommit(store.repository, selector);
  const onCommit = commit ? await (await import("./revision.ts")).matchCommit(store, commit) : null;
  if (onCommit && onCommit.how !== "ancestor" && !isBackfill(onCommit.entry)) return onCommit;
  const match = (await matchQualifiedBranch(store, selector)) ?? onCommit;
  if (match) return match;
  return !commit && (await namesForgotten(store, selector))
    ? new HandoffError("no-handoff", `Handoff ${selector} was forgotten.`, { hint: LIST_HINT })
    : nothingNamed(selector, commit !== null);
}

export async function matchBranch(snapshot: Snapshot, branch: string): Promise<Match | null> {
  const entry = await newestUnder(snapshot, { branch });
  return entry ? { entry, how: "branch", reason: "the newest on that branch" } : null;
}

export async function matchId(snapshot: Snapshot, prefix: string): Promise<Match | null> {
  const entry = await findById(snapshot, prefix);
  return entry && { entry, how: "id", reason: "named by its id" };
}

/** `origin/topic` and `refs/heads/topic` mean the branch `topic`, whose commits may never have been pushed. */
async function matchQualifiedBranch(store: Store, selector: string): Promise<Match | null> {
  if (!selector.includes("/")) return null;
  const { all } = await readRemotes(store.repository);
  const prefixes = ["refs/heads/", ...all.flatMap(({ name }) => [`${name}/`, `refs/remotes/${name}/`])];
  const prefix = prefixes.find((start) => selector.startsWith(start));
  return prefix ? matchBranch(store, selector.slice(prefix.length)) : null;
}

function nothingNamed(selector: string, isRevision: boolean): HandoffError {
  const name = `"${oneLine(selector, 200)}"`;
  const noFile = looksLikeFile(selector) ? "existing file, no " : "";
  const message = isRevision
    ? `There is no handoff on ${name} or on the commits before it.`
    : `${name} is no ${noFile}branch with a handoff, no handoff's id and no revision.`;
  return new HandoffError("no-handoff", message, { hint: LIST_HINT });
}
