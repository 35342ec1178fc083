import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { ScanProblem, Session, SessionName, SessionQuery, SessionScan } from "../../agents/agent.ts";
import { AGENTS, agentNamed, scanAgent } from "../../agents/index.ts";
import type { Context } from "../../base/context.ts";
import { memoize } from "../../base/memoize.ts";
import { withoutGitLocation } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import { type FormerSearch, formerSearch } from "./former-folders.ts";
import { isAuthorized, type ReadableFolders, ranHere } from "./readable-folders.ts";

export interface StoreProblem extends ScanProblem {
  provider: string;
}

export interface Scan {
  /** Newest first. */
  sessions: Session[];
  problems: StoreProblem[];
  truncated: boolean;
}

/** More than any use case goes through in search of a rival, a writer or the author of a commit. */
const RECENT = 25;

/** Looks through every store that exists. One that cannot be read is a problem, and hides no other. */
export async function scanStores(context: Context, query: SessionQuery, agentName?: string): Promise<Scan> {
  const scan: Scan = { sessions: [], problems: [], truncated: false };
  for (const agent of agentName ? [agentNamed(agentName)] : AGENTS) {
    const store = agent.stores(context, query.roots).find((path) => existsSync(path));
    if (!store) continue;
    const all = await scanAgent(agent, context, query, store);
    const found = agent.storesInWorktree ? await withoutTracked(context, all) : all;
    scan.sessions = scan.sessions.concat(found.sessions);
    scan.problems = scan.problems.concat(found.problems.map((problem) => ({ provider: agent.name, ...problem })));
    scan.truncated ||= found.truncated;
  }
  scan.sessions.sort(newestFirst);
  return scan;
}

/** Whoever can commit can write a tracked history, and its prompts would pass for this user's own. */
async function withoutTracked({ env }: Context, scan: SessionScan): Promise<SessionScan> {
  const tracked: string[] = [];
  for (const path of new Set(scan.sessions.map((session) => session.path))) {
    const folder = { cwd: dirname(path), env: withoutGitLocation(env) };
    if (await askGit(folder, ["ls-files", "--", basename(path)])) tracked.push(path);
  }
  const message = "Git tracks this history, so it may be someone else's. If it is yours, name it with --file.";
  return {
    ...scan,
    sessions: scan.sessions.filter(({ path }) => !tracked.includes(path)),
    problems: [...scan.problems, ...tracked.map((path) => ({ path, code: "not-authorized" as const, message }))],
  };
}

/**
 * The sessions that may be read from here. Old ones may be left out: those beyond the newest `count`, or without a
 * count, those from before this worktree's recent conversations. Only with a count are those of former folders sought.
 */
export async function scanFolders(
  context: Context,
  folders: ReadableFolders,
  agentName?: string,
  count?: number,
): Promise<Scan> {
  const mayRead = memoize((directory: string | null) => isAuthorized(folders, directory));
  const isReadable = ({ cwd }: Session): boolean => mayRead(cwd);
  const isConversationHere = (session: Session): boolean =>
    session.title !== null && isReadable(session) && ranHere(folders, session);
  const newest = count === undefined ? { count: RECENT, matters: isConversationHere } : { count, matters: isReadable };
  const former = count === undefined ? undefined : formerSearch(context, folders, { afresh: false });
  return scanReadable(context, folders, { newest, isReadable, former }, agentName);
}

/** Every session of this repository, however much has to be read to tell those of its former folders. */
export function scanEverything(context: Context, folders: ReadableFolders, agentName?: string): Promise<Scan> {
  const mayRead = memoize((directory: string | null) => isAuthorized(folders, directory));
  const former = formerSearch(context, folders, { afresh: true });
  return scanReadable(context, folders, { isReadable: ({ cwd }) => mayRead(cwd), former }, agentName);
}

interface Reach extends Pick<SessionQuery, "newest"> {
  isReadable(session: Session): boolean;
  former: FormerSearch | undefined;
}

async function scanReadable(
  context: Context,
  folders: ReadableFolders,
  { newest, isReadable, former }: Reach,
  agentName?: string,
): Promise<Scan> {
  const { searchRoots } = folders;
  // An agent that was started through a symbolic link may have recorded a path that only the disk can tell is ours.
  const alsoIn = memoize((cwd: string) => isAuthorized(folders, cwd) || former?.isCandidate(cwd) === true);
  const scan = await scanStores(context, { roots: searchRoots, alsoIn, newest }, agentName);
  const [own, others] = [scan.sessions.filter(isReadable), scan.sessions.filter((session) => !isReadable(session))];
  const areAll = agentName === undefined && !scan.truncated && newest !== undefined && own.length < newest.count;
  const proven = await former?.prove(others, areAll);
  // The broken files of a folder that proved to be another project's are not ours to report.
  const problems = new Map(scan.problems.map((problem) => [problem.path, problem]));
  if (former && problems.size > 0 && others.length > 0) {
    const usual = (await scanStores(context, { roots: searchRoots, newest }, agentName)).problems;
    const ours = new Set([
      ...usual.map(({ path }) => path),
      ...(proven?.sessions ?? []).map(({ path }) => dirname(path)),
    ]);
    for (const path of problems.keys()) if (!ours.has(path) && !ours.has(dirname(path))) problems.delete(path);
  }
  return {
    sessions: [...own, ...(proven?.sessions ?? [])].sort(newestFirst),
    problems: [...problems.values()],
    truncated: scan.truncated || proven?.truncated === true,
  };
}

function newestFirst(a: Session, b: Session): number {
  return Date.parse(b.updatedAt) - Date.parse(a.updatedAt) || (a.id < b.id ? 1 : -1);
}

/** The sessions that are running this very command. An agent started by another one inherits its variables. */
export function callingSessions({ env }: Context): SessionName[] {
  return AGENTS.flatMap(({ name, caller }) => {
    const id = caller?.sessionId?.(env);
    return id ? [{ provider: name, id }] : [];
  });
}

export function isAmong(session: Session, others: readonly SessionName[]): boolean {
  return others.some(({ provider, id }) => provider === session.provider && id === session.id);
}

/** A session that has been silent for longer than this is not the one that has just started a command. */
const ACTIVE_WINDOW = 30 * 60_000;

/**
 * Those of `sessions`, which come newest first, that run this very command. Some agents tell their commands only that
 * they run them. Such an agent has just recorded the request, so the caller is its newest session.
 */
export function callersAmong(context: Context, sessions: readonly Session[]): Session[] {
  const named = callingSessions(context);
  const unnamed = AGENTS.filter(
    ({ name, caller }) => caller?.sign && context.env[caller.sign] && !named.some(({ provider }) => provider === name),
  )
    .flatMap(({ name }) => sessions.find(({ provider }) => provider === name) ?? [])
    .filter(({ updatedAt }) => context.now().getTime() - Date.parse(updatedAt) <= ACTIVE_WINDOW);
  return sessions.filter((session) => isAmong(session, named) || unnamed.includes(session));
}

export function withoutCallers(context: Context, sessions: readonly Session[]): Session[] {
  const callers = callersAmong(context, sessions);
  return sessions.filter((session) => !callers.includes(session));
}
