import { once } from "node:events";
import type { Context } from "../../../base/context.ts";
import { spawnProgram } from "../../../base/programs.ts";
import { openRepository } from "../../../git/repository.ts";
import { noteWorker } from "../../../project/hook-workers.ts";
import { programPath } from "../install/run-script.ts";

/** Starts `git handoff hook ARGS…` with no pipe and no process group in common, so the agent neither waits nor ends it. */
export async function detachHook({ cwd, env }: Context, args: readonly string[]): Promise<void> {
  const options = { cwd, env, detached: true, stdio: "ignore", windowsHide: true } as const;
  const child = spawnProgram(process.execPath, [programPath(), "hook", ...args], options);
  child.unref();
  const [repository] = await Promise.all([openRepository({ cwd, env }), once(child, "spawn")]);
  if (repository && child.pid) noteWorker(repository, "saving", child.pid);
}
