import type { Changes } from "../core/bundle/schema.ts";
import { bundlePath, commitsPath, patchPath, signaturePath } from "./layout.ts";

// The one list of a handoff's files. Whatever writes, publishes, reads or searches them all goes by it.

const CARRIED = {
  patch: { pathOf: patchPath, digestIn: (changes: Changes) => changes.patch_sha256 },
  commits: { pathOf: commitsPath, digestIn: (changes: Changes) => changes.commits?.digest },
};

/** A file that travels beside the bundle. Beside a bundle file, it is `FILE.<kind>`. */
export type CarriedKind = keyof typeof CARRIED;
export type CarriedFiles = { [Kind in CarriedKind]?: Buffer | undefined };

export const CARRIED_KINDS = Object.keys(CARRIED) as CarriedKind[];

export function carriedPath(kind: CarriedKind, name: string): string {
  return CARRIED[kind].pathOf(name);
}

/** Every path at which a store may hold content of this handoff, the bundle first. Its entries and signature are apart. */
export function handoffPaths(name: string): string[] {
  return [bundlePath(name), ...CARRIED_KINDS.map((kind) => carriedPath(kind, name))];
}

export function handoffFiles(
  name: string,
  text: string | Buffer,
  carried: CarriedFiles,
  signature?: Buffer,
): { path: string; content: string | Buffer }[] {
  const beside = CARRIED_KINDS.flatMap((kind) => {
    const content = carried[kind];
    return content ? [{ path: carriedPath(kind, name), content }] : [];
  });
  const signed = signature ? [{ path: signaturePath(name), content: signature }] : [];
  return [{ path: bundlePath(name), content: text }, ...beside, ...signed];
}

/** The SHA-256 by which a bundle names one of its files, if it has that file. */
export function expectedDigest(kind: CarriedKind, changes: Changes | null): string | undefined {
  return changes ? CARRIED[kind].digestIn(changes) : undefined;
}

/** Without the files that sealing took out of the bundle. */
export function describedBy(changes: Changes | null, carried: CarriedFiles): CarriedFiles {
  const described = CARRIED_KINDS.filter((kind) => carried[kind] && expectedDigest(kind, changes));
  return Object.fromEntries(described.map((kind) => [kind, carried[kind]]));
}
