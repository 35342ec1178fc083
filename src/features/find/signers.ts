import { titleOf } from "../../core/bundle/handoff.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import type { Project } from "../../project/project.ts";
import { signingPlace } from "../../project/signatures.ts";
import type { Entry } from "../../store/entry.ts";
import { nameOf } from "../../store/layout.ts";
import { unlessNotFetched } from "../../store/partial/not-fetched.ts";
import { readUnlessDamaged } from "../../store/read.ts";
import { checkSignatures, storedSignatures } from "../../store/signatures/check.ts";
import type { Snapshot } from "../../store/snapshot.ts";

const UNREADABLE: Signature = { state: "bad", signer: null, reason: "The text that it is for cannot be read." };

/**
 * The signed ones among these, by id. No other bundle is read. An index entry is not signed, so the title to show
 * beside a signer is the bundle's.
 */
export async function signedAmong(
  project: Project,
  store: Snapshot,
  entries: readonly Entry[],
): Promise<Map<string, { signature: Signature; title: string }>> {
  const signed = new Map<string, { signature: Signature; title: string }>();
  const reading = entries.map(async (entry) => {
    if ((await storedSignatures(store, nameOf(entry))).length === 0) return [];
    const handoff = await readUnlessDamaged(store, entry);
    if (!handoff) signed.set(entry.id, { signature: UNREADABLE, title: entry.title });
    return handoff ? [{ handoff, store }] : [];
  });
  const sources = (await Promise.all(reading.map((one) => unlessNotFetched(one, [])))).flat();
  for (const [index, { signature }] of (await checkSignatures(signingPlace(project), sources)).entries()) {
    const bundle = sources[index]?.handoff.bundle;
    if (bundle) signed.set(bundle.id, { signature, title: titleOf(bundle) });
  }
  return signed;
}
