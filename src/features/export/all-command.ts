import { agentLabel } from "../../agents/index.ts";
import { badUsage } from "../../base/errors.ts";
import { oneLine, plural, shortId } from "../../base/text.ts";
import { clockTime } from "../../base/time.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { type ExportAllOptions, type ExportedAll, exportAllSessions } from "./export-all.ts";

type Flags = Omit<ExportAllOptions, "onProgress"> & { json?: boolean; session?: string | false };

const ALLOWED = ["all", "since", "provider", "omit", "maxBytes", "dryRun", "remote", "fetch", "json"];
const PROGRESS_MS = 2000;

/** `export --all`. */
export async function runExportAll(terminal: Terminal, agent: string | undefined, flags: Flags): Promise<void> {
  refuseOthers(agent, flags);
  let nextReport = Date.now() + PROGRESS_MS;
  const onProgress = (done: number, total: number): void => {
    if (done > 1 && done < total && Date.now() < nextReport) return;
    nextReport = Date.now() + PROGRESS_MS;
    terminal.note(`Sessions: ${done} of ${total}`);
  };
  const { notices, ...result } = await exportAllSessions(await terminal.openProject(), { ...flags, onProgress });
  if (flags.json) terminal.json(result);
  else terminal.print(describe(result, flags.dryRun));
  terminal.warn(...notices, ...result.problems.map(describeProblem));
  if (result.truncated) terminal.warn("There were too many session files to look at them all.");
  if (result.handoffs.length > 0 && !flags.dryRun)
    terminal.note("They stay in this clone: only `git handoff push ID` publishes one.");
}

function refuseOthers(agent: string | undefined, flags: Flags): void {
  const name = Object.keys(flags).find((key) => !ALLOWED.includes(key));
  if (name === undefined && agent === undefined) return;
  const negated = name === "session" && flags.session === false;
  const flag = name && `--${negated ? "no-" : ""}${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  throw badUsage(
    `--all cannot be combined with ${flag ?? "an agent id"}.`,
    name === "push"
      ? "--all publishes nothing. Read a handoff, then publish it with `git handoff push ID`."
      : "--all takes only --since, --provider, --omit, --max-bytes, --dry-run, --remote, --no-fetch and --json.",
  );
}

function describe({ handoffs, skipped, problems }: Omit<ExportedAll, "notices">, dryRun = false): string {
  const lines = handoffs.map(({ id, created_at, provider, title }) =>
    [...(id ? [shortId(id)] : []), clockTime(created_at), agentLabel(provider), title].join("  "),
  );
  const others = Object.entries({
    "already exported": skipped.exported,
    forgotten: skipped.forgotten,
    "still running": skipped.running,
    "without a request": skipped.empty,
    unreadable: problems.length,
  }).flatMap(([reason, count]) => (count > 0 ? `${count} ${reason}` : []));
  const summary = `${dryRun ? "Would store" : "Stored"} ${plural(handoffs.length, "handoff")}.`;
  if (handoffs.length + others.length === 0) return `${summary} No session was found: see \`git handoff sessions\`.`;
  return [...lines, others.length > 0 ? `${summary} Skipped sessions: ${others.join(", ")}.` : summary].join("\n");
}

function describeProblem({ provider, session_id, path, message }: ExportedAll["problems"][number]): string {
  const name = `${agentLabel(provider)}${session_id ? ` session ${oneLine(session_id, 80)}` : ""}`;
  return `${name}: ${message.includes(path) ? message : `${path}: ${message}`}`;
}
