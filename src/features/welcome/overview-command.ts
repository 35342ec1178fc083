import { agentLabel } from "../../agents/index.ts";
import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortId } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import type { Project } from "../../project/project.ts";
import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import { chooseHandoff } from "../find/find.ts";
import { listedHandoff } from "../find/list.ts";
import { readableFolders } from "../sessions/readable-folders.ts";
import { listSessionsIn } from "../sessions/sessions.ts";
import type { FetchOptions } from "../sync/auto-fetch.ts";

/** What `git handoff` does with no command. */
export const command: Pick<Command<FetchOptions & { json?: boolean }>, "options" | "run"> = {
  options: [REMOTE_OPTION, NO_FETCH_OPTION, JSON_OPTION],

  async run(terminal, _operands, flags) {
    const overview = await overviewOf(await terminal.openProject(), flags);
    if (flags.json) terminal.json({ handoff: overview.handoff, sessions: overview.sessions, next: nextStep(overview) });
    else terminal.print(renderOverview(overview, terminal.context.now()));
    return EXIT.done;
  },
};

const RECENT_SESSIONS = 5;
const NO_CHOICE = ["no-handoff", "no-key", "no-repository", "ambiguous", "remote-unreachable"];

/** Where things stand in this worktree. */
async function overviewOf(project: Project, options: FetchOptions): Promise<Overview> {
  const { sessions } = await listSessionsIn(project, await readableFolders(project), { limit: RECENT_SESSIONS });
  try {
    const { entry, task } = await chooseHandoff(project, options);
    return {
      handoff: entry && task ? { ...listedHandoff(entry, task), local: entry.local } : null,
      sessions,
    };
  } catch (error) {
    if (!(error instanceof HandoffError) || !NO_CHOICE.includes(error.code)) throw error;
    return { handoff: null, sessions, obstacle: error };
  }
}

interface Overview {
  handoff: {
    id: string;
    title: string;
    state: string;
    created_at: string;
    branch: string | null;
    published: boolean;
    local: boolean;
  } | null;
  sessions: { provider: string; title: string | null; updated_at: string }[];
  /** Why no handoff was chosen. */
  obstacle?: HandoffError;
}

function renderOverview(overview: Overview, now: Date): string {
  const { handoff, sessions } = overview;
  const facts = handoff && [
    handoff.branch && `branch ${oneLine(handoff.branch, 40)}`,
    age(handoff.created_at, now),
    handoff.published ? "published" : "only in this clone",
    handoff.state !== "open" && handoff.state,
  ];

  const recent = sessions.map(
    ({ provider, updated_at, title }) =>
      `  ${agentLabel(provider).padEnd(13)}${age(updated_at, now).padEnd(13)}${oneLine(title ?? "(empty)", 52)}`,
  );
  return [
    handoff
      ? `Handoff ${shortId(handoff.id)}: ${handoff.title}\n  ${facts?.filter(Boolean).join(", ")}`
      : whyNoHandoff(overview),
    recent.length > 0 ? `Recent sessions:\n${recent.join("\n")}` : "No agent has a session here.",
    `Next: ${nextStep(overview)}\n\`git handoff -h\` lists all commands.`,
  ].join("\n\n");
}

function whyNoHandoff({ obstacle }: Overview): string {
  switch (obstacle?.code) {
    case "no-repository":
      return "This is not a git repository.";
    case "remote-unreachable":
      return "This branch may have a handoff that could not be fetched.";
    case "ambiguous":
      return "This branch has no handoff; several other tasks are open.";
    default:
      return "This branch has no handoff.";
  }
}

function nextStep({ handoff, sessions, obstacle }: Overview): string {
  const newest = sessions.find(({ title }) => title !== null);
  if (newest && (!handoff || Date.parse(newest.updated_at) > Date.parse(handoff.created_at))) {
    return `\`git handoff export\` hands over the newest ${agentLabel(newest.provider)} session.`;
  }
  if (handoff?.local && !handoff.published && handoff.state !== "merged")
    return "`git handoff push` publishes it; `git handoff resume` takes it over here.";
  if (handoff)
    return handoff.state !== "open"
      ? "`git handoff show` reads it."
      : "`git handoff resume` checks it and prints the brief.";
  if (obstacle?.code === "remote-unreachable") return "`git handoff fetch` brings all handoffs, once you are online.";
  return obstacle?.code === "ambiguous"
    ? "`git handoff list` shows them."
    : "`git handoff demo` shows what this tool does.";
}
