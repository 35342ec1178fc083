import { HandoffError } from "../../base/errors.ts";
import { age } from "../../base/time.ts";
import { pickRemote, type Remote, readRemotes } from "../../git/remotes.ts";
import { NoAnswerError } from "../../git/transport.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { notFetchedIn, unlessNotFetched } from "../../store/partial/not-fetched.ts";
import { openStore, type Store } from "../../store/store.ts";
import { lastFetch, recordFetch } from "../../store/sync-state.ts";

const FRESH_MS = 5 * 60_000;

export interface FetchOptions {
  remote?: string | undefined;
  /**
   * False never fetches, and "always" fetches first. "missing" looks for no newer handoffs, and fetches only what a
   * partial copy lacks. Otherwise it fetches when the answer may depend on it.
   */
  fetch?: boolean | "always" | "missing" | undefined;
  /** Told before a long fetch. Without it, that is a notice. */
  notify?: ((line: string) => void) | undefined;
}

interface ReadingOptions extends FetchOptions {
  /** True if every bundle may be opened. */
  readsAll?: boolean;
}

/** How far an answer from what this clone has can be trusted. */
export type Certainty = "exact" | "newest" | "nothing";

const WORTH_SAYING_MS = 5 * 60_000;

/** Answers from the store, and once more after a fetch if the first answer may be out of date. Offline is no failure. */
export async function readWithFetch<Answer>(
  project: Project,
  { readsAll = false, ...options }: ReadingOptions,
  read: (store: Store) => Promise<Answer>,
  certaintyOf: (answer: Answer) => Certainty,
): Promise<{ store: Store; answer: Answer; notices: string[] }> {
  const repository = requireRepository(project);
  const wantsNews = options.fetch !== false && options.fetch !== "missing";
  const [store, remotes] = await Promise.all([
    openStore(repository, project.settings, {
      mayFetch: options.fetch === "missing" ? !readsAll && "briefly" : wantsNews,
    }),
    wantsNews ? readRemotes(repository) : null,
  ]);
  const remote = remotes && pickRemote(remotes, options.remote ?? project.settings.remote);
  if (!remote) {
    const undecided = remotes?.all.length ? ["Nothing was fetched: choose one of the remotes with --remote."] : [];
    return { store, answer: await read(store), notices: undecided };
  }

  const fetchedAt = await lastFetch(repository, remote);
  const sinceFetch = project.context.now().getTime() - Date.parse(fetchedAt ?? "");
  const lacksLinks =
    store.partial.size > 0 && (await import("../../store/rewrites.ts")).hasNewRewrites(repository, remote.name);
  const isRecent = sinceFetch >= 0 && sinceFetch <= FRESH_MS && !lacksLinks;
  const needsRest = (): boolean => readsAll && store.partial.size > 0;
  if (options.fetch !== "always" && !needsRest()) {
    const first = await unlessNotFetched(
      read(store).then((answer) => ({ answer })),
      null,
    );
    // After a `forget`, the remote may have dropped what a partial copy still lists.
    const certainty = first && notFetchedIn(store).length === 0 ? certaintyOf(first.answer) : "nothing";
    if (first && (certainty === "exact" || (certainty === "newest" && isRecent)))
      return { store, ...first, notices: [] };
  }
  const wasPartial = store.partial.has(remote.name);
  const notices = await tryFetch(project, store, remote, fetchedAt);
  if (needsRest() && !store.partial.get(remote.name)?.isUnreachable) {
    notices.push(
      ...(await (await import("./fetch-all.ts")).fetchAll(store, { unattended: true, notify: options.notify })),
    );
  }
  if (!wasPartial && store.partial.has(remote.name)) notices.push(partialNotice(remote));
  return { store, answer: await read(store), notices };
}

function partialNotice({ name }: Remote): string {
  return `${name} has many handoffs, so this clone fetches each when it is needed. \`git handoff fetch\` brings them all, with their notes, for use offline.`;
}

async function tryFetch({ context }: Project, store: Store, remote: Remote, fetchedAt?: string): Promise<string[]> {
  const copy = store.partial.get(remote.name);
  if (copy?.failure?.cause instanceof NoAnswerError) return [];
  const { fetchStore } = await import("../../store/remote.ts");
  try {
    await fetchStore(store, remote, { unattended: true });
  } catch (error) {
    if (!(error instanceof HandoffError)) throw error;
    if (copy) copy.isUnreachable = true;
    // The reason is in the answer already.
    if (copy?.failure) return [];
    const knowledge = fetchedAt
      ? `Its handoffs were last fetched ${age(fetchedAt, context.now())}.`
      : "No earlier fetch of its handoffs is on record.";
    const cause = error.code === "remote-unreachable" ? "" : `Cannot fetch handoffs from ${remote.name}: `;
    return [`${cause}${error.message.replace(/\.?$/, ".")} ${knowledge} \`git handoff fetch\` tries harder.`];
  }
  await recordFetch(store.repository, remote, context.now());
  return [];
}

/** The store, fetched as `show` would before it chooses a newest handoff. For work that is too long to do twice. */
export function openFetched(project: Project, options: ReadingOptions): Promise<{ store: Store; notices: string[] }> {
  const read = async (): Promise<void> => {};
  return readWithFetch(project, options, read, () => "newest");
}

/** For a reader that does not fetch. Null if there is no remote, or it was fetched from a moment ago. */
export async function describeFetchAge(project: Project, options: FetchOptions): Promise<string | null> {
  const repository = requireRepository(project);
  const remote = pickRemote(await readRemotes(repository), options.remote ?? project.settings.remote);
  if (!remote) return null;
  const now = project.context.now();
  const fetchedAt = await lastFetch(repository, remote);
  if (fetchedAt && now.getTime() - Date.parse(fetchedAt) <= WORTH_SAYING_MS) return null;
  const when = fetchedAt ? `were last fetched ${age(fetchedAt, now)}` : "have not been fetched";
  return `The handoffs on ${remote.name} ${when}. \`git handoff fetch\` brings any newer ones.`;
}
