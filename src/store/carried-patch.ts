import { promises as fs } from "node:fs";
import { HandoffError, reasonOf } from "../base/errors.ts";
import { CARRIED_BYTES, MIB } from "../base/limits.ts";
import type { Handoff } from "../core/bundle/handoff.ts";
import { findEntries } from "./find.ts";
import { type CarriedKind, expectedDigest } from "./handoff-files.ts";
import { readCarriedFile } from "./read.ts";
import type { Store } from "./store.ts";

interface Source {
  handoff: Handoff;
  store: Store | null;
  file: string | null;
}

/** The patch that a handoff carries, from beside its file or from the store. Null if there is none. */
export function readCarriedPatch(source: Source): Promise<Buffer | null> {
  return readBeside(source, "patch");
}

export function readCarriedCommits(source: Source): Promise<Buffer | null> {
  return readBeside(source, "commits");
}

async function readBeside({ handoff, store, file }: Source, kind: CarriedKind): Promise<Buffer | null> {
  const { id, workspace } = handoff.bundle;
  const digest = expectedDigest(kind, workspace.changes);
  if (!digest) return null;
  if (file) return readWithinLimit(`${file}.${kind}`);
  const [entry] = store ? await findEntries(store, { idPrefix: id }) : [];
  return store && entry ? readCarriedFile(store, entry, kind, digest) : null;
}

async function readWithinLimit(path: string): Promise<Buffer | null> {
  const stats = await fs.stat(path).catch(() => null);
  if (!stats?.isFile()) return null;
  if (stats.size > CARRIED_BYTES.total) {
    throw new HandoffError(
      "too-large",
      `${path} is larger than the ${CARRIED_BYTES.total / MIB} MiB that a patch may be.`,
      {
        hint: "Check that it is the file that `git handoff export --with-changes --output` made.",
      },
    );
  }
  return fs.readFile(path).catch((cause: unknown) => {
    const message = `Cannot read ${path} (${reasonOf(cause)}).`;
    throw new HandoffError("read-failed", message, { hint: "Check the file's permissions.", cause });
  });
}
