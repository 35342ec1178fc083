import type { Bundle, GitState } from "../../core/bundle/schema.ts";
import type { Evidence } from "../../core/history/assemble.ts";
import type { Project } from "../../project/project.ts";
import { heldStill } from "../../workspace/fingerprint.ts";
import { observedRuns } from "../../workspace/observed-runs.ts";
import { callersAmong } from "../sessions/scan.ts";
import { hasGrown, type ReadSource } from "../sessions/source.ts";
import { changedSince, touchedFiles } from "./later-changes.ts";
import type { BuildOptions } from "./options.ts";
import type { SessionWorktree } from "./worktree.ts";

interface Gathered extends Pick<Evidence, "observed" | "touched" | "changedSinceParent"> {
  /** The session's own agent runs this command. */
  isCaller: boolean;
  /** Neither the working tree nor the session changed while they were read. */
  consistent: boolean;
}

/** What the journal and the working tree tell about a session's work. */
export async function gatherEvidence(
  project: Project,
  read: ReadSource | null,
  { repository, roots, git }: SessionWorktree & { git: GitState | null },
  parent: Bundle | undefined,
  { trigger = "manual", askedByAgent }: BuildOptions,
): Promise<Gathered> {
  const since = taskStart(parent, read);
  const [observed, touched, changedSinceParent, treeHeld] =
    repository && git
      ? await Promise.all([
          observedRuns(repository, { since, git }),
          read ? touchedFiles(repository, git, read.history, roots) : [],
          parent ? changedSince(parent, repository, git) : [],
          heldStill(repository, git),
        ])
      : [[], [], [], true];
  // An agent that runs this command, or a hook, logs that very call while it waits.
  const isCaller = read !== null && (askedByAgent || callersAmong(project.context, [read.session]).length > 0);
  const isWaiting = isCaller || trigger !== "manual";
  const consistent = treeHeld && (read === null || isWaiting || !hasGrown(read));
  return { observed, touched, changedSinceParent, isCaller, consistent };
}

/** The earliest time at which the task is known to have been under way. */
function taskStart(parent: Bundle | undefined, read: ReadSource | null): string | null {
  const times = [parent?.objective?.at, parent?.created_at, read?.source.started_at];
  return times.filter((time) => typeof time === "string").sort()[0] ?? null;
}
