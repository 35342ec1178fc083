import { statSync } from "node:fs";
import { basename } from "node:path";
import type { Source } from "../../core/bundle.ts";
import { Fold, type History } from "../../core/fold.ts";
import type { Session } from "../../providers/provider.ts";
import type { Project } from "../project.ts";
import { nameOf, openSessionFile, pickSession, type SessionChoice } from "../sessions/pick.ts";
import { providerNamed } from "../sessions/scan.ts";
import type { Scope } from "../sessions/scope.ts";

export interface SourceChoice extends SessionChoice {
  /** A DevSpace agent id. */
  agent?: string | undefined;
  /** A session file. It is read wherever its session ran, so only a person's own command line may give it. */
  file?: string | undefined;
  via?: "files" | "app-server" | undefined;
}

export interface ChosenSource {
  session: Session;
  devspaceAgentId: string | null;
  notices: string[];
}

export interface ReadSource {
  session: Session;
  history: History;
  source: Source;
}

export async function chooseSource(project: Project, scope: Scope, choice: SourceChoice): Promise<ChosenSource> {
  if (choice.file !== undefined) {
    const session = await openSessionFile(project, choice.file, choice.provider);
    return { session, devspaceAgentId: null, notices: [`Reading ${nameOf(session, project)} from ${choice.file}.`] };
  }
  const { session, reason, rivals, notices } = await pickSession(project, scope, choice);
  const others = rivals.map((rival) => `Also recent: ${nameOf(rival, project)}. Choose it with --session.`);
  return {
    session,
    devspaceAgentId: null,
    notices: [...notices, `Reading ${nameOf(session, project)}, ${reason}.`, ...others],
  };
}

export async function readSource(
  project: Project,
  scope: Scope,
  chosen: ChosenSource,
  maxBytes: number,
): Promise<ReadSource> {
  const { session } = chosen;
  const fold = new Fold({ cwd: session.cwd ?? scope.here, maxBytes, testCommands: project.settings.tests.commands });
  await (await (await providerNamed(session.provider)).load()).read(project.context, session, (event) =>
    fold.add(event),
  );
  const history = fold.finish();
  const source: Source = {
    provider: session.provider,
    session_id: session.id,
    devspace_agent_id: chosen.devspaceAgentId,
    via: "files",
    ...history.facts,
  };
  return { session, history, source };
}

/** Whether the session's file is no longer the size at which it was read. */
export function hasGrown({ session, source }: ReadSource): boolean {
  const part = source.parts.findLast(({ name }) => name === basename(session.path) && name.endsWith(".jsonl"));
  return part !== undefined && statSync(session.path, { throwIfNoEntry: false })?.size !== part.extent;
}
