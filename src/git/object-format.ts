import { createHash } from "node:crypto";

export interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly size: number;
  /** Null if the object is larger than the reader was asked to take. */
  readonly bytes: Buffer | null;
}

/** All that reading a store needs, be the objects on disk or in memory. */
export interface ObjectReader {
  /** Resolves to null for an object that is not there. */
  read(id: string, maxBytes: number): Promise<GitObject | null>;
}

export interface TreeItem {
  readonly id: string;
  readonly isTree: boolean;
}

export type Tree = ReadonlyMap<string, TreeItem>;

/** Each item is `MODE NAME\0` and a binary id, which is as long as the tree's own. */
export function parseTree(id: string, bytes: Buffer): Tree {
  const items = new Map<string, TreeItem>();
  const idBytes = id.length / 2;
  // Decoded whole, since a folder of a large store has hundreds of items.
  const [text, hex] = [bytes.toString("latin1"), bytes.toString("hex")];
  for (let start = 0; start < text.length; ) {
    const space = text.indexOf(" ", start);
    const nul = text.indexOf("\0", start);
    if (space < 0 || nul < space) break;
    const isTree = Number.parseInt(text.slice(start, space), 8) === 0o40000;
    start = nul + 1 + idBytes;
    items.set(bytes.toString("utf8", space + 1, nul), { id: hex.slice(2 * (nul + 1), 2 * start), isTree });
  }
  return items;
}

export function treeNamedIn(commit: GitObject | null): string | null {
  if (commit?.type !== "commit") return null;
  return /^tree ([0-9a-f]{40,64})\n/.exec(commit.bytes?.toString("latin1", 0, 70) ?? "")?.[1] ?? null;
}

export function blobIdOf(bytes: Buffer, algorithm: "sha1" | "sha256"): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
