import { HandoffError } from "../../base/errors.ts";
import { plural, shortId } from "../../base/text.ts";
import { canPushFrom } from "../../git/partial.ts";
import { addressesWithout, pushUrlOf, type Remote, readRemotes, requireRemote } from "../../git/remotes.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import { recipientsOfCopy } from "../../store/encryption/marks.ts";
import { damaged, type Entry, type EntryRecord } from "../../store/entry.ts";
import { nameOf } from "../../store/layout.ts";
import { findTips } from "../../store/newest.ts";
import { formIn, isNeeded, publish } from "../../store/publish.ts";
import { readCarried, readHandoff, readOrSkip } from "../../store/read.ts";
import { fetchPushTarget, fetchStore } from "../../store/remote.ts";
import { onlyLayer, onRemote, type Snapshot, skippedNotices } from "../../store/snapshot.ts";
import { layerToExtend, openStore, ownHandoffs, type Store } from "../../store/store.ts";
import { hasPushedTo, recordFetch, recordPush } from "../../store/sync-state.ts";
import { writeHandoff } from "../../store/write.ts";
import { type Destination, destinationOf, requireAllowed } from "./gate/destination.ts";
import { type Encryption, encryptionIn } from "./gate/encryption.ts";
import { type Candidate, type Permitted, passGate } from "./gate/gate.ts";
import { HELD_HINT, heldAmong } from "./held.ts";
import { missingWork } from "./missing-work.ts";
import { outgoing } from "./outgoing.ts";
import { listReadable } from "./preview.ts";
import { agreeOnKeys, type Consent } from "./recipients.ts";
import type { PushedHandoff, PushReport } from "./report.ts";
import { selectByIds, selectNewest, selectRelinked } from "./select.ts";
import { signAll } from "./signing.ts";

interface PushOptions extends Consent {
  /** Id prefixes. Without any: for each task on this branch, the newest handoff made in this clone. */
  ids?: readonly string[] | undefined;
  remote?: string | undefined;
  /** True for a hook, which sends only what `ids` names, and never encrypts a published handoff again. */
  unattended?: boolean | undefined;
  /** True for `export --push`: the user has neither read nor named the handoff. */
  justMade?: boolean | undefined;
  /** True if there is a terminal, on which a signing key may ask for its passphrase. */
  canPrompt?: boolean | undefined;
  /** Asked before the first push to a remote, and about new recipients. Without it, only those stop the push. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
  /** Told, before the first push to a remote, what becomes readable there. Without it, that is a notice. */
  notify?: ((line: string) => void) | undefined;
}

interface PushResult extends PushReport {
  notices: string[];
}

export async function pushHandoffs(project: Project, options: PushOptions = {}): Promise<PushResult> {
  const repository = requireRepository(project);
  const [store, remotes] = await Promise.all([
    openStore(repository, project.settings, { mayFetch: true }),
    readRemotes(repository),
  ]);
  const remote = requireRemote(remotes, options.remote ?? project.settings.remote);
  const destination = await destinationOf(repository, remote);
  // A place that is ruled out is not even contacted.
  await requireAllowed(project.settings.policies, destination);
  const encryption = encryptionIn(project.settings);
  const [pushUrl] = await Promise.all([pushUrlOf(repository, remote), fetchStore(store, remote)]);
  const copy = store.partial.get(remote.name);
  // A further address may lack the history, and a store with encrypted handoffs is never read in part.
  if (copy && (pushUrl || destination.urls.length > 1 || encryption || !(await canPushFrom(copy.area)))) {
    options.notify?.(`Fetching all the handoffs of ${remote.name}, which this push needs. It is done once.`);
    await fetchStore(store, remote, { whole: true });
  }
  await recordFetch(repository, remote, project.context.now());
  if (pushUrl) await fetchPushTarget(store, remote);
  // This refuses a ref that is no store, before anybody is asked anything.
  const there = onlyLayer(store, layerToExtend(store, remote.name));

  const { ids = [], dryRun = false } = options;
  const isNamed = ids.length > 0 || options.unattended;
  const { entries, notices } = await (isNamed ? selectByIds(store, ids) : selectNewest(store, remote.name));
  const relinked = (await selectRelinked(store, remote.name)).filter(({ id }) => !entries.some((one) => one.id === id));
  const mayRenew = ids.length > 0 && !options.unattended;
  const present: Entry[] = [];
  for (const entry of entries.filter(({ remotes }) => remotes.includes(remote.name))) {
    const isExposed = encryption && (await formIn(there, entry)) === "plain";
    if (isExposed) notices.push(exposedNotice(entry, remote));
    else if (encryption && !mayRenew && !options.unattended)
      notices.push(...(await lacksKeys(onRemote(store, remote.name), entry, encryption)));
    // An encrypted one that is named may have to be encrypted again, for a key that was added.
    if (isExposed || !encryption || !mayRenew) present.push(entry);
  }
  const unsent = entries.filter((entry) => !present.includes(entry));
  const held = await heldAmong(store, remote.name, mayRenew && !options.justMade ? [] : unsent);
  if (held.size > 0 && held.size === entries.length) {
    throw new HandoffError("policy-refused", `${[...held.values()].join("\n")} Nothing was sent.`, {
      hint: HELD_HINT,
    });
  }
  notices.push(...[...held.values()].map((reason) => `${reason} It stays here. ${HELD_HINT}`));
  const absent = unsent.filter((entry) => !held.has(entry));
  const candidates = await readCandidates(store, absent, ids.length > 0 ? readHandoff : readOrSkip);
  notices.push(...skippedNotices({ ...store, locked: undefined }));
  const asking = { ...options, notify: options.notify ?? ((line: string) => notices.push(line)) };
  const publication = await passGate(project, store, { destination, candidates }, async (permitted) => {
    // With nothing to send, a user who is there to agree to the list can still do so, for the hooks.
    const wanted = permitted.length > 0 || options.yes || options.confirm ? [{ encryption }, ...permitted] : [];
    const own = await agreeOnKeys(
      project,
      remote,
      wanted.map((one) => one.encryption),
      asking,
    );
    const handoffs = await Promise.all(permitted.map((one) => outgoing({ store, remote, own, mayRenew }, one)));
    const signing = { project, store, remote: remote.name, there, mayRenew, canPrompt: options.canPrompt, notices };
    const signed = await signAll(signing, handoffs, present);
    return { remote, ...signed, present: [...present, ...relinked], wordless: encryption !== null };
  });
  // What was sealed again for an earlier push is there under its new id.
  const needed = await Promise.all(publication.handoffs.map((handoff) => isNeeded(there, handoff)));
  const repeated = publication.handoffs.filter((_, index) => !needed[index]);
  let sent = publication.handoffs.filter((_, index) => needed[index]);

  if (sent.length > 0) notices.push(...(await checkCopies(project, store, remote, destination)));
  const isFirst = sent.some(({ encryption }) => !encryption) && !(await hasPushedTo(repository, remote));
  if (isFirst) await announce(remote, asking);
  if (!dryRun) {
    const { forgotten, notesRefusal } = await publish(store, publication);
    if (isFirst) await recordPush(repository, remote);
    sent = sent.filter(({ record }) => !forgotten.includes(record.id));
    for (const { permitted } of sent) await keepResealed(store, permitted);
    notices.push(...forgotten.map((id) => `Handoff ${shortId(id)} was forgotten meanwhile, so it stays here.`));
    if (relinked.length > 0) notices.push(relinkedNotice(relinked.length, remote));
    if (notesRefusal) notices.push(`${remote.name} took the handoffs but not their notes: ${notesRefusal}`);
  }
  for (const { record, permitted } of sent) {
    const { resealed, handoff } = permitted;
    if (resealed)
      notices.push(`${resealed.notice} It stays here, and ${shortId(record.id)} goes in its place, without that.`);
    notices.push(...(await missingWork(store, remote.name, handoff.bundle)));
  }
  return {
    remote: remote.name,
    url: remote.url,
    ref: store.ref,
    dry_run: dryRun,
    pushed: sent.map(({ record, carried, signature, encryption }) => ({
      ...summaryOf(record),
      carries_work: carried.patch !== undefined,
      ...(signature && { signed: true }),
      ...(encryption && { encrypted_for: [...encryption.recipients] }),
    })),
    already_published: [...publication.present, ...repeated.map(({ record }) => record)].map((record) => ({
      ...summaryOf(record),
      ...(publication.signatures.some((late) => late.record.id === record.id) && { signed: true }),
    })),
    ...(dryRun && (await listReadable(store, publication, sent))),
    notices,
  };
}

/** A damaged handoff fails the push that names it, but does not hold back the branch's others. */
async function readCandidates(store: Store, entries: readonly Entry[], read: typeof readOrSkip): Promise<Candidate[]> {
  const candidates = entries.map(async (entry): Promise<Candidate[]> => {
    const handoff = await read(store, entry);
    const changes = handoff?.bundle.workspace.changes ?? null;
    const carried = await readCarried(store, entry, changes);
    if (changes && !carried.patch) throw damaged(entry.id, "says that it carries work, but its patch is missing");
    return handoff ? [{ entry, handoff, carried }] : [];
  });
  return (await Promise.all(candidates)).flat();
}

/** git sends one history to all of a remote's addresses, so one that lags behind gets handoffs that nobody chose. */
async function checkCopies(
  { settings }: Project,
  store: Store,
  remote: Remote,
  { urls }: Destination,
): Promise<string[]> {
  const tip = layerToExtend(store, remote.name)?.tip;
  const [lagging] = tip && urls.length > 1 ? await addressesWithout(store.repository, urls, store.ref, tip) : [];
  if (!lagging) return [];
  const fact = `${remote.name} has several addresses, and a push gives ${lagging} all the earlier handoffs of another.`;
  const [policy] = settings.policies;
  if (!policy) return [fact];
  throw new HandoffError("policy-refused", `${fact} They may break the limits in ${policy.file}. Nothing was sent.`, {
    hint: "Give handoffs a remote with one address: `git remote add NAME URL`, then `git config handoff.remote NAME`.",
  });
}

/** The task's next handoff has to continue the one that others have got, or the task would fork. */
async function keepResealed(store: Store, { entry, resealed, carried }: Permitted): Promise<void> {
  if (!resealed || !(await findTips(ownHandoffs(store), entry.task)).some(({ id }) => id === entry.id)) return;
  await writeHandoff(store, resealed.handoff, carried);
}

async function announce({ name, url }: Remote, { notify, confirm, dryRun }: PushOptions): Promise<void> {
  notify?.(
    `This is the first push of handoffs from this clone to ${name} (${url}). They quote your prompts, ` +
      "which become readable by everyone who can read that repository.",
  );
  if (dryRun || !confirm || (await confirm(`Publish to ${name}?`))) return;
  throw new HandoffError("cancelled", "Nothing was published.", {
    hint: "`git handoff push --dry-run` shows what would become readable; `git handoff export --omit` leaves sections out.",
  });
}

function relinkedNotice(count: number, { name }: Remote): string {
  return `Attached ${plural(count, "handoff")} on ${name} to the commits that an amend or a rebase made here.`;
}

function exposedNotice({ id }: Entry, { name }: Remote): string {
  return `Handoff ${shortId(id)} is on ${name} in plain text, and stays so. \`git handoff forget ${shortId(id)} --push\` removes it.`;
}

async function lacksKeys(there: Snapshot, entry: Entry, { recipients }: Encryption): Promise<string[]> {
  const readers = await recipientsOfCopy(there, nameOf(entry));
  const count = [...recipients.keys()].filter((key) => !readers.includes(key)).length;
  const id = shortId(entry.id);
  return count > 0
    ? [
        `Handoff ${id} does not open with ${plural(count, "key")} in publish.recipients. \`git handoff push ${id}\` encrypts it again.`,
      ]
    : [];
}

function summaryOf({ id, task, branch, title }: EntryRecord): PushedHandoff {
  return { id, task, branch, title };
}
