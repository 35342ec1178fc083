import { HandoffError } from "../../base/errors.ts";
import { relativeTo, resolvePath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import { timeAgo } from "../../base/time.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import { listRevisions } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { type Entry, isBackfill } from "../../store/entry.ts";
import { unknownId } from "../../store/find.ts";
import type { Key } from "../../store/layout.ts";
import { type ListQuery, listEntries } from "../../store/search.ts";
import { type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import { type FetchOptions, readWithFetch } from "../sync/auto-fetch.ts";
import { signedAmong } from "./signers.ts";
import { type InTask, stateReader, type TaskState } from "./task-state.ts";

const DEFAULT_LIMIT = 20;
const RANGE_COMMITS = 20_000;

export interface ListOptions extends FetchOptions {
  /** Commits as `git log` takes them, such as `main..topic`. */
  range?: string | undefined;
  all?: boolean | undefined;
  branch?: string | undefined;
  task?: string | undefined;
  grep?: string | undefined;
  path?: string | undefined;
  state?: TaskState["state"] | undefined;
  /** An age, such as `7d`. */
  since?: string | undefined;
  limit?: number | undefined;
}

export type ListedHandoff = Pick<
  Entry,
  "id" | "task" | "state" | "created_at" | "branch" | "head" | "provider" | "title" | "published"
> &
  Pick<TaskState, "merged_in"> & { signature?: Signature; past?: true };

export interface HandoffList {
  /** Newest first. */
  handoffs: ListedHandoff[];
  truncated: boolean;
  notices: string[];
}

export async function listHandoffs(project: Project, options: ListOptions = {}): Promise<HandoffList> {
  const repository = requireRepository(project);
  const range = options.range === undefined ? undefined : await keysOfRange(repository, options.range);
  const query = {
    ...options,
    keys: range?.keys,
    path: options.path === undefined ? undefined : pathFromRoot(project, options.path),
    since: options.since === undefined ? undefined : timeAgo(options.since, project.context.now()),
  };
  const certaintyOf = (list: HandoffList | null) => (list?.handoffs.length ? "newest" : "nothing");
  const { store, answer, notices } = await readWithFetch(
    project,
    { ...options, readsAll: readsAll(options) },
    (it) => listIn(project, it, query),
    certaintyOf,
  );
  if (!answer) throw unknownId(store, options.task ?? "", "task");
  if (range?.cut) notices.push(`Only the newest ${RANGE_COMMITS} commits of the range were searched.`);
  return {
    handoffs: answer.handoffs,
    truncated: answer.truncated || Boolean(range?.cut),
    notices: [...notices, ...skippedNotices(store), ...answer.notices],
  };
}

/** These two filters open each bundle that no index has ruled out. */
function readsAll({ grep, path, range, branch, task, since }: ListOptions): boolean {
  return (grep ?? path) !== undefined && (range ?? branch ?? task ?? since) === undefined;
}

/** Null if there is no such task. */
export async function listIn(
  project: Project,
  snapshot: Snapshot,
  { state, limit = DEFAULT_LIMIT, ...query }: Omit<ListQuery, "limit"> & Pick<ListOptions, "state" | "limit">,
): Promise<HandoffList | null> {
  const statesOf = stateReader(snapshot);
  const keep = async (entries: Entry[]): Promise<Entry[]> =>
    (await statesOf(entries)).filter((found) => found.state === state && !isPast(found)).map(({ entry }) => entry);
  const listing = await listEntries(snapshot, { ...query, limit, keep: state && keep });
  if (!listing) return null;
  const isHistory = query.all || query.task !== undefined;
  const [states, signed] = await Promise.all([
    statesOf(listing.entries),
    signedAmong(project, snapshot, listing.entries),
  ]);
  const handoffs = states.map(({ entry, tip, state, merged_in }) => ({
    ...listedHandoff(entry, { state, merged_in }),
    ...(isHistory && entry.id !== tip.id && { state: entry.state }),
    ...(isPast({ tip, state }) && { past: true as const }),
    ...signed.get(entry.id),
  }));
  return { handoffs, truncated: listing.truncated, notices: listing.notices };
}

/** Nobody closes what `export --all` has kept, and yet it is no work that is left. */
function isPast({ tip, state }: Pick<InTask, "tip" | "state">): boolean {
  return state === "open" && isBackfill(tip);
}

export function listedHandoff(entry: Entry, { state, merged_in }: TaskState): ListedHandoff {
  const { id, task, created_at, branch, head, provider, title, published } = entry;
  return { id, task, state, created_at, branch, head, provider, title, published, merged_in };
}

/** A handoff is in a range if it was made on one of its commits, or on work that became one of them. */
async function keysOfRange(repository: Repository, range: string): Promise<{ keys: Key[]; cut: boolean }> {
  const revisions = await listRevisions(repository, range, RANGE_COMMITS + 1);
  if (!revisions) {
    throw new HandoffError("usage", `"${oneLine(range, 200)}" is no revision or range that git knows.`, {
      hint: "Give a range such as `main..HEAD`. For a branch that this clone lacks, use --branch.",
    });
  }
  const keys = revisions.slice(0, RANGE_COMMITS).flatMap(({ commit, tree }) => [{ commit }, { tree }]);
  return { keys, cut: revisions.length > RANGE_COMMITS };
}

/** As in git, a path is relative to the current directory. */
export function pathFromRoot({ repository, context }: Project, path: string): string {
  const root = repository?.root ?? context.cwd;
  const start = relativeTo(root, context.cwd) === undefined ? root : context.cwd;
  const relative = relativeTo(root, resolvePath(start, path));
  if (relative !== undefined) return relative;
  throw new HandoffError("usage", `${path} is outside this repository.`, {
    hint: "Give --path a file or folder in it.",
  });
}
