import { userName } from "../../git/config.ts";
import { readOrigin } from "../../git/default-branch.ts";
import type { Repository } from "../../git/repository.ts";
import { repositoryName } from "../../git/url/parse.ts";
import { redactorFor } from "../../project/redactor.ts";
import type { ReadSource } from "../sessions/source.ts";
import { withSessionPolicy } from "./build.ts";
import { type Built, compose } from "./compose.ts";
import { madeCommitFinder } from "./made-commits.ts";
import type { BuildContext, BuildOptions } from "./options.ts";
import { findAncestry } from "./task.ts";
import { findWorktree } from "./worktree.ts";

export interface Backfill extends Built {
  /** The commits that the session made. The handoff stands on the last. */
  commits: string[];
}

const NOTE = "This was made later, from the session's records alone. The working tree of that time is not known.";

/**
 * Builds handoffs of past sessions. Nothing in one comes from today's worktree, so no run can look current. It has no
 * branch either, which keeps it out of all that a branch selects, in release 0.1.0 too.
 */
export async function backfillBuilder(
  given: BuildContext,
  repository: Repository,
  { maxBytes, omit }: Pick<BuildOptions, "maxBytes" | "omit">,
): Promise<(read: ReadSource) => Promise<Backfill>> {
  const [author, origin] = await Promise.all([userName(repository), readOrigin(repository)]);
  const findCommits = madeCommitFinder(repository);

  return async (read) => {
    const { context, otherCheckouts } = await withSessionPolicy(given, read);
    const { project, folders, store } = context;
    const worktree = await findWorktree(project, folders, read);
    const [commits, ancestry, redactor] = await Promise.all([
      findCommits(read.history),
      findAncestry(project, store, read, {}),
      redactorFor(project, worktree.roots),
    ]);
    const git = {
      repository: origin && repositoryName(origin.url),
      head: commits.at(-1)?.id ?? null,
      branch: null,
      base: commits[0]?.parent ?? null,
      patch_id: null,
      fingerprint: null,
      dirty: [],
    };
    const ended = Date.parse(read.source.updated_at ?? read.session.updatedAt);
    const capture = {
      ...worktree,
      repository: null,
      // With a git state that has no head, it would say that the repository had no commit yet.
      git: git.head ? git : null,
      author,
      redactor,
      otherCheckouts,
      notes: [...worktree.notes, NOTE],
      backdated: new Date(Math.min(ended, project.context.now().getTime())).toISOString(),
    };
    // What an earlier handoff of the task withheld stays withheld.
    const withheld = {
      ...project,
      settings: { ...project.settings, omit: [...project.settings.omit, ...(omit ?? [])] },
    };
    const built = await compose({ ...context, project: withheld }, read, capture, ancestry, {
      maxBytes,
      trigger: "backfill",
    });
    return { ...built, commits: commits.map(({ id }) => id) };
  };
}
