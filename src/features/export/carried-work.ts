import { withoutCommits } from "../../core/bundle/handoff.ts";
import type { GitState } from "../../core/bundle/schema.ts";
import type { Redactor } from "../../core/redact/redactor.ts";
import { isAncestor } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { readCarried } from "../../store/read.ts";
import type { CarriedWork } from "../../workspace/carry/rescreen.ts";
import type { ReadSource } from "../sessions/source.ts";
import type { BuildContext, BuildOptions } from "./options.ts";
import type { Stored } from "./task.ts";

interface Work {
  repository: Repository;
  git: GitState;
  /** It has seen what the host supplied. */
  redactor: Redactor;
  task: string;
  read: ReadSource | null;
  /** The handoff whose patch may go on. */
  carrier: Stored | null;
}

/**
 * The work that a handoff carries. Unasked, that is only ever the work which its parent carried: a later handoff
 * must not hide it, and nothing new may travel. Either is screened under today's settings, for all the task's secrets.
 */
export async function carriedWork(
  context: BuildContext,
  work: Work,
  { withChanges, remote, trigger = "manual" }: BuildOptions,
): Promise<CarriedWork | null> {
  const { project, store } = context;
  const { repository, git, carrier } = work;
  const rules = async () => ({
    settings: project.settings,
    redactor: await (await import("./task-secrets.ts")).withTaskSecrets(context, work, work.redactor),
  });
  if (withChanges) {
    const { carryChanges } = await import("../../workspace/carry/carry.ts");
    return carryChanges(repository, git, { ...(await rules()), remote: remote ?? project.settings.remote });
  }
  const earlier = carrier?.handoff.bundle;
  if (!store || !carrier?.entry?.local || !earlier?.workspace.changes) return null;
  const isSameTree = earlier.workspace.git?.fingerprint === git.fingerprint;
  if (!isSameTree && trigger === "manual") return null;
  const { changes: then } = earlier.workspace;
  const { patch, commits } = await readCarried(store, carrier.entry, then);
  if (!patch) return null;
  // A commit that was amended or dropped since may hold just what its author took back.
  const tip = then.commits?.head;
  const stands = !tip || (git.head !== null && (await isAncestor(repository, tip, git.head)));
  const standing = stands ? then : withoutCommits(then, "rewritten");
  const changes = isSameTree ? standing : { ...standing, from: then.from ?? earlier.id };
  const { rescreenWork } = await import("../../workspace/carry/rescreen.ts");
  return rescreenWork(repository, { patch, commits, changes }, await rules());
}
