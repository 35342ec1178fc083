import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Session } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import { LONGEST_PATH } from "../../base/limits.ts";
import { isAbsolutePath, isWithin, normalizePath, relativeTo } from "../../base/paths.ts";
import { listWorktrees, type Repository } from "../../git/repository.ts";
import type { Project } from "../../project/project.ts";

/** The folders whose sessions may be read. An id is not a permission: the directory in a session's records decides. */
export interface ReadableFolders {
  /** This worktree or, outside git, the current directory. */
  here: string;
  /** The current directory. */
  cwd: string;
  /** `here` and the repository's other worktrees, longest first. */
  worktrees: string[];
  /** In a repository, empty unless a session was named. */
  allowedRoots: string[];
  /** All of these, also as an agent that was started through a symbolic link would have recorded them. */
  searchRoots: string[];
  /** Its commits can prove that a folder which is gone was one of its worktrees. */
  repository: Repository | null;
}

/** Where a session is looked for when none is named. Outside a repository nothing is stored, so `allowedRoots` count. */
export async function readableFolders(project: Project): Promise<ReadableFolders> {
  const { context, repository } = project;
  const here = repository?.root ?? realPathOf(context.cwd);
  const hasLinked = repository && existsSync(join(repository.commonDir, "worktrees"));
  const worktrees = [...new Set([here, ...(hasLinked ? await listWorktrees(repository) : []).map(realPathOf)])];
  const alias = context.env.PWD && aliasOf(here, context.env.PWD);
  const own = {
    here,
    cwd: realPathOf(context.cwd),
    worktrees: worktrees.sort((a, b) => b.length - a.length),
    allowedRoots: [],
    repository,
    searchRoots: [...worktrees, ...(alias ? [alias] : [])],
  };
  return repository ? own : withAllowedRoots(project, own);
}

/** For a session that the user names, and for the list from which they name it. */
export function withAllowedRoots({ settings }: Project, folders: ReadableFolders): ReadableFolders {
  const allowedRoots = settings.allowedRoots.map(realPathOf);
  const searchRoots = [...new Set([...folders.searchRoots, ...allowedRoots, ...settings.allowedRoots])];
  return { ...folders, allowedRoots, searchRoots };
}

/** The top of the worktree around a directory, of whichever repository. */
export function checkoutOf(directory: string | null | undefined): string | undefined {
  if (!directory || !isFolderPath(directory)) return undefined;
  for (let folder = realPathOf(directory); ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The folder in which a session ran, unless that is in this worktree. */
export function folderElsewhere(folders: ReadableFolders, session: Session): string | null {
  if (ranHere(folders, session)) return null;
  return (worktreeOf(folders, session.lastCwd) ? session.lastCwd : session.cwd) ?? null;
}

/** The worktree that a directory belongs to. A repository that is nested in one is another repository. */
export function worktreeOf(
  folders: Pick<ReadableFolders, "worktrees">,
  directory: string | null | undefined,
): string | undefined {
  if (!directory || !isFolderPath(directory)) return undefined;
  const real = realPathOf(directory);
  const worktree = folders.worktrees.find((root) => isWithin(root, real));
  if (!worktree) return undefined;
  for (let folder = real; (relativeTo(worktree, folder) ?? ".") !== "."; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return undefined;
  }
  return worktree;
}

export function allowedRootOf(folders: ReadableFolders, directory: string | null): string | undefined {
  if (!directory || !isFolderPath(directory)) return undefined;
  return folders.allowedRoots.find((root) => isWithin(root, realPathOf(directory)));
}

export function isAuthorized(folders: ReadableFolders, directory: string | null): boolean {
  return (worktreeOf(folders, directory) ?? allowedRootOf(folders, directory)) !== undefined;
}

export function authorize(
  folders: ReadableFolders,
  { id, cwd, isFormer }: Pick<Session, "id" | "cwd" | "isFormer">,
): void {
  if (isFormer || isAuthorized(folders, cwd)) return;
  const cause = cwd ? "belongs to another project" : "records no directory, so it may belong to another project";
  throw new HandoffError("not-authorized", `Session ${id} ${cause}.`, {
    hint: "Run the command in that project. To read it from here, without that project's files, name it with --session and have its folder in `allowedRoots` in your own settings, or name its file with --file.",
  });
}

/** How `root` is spelt in `path`, which leads into it through a symbolic link. */
export function aliasOf(root: string, path: string): string | undefined {
  if (path.length > LONGEST_PATH || isWithin(root, path) || !isWithin(root, realPathOf(path))) return undefined;
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    if (relativeTo(root, realPathOf(folder)) === ".") return folder;
  }
  return undefined;
}

function isFolderPath(text: string): boolean {
  return text.length <= LONGEST_PATH && isAbsolutePath(text);
}

/** Resolves links as far as the path still exists: a session's directory may have been deleted since. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path || parent === "." ? normalizePath(path) : join(realPathOf(parent), basename(path));
  }
}

/** Whether a session ended up in this worktree, or began here and has been in no other since. */
export function ranHere(folders: ReadableFolders, { cwd, lastCwd }: Session): boolean {
  return (worktreeOf(folders, lastCwd) ?? worktreeOf(folders, cwd)) === folders.here;
}

/** Whether the command runs below the top of its worktree, as in a package of a monorepo. */
export function isInSubfolder({ here, cwd }: ReadableFolders): boolean {
  return (relativeTo(here, cwd) ?? ".") !== ".";
}

/** In a subfolder: the sessions of that folder, then those of the folders around it, then the others. */
export function nearestFirst(folders: ReadableFolders, sessions: readonly Session[]): Session[] {
  if (!isInSubfolder(folders)) return [...sessions];
  const distanceOf = (directory: string | null | undefined): number => {
    if (!directory || worktreeOf(folders, directory) !== folders.here) return LONGEST_PATH;
    const folder = realPathOf(directory);
    return isWithin(folders.cwd, folder) ? 0 : (relativeTo(folder, folders.cwd)?.length ?? LONGEST_PATH);
  };
  return sessions
    .map((session) => ({ session, distance: Math.min(distanceOf(session.cwd), distanceOf(session.lastCwd)) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ session }) => session);
}
