import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Session } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import { shortDigest } from "../../base/digest.ts";
import { writeAtomically } from "../../base/files.ts";
import { asObject, parseJson } from "../../base/json.ts";
import { MIB } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import { isAbsolutePath, isWithin } from "../../base/paths.ts";
import { ownPath } from "../../git/own-files.ts";
import type { Repository } from "../../git/repository.ts";
import { checkoutOf, type ReadableFolders, realPathOf, worktreeOf } from "./readable-folders.ts";

// Sessions of a worktree that was removed, or of this repository before it was moved. A path is used again by other
// projects, so each session needs a proof of its own. Finding one can take a whole read, and the verdicts are kept.

export interface FormerSearch {
  /** Whether the sessions of a folder are worth a look. */
  isCandidate(cwd: string): boolean;
  /**
   * Those that are proven to be this repository's. `areAll`: their folders have no others. `truncated`: some are left
   * for the next search.
   */
  prove(sessions: readonly Session[], areAll?: boolean): Promise<{ sessions: Session[]; truncated: boolean }>;
}

/** A list gives up on a folder if so many of its newest sessions prove nothing, nor those that `spare` pays for. */
const SAMPLE = 3;
/** What a list reads in one call: for each sample and for proven folders, and for the rest of the others. */
const READ_BYTES = { needed: 256 * MIB, spare: 32 * MIB };
/** The folder may come back and go again unseen, or a fetch may bring the commit. */
const PASSED_OVER_MS = 24 * 60 * 60_000;

/** `afresh` asks again about all that was unproven, however much has to be read: a fetch may have brought the commit. */
export function formerSearch(
  context: Context,
  { repository, worktrees }: ReadableFolders,
  { afresh }: { afresh: boolean },
): FormerSearch {
  if (!repository) return { isCandidate: () => false, prove: async () => ({ sessions: [], truncated: false }) };
  const known = readVerdicts(repository);
  const now = context.now().getTime();
  const recorded = rootsInGitRecords(worktrees);
  const isRecorded = (cwd: string): boolean => recorded.some((root) => isWithin(root, cwd));
  const isPassedOver = (cwd: string): boolean =>
    !afresh && Math.abs(now - Number(known.folders[shortDigest(cwd)])) < PASSED_OVER_MS;
  const isCandidate = memoize(
    (cwd: string) =>
      (isRecorded(cwd) || !isPassedOver(cwd)) && isGone(cwd, context.home) && !worktreeOf({ worktrees }, cwd),
  );
  const verdictOf = (session: Session): unknown => isRecorded(session.cwd ?? "") || known.sessions[keyOf(session)];

  const examine = async (sessions: readonly Session[], bytes: number): Promise<void> => {
    const isOpen = (session: Session): boolean =>
      afresh || session.startCommit ? verdictOf(session) !== true : verdictOf(session) === undefined;
    const asked = withinBudget(sessions.filter(isOpen), afresh ? Number.POSITIVE_INFINITY : bytes);
    if (asked.length === 0) return;
    const proven = new Set(await (await import("./commit-proof.ts")).provenByCommit(context, repository, asked));
    for (const session of asked) known.sessions[keyOf(session)] = proven.has(session);
  };
  const isProven = (session: Session): boolean => verdictOf(session) === true;
  const isUndecided = (session: Session): boolean =>
    verdictOf(session) === undefined && costOf(session) <= READ_BYTES.needed;

  const prove: FormerSearch["prove"] = async (given, areAll = false) => {
    const candidates = given.filter(({ cwd }) => cwd !== null && isCandidate(cwd));
    if (candidates.length === 0) return { sessions: [], truncated: false };
    const before = JSON.stringify(known);
    const byFolder = new Map<string, Session[]>(candidates.map(({ cwd }) => [shortDigest(cwd ?? ""), []]));
    for (const session of candidates) byFolder.get(shortDigest(session.cwd ?? ""))?.push(session);
    const groups = [...byFolder.values()];
    const needed = (group: Session[]): Session[] => (group.some(isProven) ? group : group.slice(0, SAMPLE));

    await examine(groups.flatMap(needed), READ_BYTES.needed);
    await examine(
      groups.flatMap((group) => group.slice(needed(group).length)),
      READ_BYTES.spare,
    );
    await examine(groups.flatMap(needed).filter(isUndecided), READ_BYTES.needed);

    for (const [folder, group] of byFolder) {
      if (group.some(isProven)) delete known.folders[folder];
      else if (areAll && !needed(group).some(isUndecided)) known.folders[folder] = now;
    }
    if (JSON.stringify(known) !== before) keepVerdicts(repository, known);
    return {
      sessions: candidates.filter(isProven).map((session) => ({ ...session, isFormer: true })),
      truncated: groups.flatMap(needed).some(isUndecided),
    };
  };
  return { isCandidate, prove };
}

/** A folder that was deleted from another checkout is that one's. Some people keep their whole home in git. */
function isGone(cwd: string, home: string): boolean {
  if (!isAbsolutePath(cwd) || existsSync(cwd)) return false;
  const around = checkoutOf(cwd);
  return around === undefined || around === realPathOf(home);
}

/** Until `git worktree repair`, a linked worktree names the place where the repository was. */
function rootsInGitRecords(worktrees: readonly string[]): string[] {
  return worktrees.flatMap((worktree) => {
    const root = /^gitdir: (.+)\/\.git\/worktrees\/[^/]+$/m.exec(textOf(join(worktree, ".git")))?.[1];
    return root && isAbsolutePath(root) && !existsSync(root) ? root : [];
  });
}

function withinBudget(sessions: readonly Session[], bytes: number): Session[] {
  let left = bytes;
  return sessions.filter((session) => {
    const cost = costOf(session);
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

/** The size of a database says nothing of one session in it. */
function costOf({ path, startCommit }: Session): number {
  if (startCommit) return 0;
  return /\.(?:jsonl?|zst)$/.test(path) ? (statSync(path, { throwIfNoEntry: false })?.size ?? 0) : MIB;
}

/** Keyed by digests, so that the file names no other project. */
interface Verdicts {
  /** Whether each is proven. */
  sessions: Record<string, unknown>;
  /** When each was found to have no such session. */
  folders: Record<string, unknown>;
}

function readVerdicts(repository: Repository): Verdicts {
  const { sessions, folders } = asObject(parseJson(textOf(ownPath(repository, "former-sessions.json"))));
  return { sessions: { ...asObject(sessions) }, folders: { ...asObject(folders) } };
}

function keepVerdicts(repository: Repository, verdicts: Verdicts): void {
  const path = ownPath(repository, "former-sessions.json");
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, JSON.stringify(verdicts));
  } catch {
    // Listing works where `.git` is read-only; it is only slower.
  }
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function keyOf({ provider, id, cwd, updatedAt }: Session): string {
  return shortDigest([provider, id, cwd, updatedAt].join("\n"));
}
