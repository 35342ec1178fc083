import { HandoffError } from "../base/errors.ts";
import { MIB } from "../base/limits.ts";
import type { Handoff } from "../core/bundle/handoff.ts";
import { type ObjectReader, parseTree, type Tree, type TreeItem, treeNamedIn } from "../git/object-format.ts";
import { ENCRYPTED, LAYOUT_FILE, LAYOUT_VERSION } from "./layout.ts";
import { NotFetchedError, unlessNotFetched } from "./partial/not-fetched.ts";

/** One store at one commit: this clone's own, or a remote's. */
export interface Layer {
  /** Null for this clone's own. */
  readonly remote: string | null;
  readonly tip: string;
  readonly root: string;
  /** True for the plain text of what is encrypted on that remote. Nothing that is pushed may build on it. */
  readonly decrypted?: boolean;
}

/** Several stores read as one. It needs no repository and no git: only something that reads objects. */
export interface Snapshot {
  readonly objects: ObjectReader;
  /** The local one first. */
  layers: readonly Layer[];
  /** What cannot be read and is passed over, by the id of the handoff or the name of the ref. */
  readonly skipped: Map<string, HandoffError>;
  /** Set if there are encrypted handoffs that this user cannot read. `newest` is a name. */
  locked?: { newest: string; error: HandoffError } | undefined;
  readonly trees: Map<string, Promise<Tree>>;
  /** The bundles that were parsed last, by their blobs. */
  readonly parsed: Map<string, Handoff>;
  /** Set for a store that is read without a clone: the commands in its hints have to name it. */
  readonly url?: string;
  /** True to see the handoffs that a tombstone hides. */
  readonly withForgotten?: boolean;
  /** True to see only the handoffs that this clone made. A tombstone in any layer still hides one. */
  readonly localOnly?: boolean;
}

const COMMIT_BYTES = MIB;
const TREE_BYTES = 64 * MIB;
const NO_FILES: Tree = new Map();

export function emptySnapshot(objects: ObjectReader): Snapshot {
  return { objects, layers: [], skipped: new Map(), trees: new Map(), parsed: new Map() };
}

/** The store at a commit, or why that commit is none that this release can use. `label` names it for people. */
export async function readLayer(
  snapshot: Snapshot,
  { remote, tip, label }: { remote: string | null; tip: string; label: string },
): Promise<Layer | HandoffError> {
  const root = await treeOf(snapshot, tip);
  const marker = root && (await readTree(snapshot, root)).get(LAYOUT_FILE);
  const text = marker ? (await snapshot.objects.read(marker.id, 1024))?.bytes?.toString() : undefined;
  const version = Number(/^git-handoff store (\d+)\n/.exec(text ?? "")?.[1]);
  if (root && version === LAYOUT_VERSION) return { remote, tip, root };
  if (version > LAYOUT_VERSION) {
    const message = `${label} has layout ${version}, and this release knows ${LAYOUT_VERSION}.`;
    return new HandoffError("newer-format", message, { hint: "Upgrade git-handoff." });
  }
  return new HandoffError(remote ? "remote-refused" : "unreadable-store", `${label} is not a handoff store.`, {
    hint: remote
      ? "It was left as it is. Name an unused ref with `git config handoff.ref refs/handoff/NAME`."
      : "It was left as it is. Keep its commit under another name, and delete the ref with `git update-ref -d`.",
  });
}

/** The tree of a commit; null for anything else. */
export async function treeOf({ objects }: Snapshot, commit: string): Promise<string | null> {
  return treeNamedIn(await objects.read(commit, COMMIT_BYTES));
}

/** A folder that does not exist is empty. */
export async function readFolder(snapshot: Snapshot, layer: Layer, path: string): Promise<Tree> {
  let tree = await readTree(snapshot, layer.root);
  for (const name of path.split("/")) {
    const item = tree.get(name);
    if (!item?.isTree) return NO_FILES;
    tree = await readTree(snapshot, item.id);
  }
  return tree;
}

/** The names in a folder, in all layers. */
export async function namesIn(snapshot: Snapshot, path: string): Promise<string[]> {
  return (await inAllLayers(snapshot, path)).flatMap((tree) => [...tree.keys()]);
}

/** Each version that the layers have of a folder. One that could not be fetched is empty, and is noted in `skipped`. */
export async function inAllLayers(snapshot: Snapshot, path: string): Promise<Tree[]> {
  const trees = snapshot.layers.map((layer) => unlessNotFetched(readFolder(snapshot, layer, path), NO_FILES));
  return [...new Set(await Promise.all(trees))];
}

export async function findItem(snapshot: Snapshot, layer: Layer, path: string): Promise<TreeItem | undefined> {
  const slash = path.lastIndexOf("/");
  return (await readFolder(snapshot, layer, path.slice(0, slash))).get(path.slice(slash + 1));
}

/** The layers that hold a file, each with its blob. One that could not be fetched matters only if no other has it. */
export async function findCopies(snapshot: Snapshot, path: string): Promise<{ layer: Layer; blob: string }[]> {
  const results = await Promise.allSettled(
    snapshot.layers.map(async (layer) => {
      const item = await findItem(snapshot, layer, path);
      return item && !item.isTree ? [{ layer, blob: item.id }] : [];
    }),
  );
  const copies = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  for (const result of results) {
    if (result.status === "rejected" && !(copies.length > 0 && result.reason instanceof NotFetchedError))
      throw result.reason;
  }
  return copies;
}

function readTree(snapshot: Snapshot, id: string): Promise<Tree> {
  const tree = snapshot.trees.get(id) ?? loadTree(snapshot.objects, id);
  snapshot.trees.set(id, tree);
  return tree;
}

export async function loadTree(objects: ObjectReader, id: string): Promise<Tree> {
  const object = await objects.read(id, TREE_BYTES);
  if (object?.type === "tree" && object.bytes) return parseTree(id, object.bytes);
  throw new HandoffError("unreadable-store", `The handoff store is damaged: its tree ${id} cannot be read.`, {
    hint: "Run `git fsck` to see what this repository has lost.",
  });
}

/** One line for each thing that was passed over, up to a few. Encrypted handoffs count if one is newer than `after`. */
export function skippedNotices({ skipped, locked }: Snapshot, after = ""): string[] {
  const shown = [...skipped.values()]
    .slice(0, 5)
    .map((error) => (error instanceof NotFetchedError ? error.message : `Skipped: ${error.message}`));
  if (skipped.size > shown.length) shown.push(`Skipped ${skipped.size - shown.length} more.`);
  return locked && locked.newest > after ? [...shown, `${locked.error.message} ${locked.error.hint}`] : shown;
}

/** With nothing else to go by, the handoff that could not be read is the one that was meant. */
export function firstObstacle({ skipped, locked }: Snapshot): HandoffError | undefined {
  const [fault] = skipped.values();
  return fault ?? locked?.error;
}

export async function holdsEncrypted(snapshot: Snapshot): Promise<boolean> {
  const roots = await Promise.all(snapshot.layers.map(({ root }) => readTree(snapshot, root)));
  return roots.some((root) => root.has(ENCRYPTED));
}

/** What one remote holds: its store, and what was decrypted of it. */
export function onRemote(snapshot: Snapshot, remote: string | null): Snapshot {
  return { ...snapshot, layers: snapshot.layers.filter((layer) => layer.remote === remote) };
}

/** The same objects, seen through one layer only, or through none. */
export function onlyLayer(snapshot: Snapshot, layer: Layer | null): Snapshot {
  return { ...snapshot, layers: layer ? [layer] : [] };
}
