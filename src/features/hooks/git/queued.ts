import type { Context } from "../../../base/context.ts";
import { OBJECT_ID } from "../../../core/bundle/handoff.ts";
import { amendedCommit, madeAt, readCommitFacts } from "../../../git/history.ts";
import type { Repository } from "../../../git/repository.ts";
import { drainQueue, type QueuedEvent } from "../../../project/hook-queue.ts";
import { openProject } from "../../../project/project.ts";
import { recordRewrites } from "../../../store/rewrites.ts";
import { openStore } from "../../../store/store.ts";
import { showEditedFiles } from "../agent/install.ts";
import { isSwitchedOff } from "../install/scope.ts";
import { logHookError } from "../log.ts";
import type { FiredCommit } from "./earlier-handoffs.ts";
import { recordCommit } from "./post-commit.ts";

/** Works through the commits and rewrites that the run script has noted. */
export function handleQueued(context: Context, repository: Repository): Promise<void> {
  return drainQueue(repository, (event) =>
    handle(context, repository, event).catch((error) => logHookError(repository, event.name, error)),
  );
}

async function handle(context: Context, repository: Repository, event: QueuedEvent): Promise<void> {
  // The run scripts of earlier releases do not ask.
  if (await isSwitchedOff(repository)) return;
  const project = await openProject({ ...context, cwd: repository.cwd, env: repository.env });
  const store = await openStore(repository, project.settings);
  if (event.name === "post-commit") {
    const commit = await readFiredCommit(repository, event);
    if (commit) await recordCommit(project, store, commit);
    await showEditedFiles(repository);
  } else {
    await recordRewrites(
      store,
      event.rows.map(([from = "", to = ""]) => ({ from, to })),
    );
  }
}

async function readFiredCommit(repository: Repository, event: QueuedEvent): Promise<FiredCommit | null> {
  const [id = "", ref = ""] = event.rows[0] ?? [];
  if (!OBJECT_ID.test(id)) return null;
  const [facts, replaces] = await Promise.all([readCommitFacts(repository, id), amendedCommit(repository, id)]);
  return {
    id,
    branch: /^refs\/heads\/(.+)$/.exec(ref)?.[1] ?? null,
    ...facts,
    firedAt: event.firedAt,
    parentMadeAt: facts.parent ? await madeAt(repository, facts.parent) : 0,
    replaces,
  };
}
