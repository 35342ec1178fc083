import { type ListSessionsOptions, listSessions } from "../../api/sessions.ts";
import { agentLabel } from "../../core/agents.ts";
import { age } from "../../views/time.ts";
import { type Command, EXIT, JSON_OPTION } from "../command.ts";
import { PROVIDER_OPTION } from "../provider-option.ts";

export const command: Command<ListSessionsOptions & { json?: boolean }> = {
  summary: "List this repository's agent sessions",
  description:
    "Lists the sessions that ran in any worktree of this repository, newest first, each with the command that reopens it in its own agent. A store that cannot be read is reported, and hides no other.",
  options: [
    PROVIDER_OPTION,
    { syntax: "--limit <N>", description: "list at most N (default: 20)", value: "count" },
    JSON_OPTION,
  ],
  examples: [{ command: "git handoff sessions --provider codex", purpose: "What has Codex done here?" }],

  async run(terminal, _operands, flags) {
    const list = await listSessions(await terminal.openProject(), flags);
    if (flags.json) {
      terminal.json(list);
      return EXIT.done;
    }
    const now = terminal.context.now();
    const rows = list.sessions.map((session) => [
      agentLabel(session.provider),
      age(session.updated_at, now),
      session.resume_command ?? `(in the editor: ${session.session_id})`,
      session.title ?? "(empty)",
    ]);
    if (rows.length > 0) await terminal.table(["AGENT", "UPDATED", "RESUME WITH", "TITLE"], rows);
    else terminal.note("No agent has a session in this repository. `git handoff doctor` shows where each keeps them.");
    terminal.warn(
      ...list.problems.map(({ provider, path, message }) => `${agentLabel(provider)}, ${path}: ${message}`),
    );
    if (list.truncated) terminal.note("There may be more: raise --limit, or narrow the list with --provider.");
    return EXIT.done;
  },
};
