import type { Context } from "../../../base/context.ts";
import { HandoffError } from "../../../base/errors.ts";
import { spawnProgramSync } from "../../../base/programs.ts";
import { openRepository, type Repository } from "../../../git/repository.ts";
import { commitsHandled } from "../../../project/hook-queue.ts";
import { asWorker } from "../../../project/hook-workers.ts";
import { openProject } from "../../../project/project.ts";
import { type Installation, runScriptText } from "../install/run-script.ts";
import { isSwitchedOff } from "../install/scope.ts";
import { logHookError } from "../log.ts";

interface GitHookCall {
  event: string;
  args: readonly string[];
  installation: Installation;
  /** Only called for the events that have input. */
  readInput(): Promise<string>;
  /** Shows a line to whoever runs git. */
  tell(line: string): void;
}

const DIRECT_CALL_MS = 30_000;

/** Handles one of git's events, or the background half of one. What goes wrong is logged, and never thrown. */
export async function handleGitHook(context: Context, call: GitHookCall): Promise<void> {
  const repository = await openRepository(context).catch(() => null);
  if (!repository) return;
  await dispatch(context, repository, call).catch((error: unknown) => {
    logHookError(repository, call.event, error);
    // Someone who asked for publishing would otherwise believe that it took place.
    if (
      call.event === "pre-push" &&
      error instanceof HandoffError &&
      ["policy-refused", "no-key", "invalid-config"].includes(error.code)
    )
      call.tell(`git handoff: no handoff is published with this push. ${error.message}\nhint: ${error.hint}`);
  });
}

async function dispatch(context: Context, repository: Repository, call: GitHookCall): Promise<void> {
  const { event, args, installation, readInput } = call;
  switch (event) {
    case "queued":
      return (await import("./queued.ts")).handleQueued(context, repository);
    case "pre-push": {
      if (await isSwitchedOff(repository)) return;
      const push = { remote: args[0] ?? "", input: await readInput() };
      return (await import("./pre-push.ts")).watchPush(await openProject(context), installation, push);
    }
    case "pushed": {
      const push = JSON.parse(await readInput());
      const { publishAfter } = await import("./pushed.ts");
      return asWorker(repository, "publishing", async () => publishAfter(await openProject(context), push));
    }
    case "post-commit":
    case "post-rewrite":
      // A hook that somebody wired by hand comes here, and not through the run script.
      spawnProgramSync("sh", ["-c", runScriptText(installation), "run", event], {
        cwd: repository.cwd,
        env: repository.env,
        input: event === "post-rewrite" ? await readInput() : "",
      });
      return commitsHandled(repository, DIRECT_CALL_MS);
  }
}
