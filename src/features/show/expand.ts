import { basename } from "node:path";
import type { Session } from "../../agents/agent.ts";
import { agentNamed, fileDigest } from "../../agents/index.ts";
import { HandoffError } from "../../base/errors.ts";
import { oneLine, shortId, withoutColour } from "../../base/text.ts";
import type { EventOf, SessionEvent } from "../../core/bundle/events.ts";
import { withoutBriefs } from "../../core/bundle/resume-marker.ts";
import type { Bundle, Source } from "../../core/bundle/schema.ts";
import { contentsOf } from "../../core/seal/draft.ts";
import { mapStrings } from "../../core/seal/strings.ts";
import type { Project } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { code, quote } from "../../views/markdown.ts";
import { type ChooseOptions, chooseHandoff } from "../find/find.ts";
import { findSession, throwCause } from "../sessions/pick.ts";
import { foldersOf, withPolicyOf } from "../sessions/policy.ts";
import { type ReadableFolders, readableFolders, withAllowedRoots } from "../sessions/readable-folders.ts";

interface ExpandOptions extends ChooseOptions {
  /** The `ref` of an entry of the bundle. */
  ref: string;
  /** Whether a command's output is given too. The default is true. */
  withOutput?: boolean | undefined;
}

interface Expansion {
  handoff: string;
  ref: string;
  entries: Excerpt[];
  notices: string[];
}

/** One entry of a session, uncut. */
export type Excerpt =
  | { kind: "message"; by: "user" | "agent"; text: string }
  | { kind: "command"; command: string; exit_code: number | null; output: string | null }
  | { kind: "edit"; path: string; change: string };

/** One entry that a bundle cites, uncut. It is read from the session, authorized and redacted like any export. */
export async function expandHandoff(project: Project, options: ExpandOptions): Promise<Expansion> {
  const chosen = await chooseHandoff(project, options);
  const { handoff, notices } = chosen;
  requireCited(handoff.bundle, options.ref);
  const [, earlier, ref = options.ref] = /^([0-9a-f]{8})\/(.*)$/.exec(options.ref) ?? [];
  const citing = earlier ? await chooseHandoff(project, { ...options, selector: earlier }) : chosen;
  const { bundle } = citing.handoff;
  if (!bundle.source) throw changed(bundle, "names no session");

  const own = await readableFolders(project);
  // The session of a fetched handoff was named by a stranger, not by the user.
  const folders = citing.entry?.local === false ? own : withAllowedRoots(project, own);
  const session = await findSource(project, folders, bundle, bundle.source);
  const captured = own.worktrees.filter((root) => basename(root) === bundle.workspace.name);
  const strictest = await withPolicyOf(project, [...foldersOf(session), ...captured]);
  const redactor = await redactorFor(strictest, folders.searchRoots);
  const [, index = "", record = ref] = /^(\d+):(.*)$/s.exec(ref) ?? [];
  const cited = bundle.completeness.omitted.parts ? undefined : bundle.source.parts[Number(index)];
  const parts: EventOf<"part">[] = [];
  // A subagent that started since can have moved the part to another position. Some agents give all their logs one name.
  const isNamesake = ({ name }: { name: string }): boolean => name === cited?.name;
  const namesakesBefore = bundle.source.parts.slice(0, Number(index)).filter(isNamesake).length;
  let part: EventOf<"part"> | undefined;
  let refNow = ref;
  const excerpts = new Excerpts();
  const reader = await agentNamed(session.provider).reader();
  await reader.read(project.context, session, (event) => {
    if (event.kind === "part") {
      parts.push(event);
      part = parts.filter(isNamesake)[namesakesBefore];
      if (part) refNow = `${parts.indexOf(part)}:${record}`;
    }
    // Secrets that the user gave away elsewhere in the session are masked in the excerpt too.
    if (event.kind === "prompt") redactor.redact(event.text);
    excerpts.add(event, event.ref === refNow);
  });

  if (cited && part && !(await hasOnlyGrown(cited, part))) throw changed(bundle, "has changed since the export");
  if (excerpts.found.length === 0) throw changed(bundle, "no longer holds that record on its live branch");
  const wanted = excerpts.found.map((excerpt): Excerpt => {
    if (excerpt.kind === "message") return { ...excerpt, text: withoutBriefs(excerpt.text) };
    return excerpt.kind === "command" && options.withOutput === false ? { ...excerpt, output: null } : excerpt;
  });
  const redacted = mapStrings(wanted, (text) => redactor.redact(withoutColour(text).toWellFormed()).text);
  const entries = mapStrings(redacted, (text) => redactor.maskKnown(text).text);
  return { handoff: handoff.bundle.id, ref: options.ref, entries, notices };
}

/** Only what the exporter chose to include can be expanded. */
function requireCited(bundle: Bundle, ref: string): void {
  const entries = Object.values(contentsOf(bundle)).flat();
  if (entries.some((entry) => "ref" in entry && entry.ref === ref)) return;
  throw new HandoffError(
    "no-handoff",
    `Handoff ${shortId(bundle.id)} has no entry with the ref "${oneLine(ref, 80)}".`,
    {
      hint: "`git handoff show --view transcript` and `--format yaml` show each entry's ref.",
    },
  );
}

async function findSource(
  project: Project,
  folders: ReadableFolders,
  bundle: Bundle,
  { provider, session_id }: Source,
): Promise<Session> {
  try {
    const session = await findSession(project, folders, session_id, provider);
    if (session.id === session_id) return session;
  } catch (error) {
    if (!(error instanceof HandoffError) || error.code === "not-authorized") throw error;
    if (error.cause instanceof HandoffError) throwCause(error);
  }
  throw new HandoffError(
    "no-session",
    `The source of handoff ${shortId(bundle.id)} is absent: its session is not on this machine.`,
    {
      hint: "Expand it where it was exported, or ask for an export with a larger --max-bytes.",
    },
  );
}

/** A log is only ever appended to. A store that is rewritten in place can be checked only while its extent is the same. */
async function hasOnlyGrown(then: Source["parts"][number], now: EventOf<"part">): Promise<boolean> {
  if (now.extent === then.extent) return now.digest === then.digest;
  return (
    now.extent > then.extent &&
    (!now.path?.endsWith(".jsonl") || (await fileDigest(now.path, then.extent)) === then.digest)
  );
}

function changed({ id }: Bundle, how: string): HandoffError {
  return new HandoffError("source-changed", `The source of handoff ${shortId(id)} ${how}.`, {
    hint: "Export the session again, and expand the new handoff.",
  });
}

/** Collects what one record said. It sees only events, so nothing can be reached that an export could not hold. */
class Excerpts {
  readonly found: Excerpt[] = [];
  private readonly awaiting = new Map<string, Extract<Excerpt, { kind: "command" }>>();

  add(event: SessionEvent, isWanted: boolean): void {
    if (event.kind === "result") {
      const command = this.awaiting.get(event.id);
      this.awaiting.delete(event.id);
      if (command) Object.assign(command, { exit_code: event.result.exitCode, output: event.result.output ?? null });
    }
    if (!isWanted) return;
    switch (event.kind) {
      case "prompt":
      case "goal":
        this.found.push({ kind: "message", by: "user", text: event.text });
        break;
      case "message":
      case "question":
      case "proposal":
      case "artifact":
        this.found.push({ kind: "message", by: "agent", text: event.text });
        break;
      case "edit":
        this.found.push({ kind: "edit", path: event.path, change: event.change });
        break;
      case "command": {
        const { command, id, result } = event;
        const excerpt = {
          kind: "command" as const,
          command,
          exit_code: result?.exitCode ?? null,
          output: result?.output ?? null,
        };
        this.found.push(excerpt);
        if (id !== undefined && !result) this.awaiting.set(id, excerpt);
      }
    }
  }
}

export function renderExpansion(entries: readonly Excerpt[]): string {
  return entries.map(renderExcerpt).join("\n\n");
}

function renderExcerpt(excerpt: Excerpt): string {
  if (excerpt.kind === "message") return `## ${excerpt.by === "user" ? "User" : "Agent"}\n${quote(excerpt.text)}`;
  if (excerpt.kind === "edit") return `## Edit\n${code(excerpt.path)} was ${excerpt.change}.`;
  const exit = excerpt.exit_code === null ? "no exit code recorded" : `exit ${excerpt.exit_code}`;
  const output = excerpt.output?.trim() ? `\n\n## Its output\n${quote(excerpt.output.trimEnd())}` : "";
  return `## Command (${exit})\n${quote(excerpt.command)}${output}`;
}
