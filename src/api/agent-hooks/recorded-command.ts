import type { CommandResult } from "../../core/events.ts";
import type { Project } from "../project.ts";
import { providerNamed } from "../sessions/scan.ts";
import { scopeOf } from "../sessions/scope.ts";
import { findHookSession, type SessionName } from "./hook-session.ts";

export interface RecordedCommand {
  cwd?: string | undefined;
  result?: CommandResult | undefined;
}

/** What the session's own records say of one command. Codex's payload has neither its exit code nor its folder. */
export async function recordedCommand(project: Project, name: SessionName, callId: string): Promise<RecordedCommand> {
  const found: RecordedCommand = {};
  const session = await findHookSession(project, await scopeOf(project), name);
  if (!session) return found;
  const adapter = await (await providerNamed(session.provider)).load();
  await adapter.read(project.context, session, (event) => {
    if ((event.kind !== "command" && event.kind !== "result") || event.id !== callId) return;
    if (event.kind === "command") found.cwd = event.cwd;
    found.result = event.result ?? found.result;
  });
  return found;
}
