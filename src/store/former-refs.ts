import { deleteRefs, listRefs, moveRefs } from "../git/refs.ts";
import { readRemotes } from "../git/remotes.ts";
import {
  DECRYPTED_ROOT,
  decryptedRef,
  formerName,
  NOTES_REF,
  TRACKING_ROOT,
  trackingNotesRef,
  trackingRef,
} from "./layout.ts";
import type { Store } from "./store.ts";

/** Moves what earlier releases fetched for a remote such as `origin/x` out of the way of the remote `origin`. */
export async function renameFormerRefs({ repository, ref, layers }: Store): Promise<void> {
  const known = [...(await readRemotes(repository)).all.map(({ name }) => name), ...layers.map(({ remote }) => remote)];
  const renamed = [...new Set(known)]
    .flatMap((name) =>
      name?.includes("/") ? [trackingRef(name, ref), decryptedRef(name, ref), trackingNotesRef(name)] : [],
    )
    .filter((name) => formerName(name) !== name);
  if (renamed.length === 0) return;
  const refs = await listRefs(repository, [TRACKING_ROOT, DECRYPTED_ROOT, `${NOTES_REF}-*/**`]);
  const moves = renamed.flatMap((name) => {
    const to = refs.get(formerName(name));
    return to ? [{ ref: name, to }] : [];
  });
  if (moves.length === 0) return;
  await moveRefs(repository, moves);
  await deleteRefs(
    repository,
    moves.map((move) => formerName(move.ref)),
  );
}
