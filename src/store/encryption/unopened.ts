import type { Environment } from "../../base/context.ts";
import { processContext } from "../../base/context.ts";
import { type ErrorCode, HandoffError } from "../../base/errors.ts";
import { DOCUMENT } from "../../base/limits.ts";
import { plural } from "../../base/text.ts";
import { type Identity, readIdentity } from "../../config/identity.ts";
import { isForgotten, isOwnHandoff } from "../find.ts";
import { bundlePath, encryptedCommitRange } from "../layout.ts";
import { listRows, type Row, walkRows } from "../rows.ts";
import { findCopies, type Layer, onlyLayer, type Snapshot } from "../snapshot.ts";
import { loadDecrypter } from "./decrypt.ts";
import { DAMAGED, LOCKED } from "./marks.ts";

/** Every command counts them, and someone who joined late may have very many. */
const MOST_COUNTED = 100;

/** A reader goes on without a key that cannot be used, and says why. */
export function identityOrFault(env: Environment): Identity | HandoffError | null {
  try {
    return readIdentity(processContext({ env }));
  } catch (error) {
    if (error instanceof HandoffError) return error;
    throw error;
  }
}

/** Notes in the snapshot the handoffs of a decrypted layer that are damaged, or that are not for this user's key. */
export async function noteUnopened(
  snapshot: Snapshot,
  layer: Layer,
  identity: Identity | HandoffError | null,
): Promise<void> {
  for (const { id, blobs } of await marked(snapshot, layer, DAMAGED)) {
    const mark = (await snapshot.objects.read(blobs[0] ?? "", DOCUMENT.bytes))?.bytes;
    const { code, message, hint }: { code: ErrorCode; message: string; hint: string } = JSON.parse(String(mark));
    // Not under the id alone, which would hide a good copy in another layer.
    snapshot.skipped.set(`${id} on ${layer.remote}`, new HandoffError(code, message, { hint }));
  }
  const locked: Row[] = [];
  const rows = await marked(snapshot, layer, LOCKED);
  for (const row of rows) if (!(await isOwnHandoff(snapshot, row.name))) locked.push(row);
  const [newest] = locked;
  if (!newest || newest.name < (snapshot.locked?.newest ?? "")) return;
  const count = `${rows.length === MOST_COUNTED ? "at least " : ""}${plural(locked.length, "encrypted handoff")}`;
  snapshot.locked = { newest: newest.name, error: await noKey(`${layer.remote} has ${count}`, identity) };
}

/** The ids of the encrypted handoffs on these commits that cannot be read here. No index has an entry for them. */
export async function unopenedOn(snapshot: Snapshot, commits: readonly string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const commit of commits) {
    for (const { id, name } of await listRows(snapshot, encryptedCommitRange(commit))) {
      if ((await findCopies(snapshot, bundlePath(name))).length === 0 && !(await isForgotten(snapshot, id)))
        ids.add(id);
    }
  }
  return [...ids];
}

async function marked(snapshot: Snapshot, layer: Layer, folder: string): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of walkRows(onlyLayer(snapshot, layer), { folder })) {
    if (!(await isForgotten(snapshot, row.id)) && rows.push(row) === MOST_COUNTED) break;
  }
  return rows;
}

async function noKey(fact: string, identity: Identity | HandoffError | null): Promise<HandoffError> {
  const fault = await loadDecrypter(identity);
  if (fault instanceof HandoffError)
    return new HandoffError("no-key", `${fact}. ${fault.message}`, { hint: fault.hint });
  return new HandoffError(
    "no-key",
    identity ? `${fact} that your key does not open.` : `${fact}, and you have no key.`,
    {
      hint:
        "The line that `git handoff key` prints has to be in publish.recipients. " +
        "Someone who can read the handoff, and whose branch has that list, then encrypts it for you with `git handoff push ID`.",
    },
  );
}

export function notYetDecrypted(count: number, remote: string | null, hint: string): HandoffError {
  const message = `Not decrypted yet: ${plural(count, "handoff")} of ${remote}.`;
  return new HandoffError("no-handoff", message, { hint });
}
