import { resolve } from "node:path";
import type { Session } from "../../agents/agent.ts";
import { AGENTS, agentLabel, agentNamed, CLAIM_ORDER, checkReadable } from "../../agents/index.ts";
import { HandoffError } from "../../base/errors.ts";
import { SCANNED_FILES } from "../../base/limits.ts";
import { oneLine } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import type { Project } from "../../project/project.ts";
import { formerSearch } from "./former-folders.ts";
import {
  authorize,
  folderElsewhere,
  isAuthorized,
  nearestFirst,
  type ReadableFolders,
  ranHere,
} from "./readable-folders.ts";
import {
  callersAmong,
  callingSessions,
  isAmong,
  type Scan,
  type StoreProblem,
  scanFolders,
  scanStores,
} from "./scan.ts";

export interface SessionChoice {
  provider?: string | undefined;
  /** A session's id, or the start of one. */
  session?: string | undefined;
  /** Lets a person choose when several sessions fit. The likeliest comes first. */
  pick?: ((candidates: Session[]) => Promise<Session>) | undefined;
}

interface PickedSession {
  session: Session;
  /** Why this one, to follow its name in a sentence. */
  reason: string;
  rivals: Session[];
  notices: string[];
}

/** Sessions that were active within this of the newest may be the one that was meant. */
const RIVAL_WINDOW = 60 * 60_000;
const MOST_RIVALS = 4;

/** The session that was named, else the one that runs this command, else this worktree's newest. */
export async function pickSession(
  project: Project,
  folders: ReadableFolders,
  choice: SessionChoice,
): Promise<PickedSession> {
  if (choice.session !== undefined) {
    const session = await findSession(project, folders, choice.session, choice.provider).catch(throwCause);
    return { session, reason: "as named", rivals: [], notices: [] };
  }
  const callers = callingSessions(project.context).filter(({ provider }) => provider === (choice.provider ?? provider));
  const scans = await Promise.all(callers.map(({ provider, id }) => scanStores(project.context, { id }, provider)));
  const calling = scans.flatMap(({ sessions }) => sessions).filter((session) => isAmong(session, callers));
  const [caller] = calling
    .filter(({ cwd, title }) => title !== null && isAuthorized(folders, cwd))
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  if (caller) return { session: caller, reason: "which runs this command", rivals: [], notices: [] };

  const scan = await scanFolders(project.context, folders, choice.provider);
  if (scan.sessions.length === 0) for (const foreign of calling) authorize(folders, foreign);
  const unnamed = callersAmong(project.context, sessionsHere(scan.sessions, folders)).find(
    ({ title }) => title !== null,
  );
  if (unnamed)
    return { session: unnamed, reason: "the newest of the agent that runs this command", rivals: [], notices: [] };
  // Without a count, the scan has left out the folders that are gone.
  const hasSpoken = scan.sessions.some(({ title }) => title !== null);
  const widest = hasSpoken ? scan : await scanFolders(project.context, folders, choice.provider, SCANNED_FILES);
  return pickNewest(widest, folders, choice);
}

export async function pickNewest(
  scan: Scan,
  folders: ReadableFolders,
  { provider, pick }: SessionChoice,
): Promise<PickedSession> {
  const spoken = scan.sessions.filter(({ title }) => title !== null);
  const usable = spoken.length > 0 ? spoken : scan.sessions;
  const here = sessionsHere(usable, folders);
  const [newest, ...older] = here.length > 0 ? nearestFirst(folders, here) : usable;
  if (!newest)
    throwCause(
      noSession(`No ${provider ? `${agentLabel(provider)} ` : ""}session was found for ${folders.here}.`, scan),
    );

  const notices = scan.problems.slice(0, 3).map(describeProblem);
  if (scan.truncated) notices.push("There were too many session files to look at them all.");
  const rivals = older
    .filter(({ updatedAt }) => Date.parse(newest.updatedAt) - Date.parse(updatedAt) <= RIVAL_WINDOW)
    .slice(0, MOST_RIVALS);
  if (pick && rivals.length > 0)
    return { session: await pick([newest, ...rivals]), reason: "as chosen", rivals: [], notices };
  const reason =
    here.length > 0
      ? `the newest in this ${newest === here[0] ? "worktree" : "folder"}`
      : "the newest that may be read from here; none ran in this worktree";
  return { session: newest, reason, rivals, notices };
}

export function sessionsHere(sessions: readonly Session[], folders: ReadableFolders): Session[] {
  return sessions.filter((session) => ranHere(folders, session));
}

export async function findSession(
  project: Project,
  folders: ReadableFolders,
  id: string,
  agentName?: string,
): Promise<Session> {
  if (!id.trim())
    throw new HandoffError("usage", "The session id is empty.", { hint: "`git handoff sessions` lists the ids." });
  const scan = await scanStores(project.context, { id }, agentName);
  // A store that names projects only by a hash can tell a session's directory only if it is given the candidates.
  const rootless = scan.sessions.some(({ cwd }) => cwd === null);
  const known = rootless
    ? (await scanStores(project.context, { id, roots: folders.searchRoots }, agentName)).sessions
    : [];
  const all = [...known, ...scan.sessions.filter((session) => !isAmong(session, known))].filter((session) =>
    session.id.startsWith(id),
  );
  const exact = all.filter((session) => session.id === id);
  const matches = exact.length > 0 ? exact : all;
  const former = await formerSearch(project.context, folders, { afresh: true }).prove(matches);
  const allowed = [
    ...former.sessions,
    ...matches.filter((match) => isAuthorized(folders, match.cwd) && !isAmong(match, former.sessions)),
  ];
  const [session] = allowed.length > 0 ? allowed : matches;
  if (!session)
    throw noSession(`No ${agentName ? `${agentLabel(agentName)} ` : ""}session has the id ${id}.`, scan, id);
  authorize(folders, session);
  if (allowed.every((other) => isAmong(other, [session]))) return session;
  const candidates = allowed.slice(0, 8).map((other) => `\n  ${sessionLabel(other, project)}`);
  throw new HandoffError("ambiguous", `Several sessions have an id that starts with ${id}:${candidates.join("")}`, {
    hint: "Give more of the id, or add --provider.",
  });
}

const KNOWN_FORMS = [
  `Known are the session files of ${AGENTS.map(({ label }) => label).join(", ")}, not packed;`,
  `${AGENTS.flatMap(({ exportedBy }) => (exportedBy ? `the file of ${exportedBy}; ` : [])).join("")}and a generic transcript:`,
  "JSON or JSON lines of `role` and `content` messages. If it is one of these, this release may be too old for it.",
].join(" ");

/** Naming a file is the user's consent to read it, wherever its session ran. */
export async function openSessionFile(
  { context }: Project,
  file: string,
  agentName?: string,
  id?: string,
): Promise<Session> {
  const path = resolve(context.cwd, file);
  try {
    await checkReadable(path);
  } catch (cause) {
    if (!(cause instanceof HandoffError)) throw cause;
    throw new HandoffError("no-session", cause.message, { hint: cause.hint, cause });
  }
  for (const agent of agentName ? [agentNamed(agentName)] : CLAIM_ORDER) {
    const session = await (await agent.reader()).openFile(context, path, id);
    if (!session) continue;
    if (session.id.startsWith(id ?? "")) return session;
    throw new HandoffError("no-session", `${file} holds session ${session.id}, not ${id}.`, {
      hint: "Leave out --session, or name another file.",
    });
  }
  throw new HandoffError(
    "unsupported-format",
    `${file} holds no record of ${agentName ? agentLabel(agentName) : "any known agent"}.`,
    {
      hint: KNOWN_FORMS,
    },
  );
}

export function sessionLabel(session: Session, { context }: Project): string {
  return `${agentLabel(session.provider)} session ${session.id} (${age(session.updatedAt, context.now())})`;
}

/** A notice for a session that did not run in this worktree. */
export function placeNotices(folders: ReadableFolders, session: Session): string[] {
  const folder = folderElsewhere(folders, session);
  return folder === null ? [] : [`That session ran in ${oneLine(folder, 300)}, not in this worktree.`];
}

const HINTS = {
  "too-large": "Ask the agent to sum the work up in a file, and pass that to `--no-session --summary`.",
  "not-authorized": "To have it found without --file, stop tracking it with `git rm --cached`.",
  "unsupported-format":
    "If a newer client wrote it, update git-handoff. `git handoff sessions` lists the sessions that can be read.",
  "unreadable-store":
    "Fix or make readable what is named here. `git handoff sessions` lists everything that could not be read.",
};

/** For a scan that did not find what was wanted. Its code says so even where `cause` says that it could not look. */
function noSession(message: string, { problems }: Scan, id = ""): HandoffError {
  const own = problems.find(({ path }) => id !== "" && path.includes(id));
  const problem = own ?? problems[0];
  if (!problem) {
    return new HandoffError("no-session", message, {
      hint: "`git handoff sessions` lists this repository's sessions. Use --file for a copied one, or --no-session to write a handoff yourself.",
    });
  }
  const text = `${message} ${describeProblem(problem)}`;
  const hint = HINTS[problem.code];
  const cause = (own || id === "") && new HandoffError(problem.code, own ? describeProblem(own) : text, { hint });
  return new HandoffError("no-session", text, { hint, cause: cause || undefined });
}

/** Whoever asks for a session that is there, but cannot be read, is told that and not that it is missing. */
export function throwCause(error: unknown): never {
  const isMissing = error instanceof HandoffError && error.code === "no-session";
  throw isMissing && error.cause instanceof HandoffError ? error.cause : error;
}

function describeProblem({ path, message }: StoreProblem): string {
  return message.includes(path) ? message : `Cannot read ${path}: ${message}`;
}
