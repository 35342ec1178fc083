import { digestOf } from "../../base/digest.ts";
import { HandoffError } from "../../base/errors.ts";
import { VERSION } from "../../base/version.ts";
import type { Identity } from "../../config/identity.ts";
import { writeCommits } from "../../git/fast-import.ts";
import { moveRefs } from "../../git/refs.ts";
import { decryptedRef, idOfName } from "../layout.ts";
import { withOwnBlobs } from "../partial/own-blobs.ts";
import { listRows } from "../rows.ts";
import { findCopies, type Layer, onlyLayer, treeOf } from "../snapshot.ts";
import type { Store } from "../store.ts";
import { survey } from "../survey.ts";
import { changesSince, goneSince } from "./changes.ts";
import { type Batch, decryptBatch, loadDecrypter } from "./decrypt.ts";
import { DAMAGED, LOCKED } from "./marks.ts";
import { identityOrFault, noteUnopened, notYetDecrypted } from "./unopened.ts";

/** Names the key and the release with which the unopened handoffs were tried. */
const ATTEMPT = "state/attempt";

/**
 * Brings the ref that holds a remote's encrypted handoffs in plain text up to date, and adds it to the store's layers.
 * It goes by the fetched store, however that arrived. `tip` is what the ref holds now.
 */
export async function addDecryptedLayer(
  store: Store,
  remote: string,
  { tip, deadline }: { tip: string | null; deadline: number },
): Promise<void> {
  const source = store.layers.find((layer) => layer.remote === remote && !layer.decrypted) ?? null;
  const identity = identityOrFault(store.repository.env);
  const attempt = attemptOf(identity);
  let layer = tip ? await layerAt(store, remote, tip) : null;
  let held = tip;
  const commit = async ({ files, removed }: Batch): Promise<void> => {
    if (files.length + removed.length === 0) return;
    const change = {
      subject: "Decrypt handoffs",
      tree: layer?.root,
      files: [...(await withOwnBlobs(store, files)), { path: ATTEMPT, content: attempt }],
      removed,
    };
    // Without a parent, so that no history keeps what was forgotten.
    const [to] = await writeCommits(store.repository, [{ parent: null, commits: [change] }]);
    // Whoever wins a race has done the same work, and the next reader makes up for any difference.
    if (await moveRefs(store.repository, [{ ref: decryptedRef(remote, store.ref), from: held, to }])) held = to;
    layer = await layerAt(store, remote, to);
  };

  const unfinished = (error: HandoffError): unknown => store.skipped.set(`decrypting ${remote}`, error);
  try {
    if (layer) await commit({ files: [], removed: await outdatedFiles(store, source, layer, attempt) });
    const backlog = source ? await changesSince(store, source, layer) : [];
    const decrypter = backlog.length > 0 ? await loadDecrypter(identity) : null;
    const decrypt = decrypter instanceof HandoffError ? null : decrypter;
    while (source && backlog.length > 0) {
      await commit(await decryptBatch({ snapshot: store, source, earlier: layer, decrypt, deadline }, backlog));
      if (performance.now() >= deadline) break;
    }
    if (backlog.length > 0) unfinished(notYetDecrypted(backlog.length, remote, "Run `git handoff fetch`."));
  } catch (error) {
    // A reader that cannot write, as in an agent's sandbox, goes on with what was decrypted before.
    if (!(error instanceof HandoffError) || deadline === Number.POSITIVE_INFINITY) throw error;
    const message = `The newest handoffs of ${remote} could not be decrypted: ${error.message}`;
    unfinished(new HandoffError(error.code, message, { hint: error.hint }));
  }
  if (!layer) return;
  store.layers = [...store.layers, layer];
  await noteUnopened(store, layer, identity);
}

async function layerAt(store: Store, remote: string, tip: string): Promise<Layer | null> {
  const root = await treeOf(store, tip);
  return root ? { remote, tip, root, decrypted: true } : null;
}

function attemptOf(identity: Identity | HandoffError | null): string {
  const keys = identity === null || identity instanceof HandoffError ? [] : identity.keys;
  return digestOf([VERSION, ...keys].join("\n"));
}

/** All files of the handoffs that the remote has lost, and of those that deserve another try. */
async function outdatedFiles(store: Store, source: Layer | null, layer: Layer, attempt: string): Promise<string[]> {
  const own = onlyLayer(store, layer);
  const [mark] = await findCopies(own, ATTEMPT);
  const isTried = mark && String((await store.objects.read(mark.blob, attempt.length))?.bytes) === attempt;
  const unopened = isTried ? [] : await Promise.all([LOCKED, DAMAGED].map((folder) => listRows(own, { folder })));
  const names = [...(await goneSince(store, source, layer)), ...unopened.flat().map(({ name }) => name)];
  return names.length > 0 ? (await survey(store, layer, new Set(names.map(idOfName)))).removed : [];
}
