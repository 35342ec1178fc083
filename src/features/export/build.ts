import type { Handoff } from "../../core/bundle/handoff.ts";
import { haveSameContent } from "../../core/bundle/ids.ts";
import { userName } from "../../git/config.ts";
import { redactorFor } from "../../project/redactor.ts";
import { recordOtherCheckouts } from "../../store/other-checkouts.ts";
import type { Store } from "../../store/store.ts";
import { writeHandoff } from "../../store/write.ts";
import { withPolicyOf } from "../sessions/policy.ts";
import { checkoutOf } from "../sessions/readable-folders.ts";
import type { ReadSource } from "../sessions/source.ts";
import { type Built, compose, type Unstored } from "./compose.ts";
import type { BuildContext, BuildOptions, HookOptions } from "./options.ts";
import { ancestryWithStretches } from "./stretches.ts";
import { type Ancestry, findAncestry } from "./task.ts";
import { captureAt, findWorktree, foldersWorkedIn } from "./worktree.ts";

/** Joins a session with what git and the journal observed, and seals the result. It writes nothing. */
export async function buildHandoff(
  given: BuildContext,
  read: ReadSource | null,
  options: BuildOptions & HookOptions,
  known?: Ancestry,
): Promise<Built> {
  const { folders, store } = given;
  const { context, otherCheckouts } = await withSessionPolicy(given, read);
  const { project } = context;
  const found = await findWorktree(project, folders, read);
  const worktree = options.commit ? { ...(await findWorktree(project, folders, null)), roots: found.roots } : found;
  const { repository, roots } = worktree;
  const notes = [...worktree.notes];
  const userRepository = repository ?? project.repository;
  const [git, author, ancestry, redactor] = await Promise.all([
    repository && captureAt(repository, options.commit, (note) => notes.push(note)),
    userRepository && userName(userRepository),
    known ??
      (read && !options.newTask && options.parent === undefined
        ? ancestryWithStretches(context, read)
        : findAncestry(project, store, read, options)),
    redactorFor(project, roots),
  ]);
  const capture = { ...worktree, git, author, redactor, notes, otherCheckouts };
  const parent = ancestry.parent?.handoff.bundle;
  const backdated =
    options.close && !options.commit && !options.withChanges && store && parent
      ? await (await import("./closing.ts")).closingTime(store, parent, git?.branch ?? null, read)
      : null;
  if (parent && backdated) {
    const { name, git } = parent.workspace;
    const inParentsPlace = { ...capture, repository: null, name, git, backdated };
    return compose(context, read, inParentsPlace, ancestry, options, await buildUnstored(context, ancestry));
  }

  // A session that has nothing new to say must not take its task back from the agent that went on with it.
  const own = ancestry.latest.find(
    (earlier) => earlier !== ancestry.parent && earlier.entry?.session_id === read?.session.id,
  );
  if (own && options.parent === undefined && !options.resolve?.length) {
    const again = await compose(context, read, capture, { ...ancestry, parent: own, stretches: [] }, options);
    if (repeatedBy(again)) return again;
  }
  return compose(context, read, capture, ancestry, options, await buildUnstored(context, ancestry));
}

/** The context under the settings of each place where the session worked, and the other repositories among those. */
export async function withSessionPolicy(
  given: BuildContext,
  read: ReadSource | null,
): Promise<{ context: BuildContext; otherCheckouts: string[] }> {
  const workedIn = read ? foldersWorkedIn(given.folders, read) : [];
  const otherCheckouts = [...new Set(workedIn)]
    .flatMap((folder) => checkoutOf(folder) ?? [])
    .filter((root) => !given.folders.worktrees.includes(root));
  return { context: { ...given, project: await withPolicyOf(given.project, workedIn) }, otherCheckouts };
}

/** Stores a handoff, unless an earlier one says the same. */
export async function storeBuilt(store: Store, built: Built): Promise<void> {
  // First, so that no push finds the handoff without the settings that limit it.
  recordOtherCheckouts(store.repository, built.ancestry.id, built.otherCheckouts);
  if (!repeatedBy(built)) await writeHandoff(store, built.handoff, built.carried);
}

/** The stored handoff that says all that a new one says. */
export function repeatedBy({ handoff, ancestry }: Built): Handoff | undefined {
  return ancestry.latest.find((earlier) => haveSameContent(earlier.handoff.bundle, handoff.bundle))?.handoff;
}

/** What the handoff of the last stretch would have said, had one been stored before the task went on elsewhere. */
async function buildUnstored(context: BuildContext, ancestry: Ancestry): Promise<Unstored | undefined> {
  const last = ancestry.stretches?.at(-1);
  if (!last) return undefined;
  const built = await buildHandoff(context, last, {}, { ...ancestry, stretches: ancestry.stretches?.slice(0, -1) });
  return { bundle: (repeatedBy(built) ?? built.handoff).bundle, otherCheckouts: built.otherCheckouts };
}
