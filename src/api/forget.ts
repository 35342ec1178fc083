import { HandoffError } from "../core/errors.ts";
import { readRemotes, requireRemote } from "../git/remotes.ts";
import type { Entry } from "../store/entry.ts";
import { fetchStore } from "../store/fetch.ts";
import { findEntries } from "../store/find.ts";
import { indexPlace } from "../store/layout.ts";
import { purgeLocal, purgeRemote } from "../store/purge.ts";
import { listRows } from "../store/rows.ts";
import { onlyLayer } from "../store/snapshot.ts";
import { layerToExtend, openStore, type Store } from "../store/store.ts";
import { type ForgetReport, forgetQuestion } from "../views/forget.ts";
import { holdersOfSameText } from "./forget/same-text.ts";
import { checkTarget, type ForgetTarget, selectIds } from "./forget/select.ts";
import { type Project, requireRepository } from "./project.ts";

export interface ForgetOptions extends ForgetTarget {
  /** Remove them from the remote too. */
  push?: boolean | undefined;
  remote?: string | undefined;
  /** Asked before anything is removed. Without it, the removal goes ahead. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
}

export interface ForgetResult extends ForgetReport {
  notices: string[];
}

/** How many handoffs of a sweep by age are read, to be named in the question. */
const SAMPLE = 10;

export async function forgetHandoffs(project: Project, options: ForgetOptions): Promise<ForgetResult> {
  checkTarget(options);
  const repository = requireRepository(project);
  const store = await openStore(repository, project.settings);
  const remote = options.push
    ? requireRemote(await readRemotes(repository), options.remote ?? project.settings.remote)
    : null;
  if (remote) {
    await fetchStore(store, remote);
    layerToExtend(store, remote.name);
  }

  // What a tombstone only hides, here or on the remote, is still to be removed.
  const everything = { ...store, withForgotten: true };
  const ids = new Set(await selectIds(everything, options, project.context.now()));
  const report = { forgotten: [...ids], remote: remote?.name ?? null };
  if (ids.size === 0) return { ...report, still_on: [], same_text: [], notices: [] };

  // Age says nothing against a session or its words: one that is still going on is still exported.
  const byAge = options.olderThan !== undefined;
  const lookups = [...ids]
    .slice(0, byAge ? SAMPLE : undefined)
    .map((idPrefix) => findEntries(everything, { idPrefix }));
  const entries = (await Promise.all(lookups)).flat();
  if (options.confirm && !(await options.confirm(forgetQuestion(ids.size, entries, report.remote)))) {
    throw new HandoffError("cancelled", "Nothing was forgotten.", {
      hint: "`git handoff list --all` shows the handoffs.",
    });
  }
  // A search by text has taken every handoff that holds it.
  const same_text = byAge || options.grep !== undefined ? [] : await holdersOfSameText(everything, entries, ids);

  const parents = entries.flatMap(({ local, parent }) => (local && parent ? [parent] : []));
  const purge = { ids, parents, sessions: byAge ? [] : sessionsOf(entries) };
  await purgeLocal(store, purge);
  const notesRefusal = remote && (await purgeRemote(store, remote, purge));
  const notices = notesRefusal ? [`${remote.name} kept its notes, which still hold the titles: ${notesRefusal}`] : [];
  return { ...report, still_on: await remotesHolding(store, ids), same_text, notices };
}

function sessionsOf(entries: readonly Entry[]): { provider: string; id: string }[] {
  return entries.flatMap(({ provider, session_id: id }) =>
    provider !== null && id !== null ? [{ provider, id }] : [],
  );
}

async function remotesHolding(store: Store, ids: ReadonlySet<string>): Promise<string[]> {
  const holding = store.layers.map(async (layer) => {
    if (layer.remote === null) return [];
    for (const idPrefix of ids) {
      if ((await listRows(onlyLayer(store, layer), indexPlace({ idPrefix }))).length > 0) return [layer.remote];
    }
    return [];
  });
  return (await Promise.all(holding)).flat();
}
