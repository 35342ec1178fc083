import type { Bundle } from "../../../core/bundle/schema.ts";
import { type Commit, type Mainline, reachable } from "../../../git/graph.ts";
import type { FileVersions } from "../../../git/spans.ts";
import { type Entry, isClean } from "../../../store/entry.ts";
import { readOrSkip } from "../../../store/read.ts";
import type { Store } from "../../../store/store.ts";

/** What a handoff's branch held that the default branch did not. */
export interface Work {
  entry: Entry;
  /** The last commit that both share, and where on the mainline it came in: -1 if before all that was read. */
  fork: string;
  position: number;
  /** The first position that may hold the work. A merge that brought in the fork may have brought what followed it. */
  earliest: number;
  /** Its commits since then. Null if this clone lacks them, as when a squashed branch is gone. */
  commits: Commit[] | null;
  /**
   * Parsing a bundle takes far longer than all the rest, so this is asked only where the commits leave a doubt. A partial
   * copy fetches in one go what is asked for at once.
   */
  readFiles(): Promise<WorkFiles>;
}

export interface WorkFiles {
  /** Null if the handoff does not list it all, or cannot be read. */
  uncommitted: FileVersions | null;
  /** The files that its session edited, where only that is known of its commits. */
  edited: string[];
}

/** `unmerged` holds all commits of the handoff's branch that are not the mainline's; null if the clone lacks it. */
export async function workOf(
  store: Store,
  entry: Entry,
  line: Mainline,
  unmerged: ReadonlyMap<string, Commit> | null,
): Promise<Work | null> {
  const { head } = entry;
  if (!head) return null;
  const commits = unmerged && reachable(unmerged, head);
  const positionOf = (id: string): number => line.landings.get(id) ?? -1;
  const shared = commits?.flatMap(({ parents }) => parents).filter((id) => !unmerged?.has(id));
  const fork = commits?.length === 0 ? head : shared?.sort((a, b) => positionOf(b) - positionOf(a))[0];
  if (!fork && unmerged && isClean(entry)) return null;
  const bundle = fork ? undefined : await bundleOf(store, entry);
  const base = fork ?? bundle?.workspace.git?.base;
  if (!base) return null;
  const read = async (): Promise<WorkFiles> =>
    unmerged && isClean(entry)
      ? { uncommitted: new Map(), edited: [] }
      : filesIn(bundle ?? (await bundleOf(store, entry)));
  let files: Promise<WorkFiles> | undefined;
  const readFiles = (): Promise<WorkFiles> => {
    files ??= read();
    return files;
  };
  const position = positionOf(base);
  const earliest = (line.commits[position]?.id ?? base) === base ? position + 1 : position;
  return { entry, fork: base, position, earliest, commits, readFiles };
}

function filesIn(bundle: Bundle | undefined): WorkFiles {
  return { uncommitted: bundle ? uncommittedIn(bundle) : null, edited: bundle?.files.map(({ path }) => path) ?? [] };
}

/** Whether any of the task's work is uncommitted. */
export async function hasUncommitted(store: Store, entry: Entry): Promise<boolean> {
  if (isClean(entry)) return false;
  const bundle = await bundleOf(store, entry);
  return !bundle || entry.fingerprint === null || uncommittedIn(bundle)?.size !== 0;
}

/** An untracked file that no session edited, such as the user's notes, is no work of the task and will never arrive. */
function uncommittedIn({ source, files, workspace, completeness }: Bundle): FileVersions | null {
  if (!workspace.git || completeness.omitted.dirty) return null;
  const knowsEdits = source !== null && !completeness.omitted.files && !completeness.withheld.includes("files");
  const edited = new Set(files.map(({ path }) => path));
  return new Map(
    workspace.git.dirty
      .filter(({ path, status }) => !knowsEdits || status !== "untracked" || edited.has(path))
      .map(({ path, status, mode, blob }) => [path, status === "deleted" ? null : `${mode} ${blob}`]),
  );
}

/** A task whose bundle cannot be had is still listed, as far as its entry tells. */
export async function bundleOf(store: Store, entry: Entry): Promise<Bundle | undefined> {
  return (await readOrSkip(store, entry))?.bundle;
}
