import { shortDigest } from "../base/digest.ts";

// Where everything is in a store. This is frozen: docs/format.md describes it for other readers.

export const LAYOUT_VERSION = 1;
export const LAYOUT_FILE = "LAYOUT";
export const LAYOUT_TEXT = `git-handoff store ${LAYOUT_VERSION}\n`;
export const BUNDLES = "bundles";
export const COMMITS = "commits";
const BY_TIME = "by-time";
export const LINKS = "links";
export const BY_ID = "by-id";
export const FORGOTTEN = "forgotten";
export const BY_COMMIT = "by-commit";
export const ENCRYPTED = "encrypted";
export const ENCRYPTED_BUNDLES = `${ENCRYPTED}/bundles`;
export const ENCRYPTED_COMMITS = `${ENCRYPTED}/commits`;

export const MONTH = /^\d{4}-\d\d$/;
export const DAY = /^\d\d$/;
const NAMED = /(?:^|-)(\d{8}T\d{9}Z-[0-9a-f]{16})(?:\.yaml|\.patch|\.age)?$/;

interface SessionKey {
  /** Left out, a session of any agent matches. */
  provider?: string;
  id: string;
}

/** What an index is asked for. A task, like an id, may be given by its first four digits or more. */
export type Key =
  | { task: string }
  | { session: SessionKey }
  | { branch: string }
  | { commit: string }
  | { tree: string }
  | { patchId: string }
  | { idPrefix: string }
  | { all: true };

/** The files of a folder whose names start with `prefix`; or, without one, all files in its folders of days. */
export interface IndexRange {
  folder: string;
  prefix?: string;
}

/** `<time>-<id>`: every file of a handoff ends in it, and it sorts by time, then by id. */
export function nameOf({ created_at, id }: { created_at: string; id: string }): string {
  return `${new Date(created_at).toISOString().replace(/[-:.]/g, "")}-${id}`;
}

export function nameInFile(file: string): string | undefined {
  return NAMED.exec(file)?.[1];
}

/** The commit with which the name of a file in `by-commit` starts, or the rest of one in `links`. */
export function leadingCommit(file: string): string | undefined {
  return /^([0-9a-f]{40}|[0-9a-f]{64})-/.exec(file)?.[1];
}

export function idOfName(name: string): string {
  return name.slice(-16);
}

export function datedPath(folder: string, name: string): string {
  return `${folder}/${name.slice(0, 4)}-${name.slice(4, 6)}/${name.slice(6, 8)}/${name}`;
}

export function bundlePath(name: string): string {
  return `${datedPath(BUNDLES, name)}.yaml`;
}

export function patchPath(name: string): string {
  return `${datedPath(BUNDLES, name)}.patch`;
}

/** It ends in the bare name, so that the `forget` of release 0.1.0 removes it too. */
export function commitsPath(name: string): string {
  return datedPath(COMMITS, name);
}

/** It ends in the bare name too. */
export function signaturePath(name: string): string {
  return datedPath("signatures", name);
}

/** All that an encrypted handoff says is in this one file. */
export function encryptedPath(name: string): string {
  return `${datedPath(ENCRYPTED_BUNDLES, name)}.age`;
}

/** Empty files that attach encrypted handoffs to a commit. */
export function encryptedCommitRange(commit: string): Required<IndexRange> {
  return shard(ENCRYPTED_COMMITS, commit);
}

export function encryptedCommitPath(name: string, commit: string): string {
  return `${encryptedCommitRange(commit).folder}/${commit}-${name}`;
}

export function indexRange(key: Key): IndexRange {
  if ("all" in key) return { folder: BY_TIME };
  if ("branch" in key) {
    // One branch can collect most of a team's handoffs, so it is split by day. A hash makes any name a safe path.
    const hash = shortDigest(key.branch);
    return { folder: `${shard("by-branch", hash).folder}/${hash}` };
  }
  if ("task" in key) return shard("by-task", key.task);
  if ("session" in key) return shard("by-session", shortDigest(key.session.id));
  if ("commit" in key) return shard(BY_COMMIT, key.commit);
  if ("tree" in key) return shard("by-tree", key.tree.slice(0, 16));
  if ("patchId" in key) return shard("by-patch", key.patchId.slice(0, 16));
  return shard(BY_ID, key.idPrefix);
}

export function indexPath(key: Key, name: string): string {
  const { folder, prefix } = indexRange(key);
  return prefix === undefined ? datedPath(folder, name) : `${folder}/${prefix}-${name}`;
}

/** Empty files that record the commits which a handoff was attached to later, so that they travel with it. */
export function linkRange(id: string): Required<IndexRange> {
  return shard(LINKS, `${id}-`);
}

export function linkPath(name: string, commit: string): string {
  const { folder, prefix } = linkRange(idOfName(name));
  return `${folder}/${prefix}${commit}-${name}`;
}

export function tombstonePath(id: string): string {
  return `${tombstoneFolder(id)}/${id}`;
}

/** The start of an id is enough. */
export function tombstoneFolder(id: string): string {
  return shard(`${FORGOTTEN}/handoffs`, id).folder;
}

/** Marks, in the local store only, a handoff whose successor was forgotten. */
export function supersededPath(id: string): string {
  return `${shard("superseded", id).folder}/${id}`;
}

export function sessionTombstonePath(provider: string, id: string): string {
  const hash = shortDigest(`${provider}:${id}`);
  return `${shard(`${FORGOTTEN}/sessions`, hash).folder}/${hash}`;
}

/** 4,096 folders keep each small at a million handoffs, and their number bounded. */
export function shard(index: string, key: string): Required<IndexRange> {
  return { folder: `${index}/${key.slice(0, 2)}/${key.slice(2, 3)}`, prefix: key };
}

export const STORE_REF = "refs/handoff/store";
export const NOTES_REF = "refs/notes/handoff";
export const TRACKING_ROOT = "refs/handoff-remotes/";
export const DECRYPTED_ROOT = "refs/handoff-decrypted/";

const NAMESPACE = "refs/handoff/";
/** For one in a remote's name. A ref cannot also be a folder, so `handoff-origin` would rule out `handoff-origin/x`. */
const SLASH = "%2F";

/** Where a remote's store is kept here. `ref` is its name on the remote. */
export function trackingRef(remote: string, ref: string): string {
  return `${TRACKING_ROOT}${folderOf(remote, ref)}/${trackedName(ref)}`;
}

/** Where the handoffs that are encrypted in that store are kept in plain text. */
export function decryptedRef(remote: string, ref: string): string {
  return `${DECRYPTED_ROOT}${folderOf(remote, ref)}/${trackedName(ref)}`;
}

export function trackingNotesRef(remote: string): string {
  return `${NOTES_REF}-${remote.replaceAll("/", SLASH)}`;
}

/** Escaped only where it has to be: the store of `origin` would be in the way of a remote named `origin/store`. */
function folderOf(remote: string, ref: string): string {
  const [start = ""] = trackedName(ref).split("/");
  return remote.replaceAll(`/${start}`, () => SLASH + start);
}

/** What earlier releases called a ref, or gave as a refspec. */
export function formerName(name: string): string {
  return name.replaceAll(SLASH, "/");
}

/** The remote whose store a local ref tracks, if it does. */
export function remoteOfTrackingRef(localRef: string, ref: string, root = TRACKING_ROOT): string | undefined {
  const suffix = `/${trackedName(ref)}`;
  if (!localRef.startsWith(root) || !localRef.endsWith(suffix)) return undefined;
  const folder = localRef.slice(root.length, -suffix.length);
  return folderOf(formerName(folder), ref) === folder ? formerName(folder) : folder;
}

/** Patterns, so that a fetch succeeds where the remote has no store yet. They suit `remote.NAME.fetch` too. */
export function fetchRefspecs(remote: string, ref: string): string[] {
  return [
    `+${ref}*:${trackingRef(remote, ref)}*`,
    // With the star at the end, pruning for `origin` would delete the notes of a remote named `origin2`.
    `+refs/notes/*handoff:${trackingNotesRef(remote).replace("handoff", "*handoff")}`,
  ];
}

/** It agrees with the refspec `+refs/handoff/*:refs/handoff-remotes/NAME/*`. */
function trackedName(ref: string): string {
  return ref.startsWith(NAMESPACE) ? ref.slice(NAMESPACE.length) : "store";
}
