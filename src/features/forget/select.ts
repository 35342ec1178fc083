import { HandoffError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { parseDuration, timeAgo } from "../../base/time.ts";
import { matchesKey } from "../../store/entry.ts";
import { findEntries, findTask, forgottenIds, isIdPrefix, onlyId, readRecord, unknownId } from "../../store/find.ts";
import { handoffPaths } from "../../store/handoff-files.ts";
import { BUNDLES, ENCRYPTED_BUNDLES, idOfName, indexPath, indexRange, type Key, nameOf } from "../../store/layout.ts";
import { allLinks } from "../../store/links.ts";
import { notFetchedIn } from "../../store/partial/not-fetched.ts";
import { blobsAt, PATCH_BYTES } from "../../store/read.ts";
import { listRows, type Row, walkRows } from "../../store/rows.ts";
import { holdsText, textsAt, verbatimPart } from "../../store/search.ts";
import { onRemote, type Snapshot } from "../../store/snapshot.ts";

/** Exactly one of these. */
export interface ForgetTarget {
  ids?: readonly string[] | undefined;
  task?: string | undefined;
  session?: string | undefined;
  grep?: string | undefined;
  /** Such as `90d`. */
  olderThan?: string | undefined;
}

export function checkTarget({ ids, task, session, grep, olderThan }: ForgetTarget): void {
  const given = [ids?.length ? ids : undefined, task, session, grep, olderThan].filter((value) => value !== undefined);
  if (given.length !== 1) {
    throw new HandoffError("usage", "Say in exactly one way what to forget.", {
      hint: "Give ids, or one of --task, --session, --grep and --older-than.",
    });
  }
  if (grep?.trim() === "") {
    throw new HandoffError("usage", "An empty text would match every handoff.", {
      hint: "Give --grep the text to find.",
    });
  }
  if (olderThan !== undefined) parseDuration(olderThan);
}

/** The ids to forget. It goes by the names of files where it can, so that a damaged handoff can be forgotten too. */
export async function selectIds(snapshot: Snapshot, target: ForgetTarget, now: Date): Promise<string[]> {
  const { ids = [], task, session, grep, olderThan } = target;
  if (task !== undefined) return ofTask(snapshot, task);
  if (session !== undefined) return ofSession(snapshot, session);
  if (grep !== undefined) {
    const ids = await bundlesWhere(snapshot, (row) => holds(snapshot, row, grep));
    return [...new Set([...ids, ...(await linkedWithTitle(snapshot, grep))])];
  }
  if (olderThan === undefined) return Promise.all(ids.map((prefix) => fullId(snapshot, prefix)));
  const cutoff = timeAgo(olderThan, now);
  const firstKept = nameOf({ created_at: cutoff.toISOString(), id: "" });
  return anyWhere(snapshot, ({ name }) => name < firstKept);
}

/** An id that is already forgotten is accepted, so that a run which was cut short can be repeated. */
async function fullId(snapshot: Snapshot, prefix: string): Promise<string> {
  if (!isIdPrefix(prefix)) throw unknownId(snapshot, prefix, "handoff");
  const idPrefix = prefix.toLowerCase();
  const known = [...(await idsUnder(snapshot, { idPrefix })), ...(await forgottenIds(snapshot, idPrefix))];
  const ids = known.length > 0 ? known : await anyWhere(snapshot, ({ id }) => id.startsWith(idPrefix));
  const id = onlyId(ids, prefix, "handoff");
  if (id) return id;
  throw unknownId(snapshot, prefix, "handoff");
}

async function ofTask(snapshot: Snapshot, prefix: string): Promise<string[]> {
  const task = await findTask(snapshot, prefix);
  if (task) return idsUnder(snapshot, { task });
  throw unknownId(snapshot, prefix, "task");
}

async function ofSession(snapshot: Snapshot, id: string): Promise<string[]> {
  const ids = await idsUnder(snapshot, { session: { id } });
  if (ids.length > 0) return ids;
  throw (
    notFetchedIn(snapshot)[0] ??
    new HandoffError("no-handoff", `No handoff comes from the session "${oneLine(id, 200)}".`, {
      hint: "Give the session's whole id, as `git handoff sessions --json` prints it.",
    })
  );
}

/** A stranger can file anything under any key, so every readable entry under the handoff's own id has to agree. */
async function idsUnder(snapshot: Snapshot, key: Key): Promise<string[]> {
  const agreeing = (await listRows(snapshot, indexRange(key))).map(async ({ id }) => {
    const entries = await findEntries({ ...snapshot, skipped: new Map() }, { idPrefix: id });
    return entries.every((entry) => matchesKey(entry, key)) ? [id] : [];
  });
  return [...new Set((await Promise.all(agreeing)).flat())];
}

/** An id and a time can be told without a key. */
async function anyWhere(snapshot: Snapshot, matches: (row: Row) => boolean): Promise<string[]> {
  const found = await Promise.all(
    [BUNDLES, ENCRYPTED_BUNDLES].map((folder) => bundlesWhere(snapshot, matches, folder)),
  );
  return [...new Set(found.flat())];
}

async function bundlesWhere(
  snapshot: Snapshot,
  matches: (row: Row) => boolean | Promise<boolean>,
  folder = BUNDLES,
): Promise<string[]> {
  const ids: string[] = [];
  for await (const row of walkRows(snapshot, { folder })) if (await matches(row)) ids.push(row.id);
  return ids;
}

/** A link that was made here repeats the title, and stays when its author forgets the handoff. */
async function linkedWithTitle(snapshot: Snapshot, text: string): Promise<string[]> {
  const own = onRemote(snapshot, null);
  const ids = (await allLinks(own)).map(async ({ name, commit }) => {
    const record = await readRecord(own, {
      id: idOfName(name),
      name,
      blobs: await blobsAt(own, indexPath({ commit }, name)),
    });
    return !(record instanceof HandoffError) && record.title.toLowerCase().includes(text.toLowerCase())
      ? record.id
      : [];
  });
  return (await Promise.all(ids)).flat();
}

/** The text is in a value of the bundle or in the work that it carries; or anywhere in a bundle that cannot be read. */
async function holds(snapshot: Snapshot, row: Row, text: string): Promise<boolean> {
  const anyHolds = (texts: string[], part: string) => texts.some((it) => it.toLowerCase().includes(part.toLowerCase()));
  const files = await Promise.all(handoffPaths(row.name).map((path) => textsAt(snapshot, path, PATCH_BYTES)));
  const [bundles = [], ...carried] = files;
  if (anyHolds(carried.flat(), text)) return true;
  if (!anyHolds(bundles, verbatimPart(text))) return false;
  const [entry] = await findEntries(snapshot, { idPrefix: row.id });
  if (entry && (await holdsText(snapshot, entry, text))) return true;
  const isReadable = entry && !snapshot.skipped.has(row.id);
  return !isReadable && anyHolds(bundles, text);
}
