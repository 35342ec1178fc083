import type { SessionName } from "../../agents/agent.ts";
import { HandoffError } from "../../base/errors.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import { HOST_SECTIONS } from "../../core/bundle/sections.ts";
import { type Remote, readRemotes, requireRemote } from "../../git/remotes.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import type { Entry } from "../../store/entry.ts";
import { recordExpiredSessions } from "../../store/expired-sessions.ts";
import { findEntries } from "../../store/find.ts";
import { renameFormerRefs } from "../../store/former-refs.ts";
import { BUNDLES, bundlePath, ENCRYPTED_BUNDLES, indexRange } from "../../store/layout.ts";
import { pruneCopies } from "../../store/partial/copies.ts";
import { notFetchedIn, withNotFetched } from "../../store/partial/not-fetched.ts";
import { purgeLeftover, purgeLocal, purgeRemote, releaseHistories } from "../../store/purge.ts";
import { readOrSkip } from "../../store/read.ts";
import { fetchPushTarget } from "../../store/remote.ts";
import { listRows, walkRows } from "../../store/rows.ts";
import { textsAt, verbatimPart } from "../../store/search.ts";
import { holdsEncrypted, onlyLayer, type Snapshot } from "../../store/snapshot.ts";
import { layerToExtend, openStore, reloadStore, type Store } from "../../store/store.ts";
import { fetchAll } from "../sync/fetch-all.ts";
import { hasMode } from "../sync/gate/encryption.ts";
import { type ForgetReport, forgetQuestion, goneNotice, notesNotice } from "./report.ts";
import { checkTarget, type ForgetTarget, selectIds } from "./select.ts";
import { removeSideFiles } from "./side-files.ts";

export interface ForgetOptions extends ForgetTarget {
  /** Remove them from the remote too. */
  push?: boolean | undefined;
  remote?: string | undefined;
  /** Asked before anything is removed. Without it, the removal goes ahead. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
  /** Told before a long fetch. Without it, that is a notice. */
  notify?: ((line: string) => void) | undefined;
}

interface ForgetResult extends ForgetReport {
  notices: string[];
}

/** How many handoffs of a sweep by age are read, to be named in the question. */
const SAMPLE = 10;

/** A shorter statement, such as "go ahead", is in many handoffs that have nothing to do with each other. */
const TELLING = { least: 12, most: 120 };
const MAX_PASSAGES = 2_000;

export async function forgetHandoffs(project: Project, options: ForgetOptions): Promise<ForgetResult> {
  checkTarget(options);
  const repository = requireRepository(project);
  const store = await openStore(repository, project.settings, { mayFetch: true });
  const remotes = await readRemotes(repository);
  const remote = options.push ? requireRemote(remotes, options.remote ?? project.settings.remote) : null;
  await renameFormerRefs(store);
  await (remote ? catchUp(store, remote) : reloadStore(store, { whole: true }));
  const fetchNotices = await fetchAll(store, { unattended: false, notify: options.notify });
  if (remote && store.partial.has(remote.name)) throw unanswered(remote, fetchNotices.join("\n"));
  const locked = options.ids?.length || options.olderThan !== undefined ? [] : lockedNotices(store);
  const unsearched = [...fetchNotices, ...locked];

  // What a tombstone only hides, here or on the remote, is still to be removed.
  const everything = { ...store, withForgotten: true };
  const ids = new Set(await selectIds(everything, options, project.context.now()));
  const report = { forgotten: [...ids], remote: remote?.name ?? null };
  if (!options.ids?.length) requireWhole(store);
  if (ids.size === 0) return { ...report, still_on: [], same_text: [], notices: unsearched };

  // Age says nothing against a session or its words: one that is still going on is still exported.
  const byAge = options.olderThan !== undefined;
  const lookups = [...ids]
    .slice(0, byAge ? SAMPLE : undefined)
    .map((idPrefix) => findEntries(everything, { idPrefix }));
  const entries = (await Promise.all(lookups)).flat();
  // Only its entry names the session that hooks must leave alone.
  if (entries.length < lookups.length) requireWhole(store);
  if (options.confirm && !(await options.confirm(forgetQuestion(ids.size, entries, report.remote)))) {
    throw new HandoffError("cancelled", "Nothing was forgotten.", {
      hint: "`git handoff list --all` shows the handoffs.",
    });
  }
  // A search by text has taken every handoff that holds it.
  const same_text = byAge || options.grep !== undefined ? [] : await holdersOfSameText(everything, entries, ids);

  const parents = entries.flatMap(({ local, parent }) => (local && parent ? [parent] : []));
  const purge = { ids, parents, sessions: byAge ? [] : sessionsOf(entries) };
  // Before the bundles go, since they tell which runs are theirs.
  if (byAge) await recordExpiredSessions(everything, ids);
  else await removeSideFiles(everything, entries, options.grep);
  await purgeLocal(store, purge);
  const isGone = (name: string) => !remotes.all.some((known) => known.name === name);
  const gone = (await remotesHolding(store, ids)).filter(isGone);
  for (const name of gone) await purgeLeftover(store, name, purge);
  const notices = [...withNotFetched(unsearched, store), ...gone.map(goneNotice)];
  // The hash of a session's id tells more than a store of encrypted handoffs may.
  const wordless = hasMode(project.settings, "encrypted") || (await holdsEncrypted(store));
  try {
    const notesRefusal =
      remote && (await purgeRemote(store, remote, wordless ? { ...purge, sessions: [], wordless } : purge));
    if (notesRefusal) notices.push(notesNotice(remote.name, notesRefusal, report.forgotten));
  } finally {
    // What a remote has lost leaves the decrypted copy of it too.
    await reloadStore(store, { whole: true });
    await releaseHistories(store);
  }
  const still_on = await remotesHolding(store, ids);
  await pruneCopies(repository, [...store.partial.values()]);
  return { ...report, still_on, same_text, notices: withNotFetched(notices, store) };
}

async function catchUp(store: Store, remote: Remote): Promise<void> {
  await fetchPushTarget(store, remote).catch((cause: unknown) => {
    if (!(cause instanceof HandoffError) || cause.code !== "remote-unreachable") throw cause;
    throw unanswered(remote, cause.message);
  });
  layerToExtend(store, remote.name);
}

function requireWhole(store: Store): void {
  const [missed] = notFetchedIn(store);
  if (!missed) return;
  throw new HandoffError(missed.code, missed.message, {
    hint: "Nothing was forgotten. Run this again when you are online, or give the ids of handoffs that `show` can read.",
  });
}

function unanswered({ name }: Remote, message: string): HandoffError {
  const hint = `Nothing was forgotten. Run this again when ${name} answers, or without --push for this clone alone.`;
  return new HandoffError("remote-unreachable", message, { hint });
}

function lockedNotices({ locked }: Store): string[] {
  return locked ? [`${locked.error.message} Those were not searched.`] : [];
}

function sessionsOf(entries: readonly Entry[]): SessionName[] {
  return entries.flatMap(({ provider, session_id: id }) =>
    provider !== null && id !== null ? [{ provider, id }] : [],
  );
}

async function remotesHolding(store: Store, ids: ReadonlySet<string>): Promise<string[]> {
  const holding = store.layers.map(async (layer) => {
    if (layer.remote === null) return [];
    for (const idPrefix of ids) {
      if ((await listRows(onlyLayer(store, layer), indexRange({ idPrefix }))).length > 0) return [layer.remote];
    }
    // No index lists an encrypted handoff, and a partial copy may lack the index.
    for (const folder of [ENCRYPTED_BUNDLES, ...(store.partial.has(layer.remote) ? [BUNDLES] : [])]) {
      for await (const { id } of walkRows(onlyLayer(store, layer), { folder })) if (ids.has(id)) return [layer.remote];
    }
    return [];
  });
  return [...new Set((await Promise.all(holding)).flat())];
}

/**
 * The handoffs that stay, and share with one that goes its session, its patch, or something that a person or a
 * host said. Newest first.
 */
async function holdersOfSameText(
  snapshot: Snapshot,
  going: readonly Entry[],
  goingIds: ReadonlySet<string>,
): Promise<string[]> {
  const passages = new Set<string>();
  for (const entry of going) {
    const handoff = passages.size < MAX_PASSAGES ? await readOrSkip(snapshot, entry) : null;
    for (const passage of handoff ? passagesOf(handoff.bundle) : []) passages.add(passage);
  }
  if (passages.size === 0) return [];
  const literals = [...passages].map(escapeRegExp);
  const anyPassage = new RegExp(literals.join("|"));
  const holders: string[] = [];
  for await (const { id, name } of walkRows(snapshot, { folder: BUNDLES })) {
    if (goingIds.has(id)) continue;
    if ((await textsAt(snapshot, bundlePath(name))).some((yaml) => anyPassage.test(yaml))) holders.push(id);
  }
  return holders;
}

function passagesOf(bundle: Bundle): string[] {
  const said = [bundle.objective, ...bundle.instructions, ...HOST_SECTIONS.flatMap((section) => bundle[section])]
    .flatMap((statement) => (statement && statement.by !== "agent" ? [verbatimPart(statement.text)] : []))
    .filter((passage) => passage.length >= TELLING.least)
    .map((passage) => passage.slice(0, TELLING.most));
  // These two stand for the agent's words and commands, and for the files.
  const { changes } = bundle.workspace;
  const origins = [bundle.source?.session_id ?? "", changes?.bytes ? changes.patch_sha256 : ""].map(verbatimPart);
  return [...said, ...origins.filter((origin) => origin.length >= TELLING.least)];
}
