import { HandoffError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { readRemotes } from "../../git/remotes.ts";
import { resolveCommit } from "../../git/revisions.ts";
import { findById } from "../../store/ids.ts";
import { newestOf, selectByKey } from "../../store/newest.ts";
import type { Store } from "../../store/store.ts";
import { looksLikeFile } from "./file.ts";
import type { Match, Outcome } from "./match.ts";

/** A branch, an id prefix, or a revision, in that order. */
export async function matchNamed(store: Store, selector: string): Promise<Outcome> {
  const onBranch = await matchBranch(store, selector);
  if (onBranch) return onBranch;
  const entry = await findById(store, selector);
  if (entry) return { entry, how: "id", reason: "named by its id" };

  const commit = await resolveCommit(store.repository, selector);
  const onCommit = commit ? await (await import("./revision.ts")).matchCommit(store, commit) : null;
  if (onCommit && onCommit.how !== "ancestor") return onCommit;
  return (await matchQualifiedBranch(store, selector)) ?? onCommit ?? nothingNamed(selector, commit !== null);
}

async function matchBranch(store: Store, branch: string): Promise<Match | null> {
  const newest = await newestOf(store, selectByKey(store, { branch }));
  return newest && { entry: newest.entry, how: "branch", reason: "the newest on that branch" };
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
  const message = isRevision
    ? `There is no handoff on ${name} or on the commits before it.`
    : `${name} is no ${looksLikeFile(selector) ? "existing file, no " : ""}branch with a handoff, no handoff's id and no revision.`;
  return new HandoffError("no-handoff", message, { hint: "Run `git handoff list` to see the handoffs." });
}
