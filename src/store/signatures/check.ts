import { readFileSync, statSync } from "node:fs";
import { HandoffError } from "../../base/errors.ts";
import { KIB } from "../../base/limits.ts";
import { shortId } from "../../base/text.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import { type Signature, UNSIGNED } from "../../core/bundle/signature.ts";
import type { GitContext } from "../../git/run.ts";
import { nameOf, signaturePath } from "../layout.ts";
import { unlessNotFetched } from "../partial/not-fetched.ts";
import { blobsAt } from "../read.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Verdict } from "./verify.ts";

// Nothing is loaded or started for a handoff that has no signature.

/** A certificate with the largest RSA keys needs half of this. */
const SIGNATURE_BYTES = 32 * KIB;
const AT_ONCE = 8;
/** Where remotes hold different signatures of one handoff, the first of these counts. */
const RANKS: readonly Signature["state"][] = ["good", "bad", "unknown-key"];

/** A handoff, and where it came from. */
export interface Source {
  handoff: Handoff;
  store: Snapshot | null;
  file?: string | null | undefined;
}

export interface Checked extends Verdict {
  /** The signature that was judged. */
  bytes: Buffer | null;
}

const NONE: Checked = { signature: UNSIGNED, key: null, bytes: null };

/** Those that any layer holds. One that is too large to be real is given as empty. */
export async function storedSignatures(snapshot: Snapshot, name: string): Promise<Buffer[]> {
  const blobs = await unlessNotFetched(blobsAt(snapshot, signaturePath(name)), []);
  const objects = await Promise.all(blobs.map((blob) => snapshot.objects.read(blob, SIGNATURE_BYTES)));
  return objects.map((object) => object?.bytes ?? Buffer.alloc(0));
}

async function signaturesOf({ handoff, store, file }: Source): Promise<Buffer[]> {
  if (!file) return store ? storedSignatures(store, nameOf(handoff.bundle)) : [];
  const stats = statSync(`${file}.sig`, { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  return [stats.size > SIGNATURE_BYTES ? Buffer.alloc(0) : readFileSync(`${file}.sig`)];
}

/** The text that is judged is the one that was read, and it names the carried work by its digests. */
export async function checkSignatures(place: GitContext, sources: readonly Source[]): Promise<Checked[]> {
  const found = await Promise.all(sources.map(signaturesOf));
  if (found.every((copies) => copies.length === 0)) return sources.map(() => NONE);
  return (await import("./verify.ts")).withVerifier(place, async (verify) => {
    const best = async ({ handoff }: Source, copies: Buffer[] = []): Promise<Checked> => {
      const all = await Promise.all(copies.map(async (bytes) => ({ ...(await verify(handoff.text, bytes)), bytes })));
      return all.sort((a, b) => RANKS.indexOf(a.signature.state) - RANKS.indexOf(b.signature.state))[0] ?? NONE;
    };
    const checked: Checked[] = [];
    for (let start = 0; start < sources.length; start += AT_ONCE) {
      const batch = sources.slice(start, start + AT_ONCE).map((source, index) => best(source, found[start + index]));
      checked.push(...(await Promise.all(batch)));
    }
    return checked;
  });
}

export function refuseBadSignature(id: string, { state, reason }: Signature): void {
  if (state !== "bad") return;
  const short = shortId(id);
  throw new HandoffError("invalid-bundle", `Handoff ${short} has a bad signature. ${reason}`, {
    hint: `Do not rely on it. Ask its author to sign it again with \`git handoff push ${short}\`, or to export a new one.`,
  });
}
