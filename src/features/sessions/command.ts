import { relative } from "node:path";
import { agentLabel } from "../../agents/index.ts";
import { oneLine } from "../../base/text.ts";
import { age, clockTime } from "../../base/time.ts";
import { type Command, EXIT, JSON_OPTION, PROVIDER_OPTION } from "../../terminal/command.ts";
import type { Activity, Overlap } from "./activity.ts";
import { type ListSessionsOptions, listSessions } from "./sessions.ts";

export const command: Command<ListSessionsOptions & { json?: boolean }> = {
  summary: "List this repository's agent sessions",
  description:
    "Lists the sessions that ran in any worktree of this repository, newest first. Each has its state and the command that reopens it in its own agent. If one agent's history cannot be read, the others are still listed.",
  options: [
    PROVIDER_OPTION,
    { syntax: "--limit <N>", description: "list at most N (default: 20)", value: "count" },
    JSON_OPTION,
  ],
  examples: [{ command: "git handoff sessions --provider codex", purpose: "What has Codex done here?" }],

  async run(terminal, _operands, flags) {
    const project = await terminal.openProject();
    const list = await listSessions(project, flags);
    if (flags.json) {
      terminal.json(list);
      return EXIT.done;
    }
    const now = terminal.context.now();
    const rows = list.sessions.map((session) => [
      agentLabel(session.provider),
      age(session.updated_at, now),
      describeState(session, now),
      session.resume_command ?? `(no command: ${session.session_id})`,
      folderNote(session.cwd, project.repository?.root ?? project.context.cwd) + (session.title ?? "(empty)"),
    ]);
    if (rows.length > 0) await terminal.table(["AGENT", "UPDATED", "STATE", "RESUME WITH", "TITLE"], rows);
    else terminal.note("No agent has a session in this repository. `git handoff doctor` shows where each keeps them.");
    terminal.warn(
      ...list.overlaps.map(describeOverlap),
      ...list.problems.map(({ provider, path, message }) => `${agentLabel(provider)}, ${path}: ${message}`),
    );
    if (list.truncated) terminal.note("There may be more: raise --limit, or narrow the list with --provider.");
    return EXIT.done;
  },
};

function describeState({ state, resets_at }: Activity, now: Date): string {
  if (!resets_at) return state;
  return Date.parse(resets_at) > now.getTime()
    ? `limit until ${clockTime(resets_at, now.toISOString())}`
    : "limit over";
}

const NAMED_PATHS = 5;

function describeOverlap({ sessions, paths }: Overlap): string {
  const names = sessions.map(
    ({ provider, session_id }) => `${agentLabel(provider)} session ${oneLine(session_id, 40)}`,
  );
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
  return `${names.join(" and ")} are both live, and both changed ${oneLine(paths.slice(0, NAMED_PATHS).join(", "), 400)}${more}.`;
}

/** Some agents find a session only from the folder in which it ran. */
function folderNote(cwd: string | null, here: string): string {
  const path = cwd && relative(here, cwd);
  return path ? `(in ${path}) ` : "";
}
