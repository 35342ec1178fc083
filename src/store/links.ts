import type { NewFile } from "../git/fast-import.ts";
import { type Entry, type EntryRecord, keysOf } from "./entry.ts";
import {
  bundlePath,
  encryptedPath,
  idOfName,
  indexPath,
  LINKS,
  leadingCommit,
  linkPath,
  linkRange,
  nameInFile,
  nameOf,
} from "./layout.ts";
import { findCopies, namesIn, type Snapshot } from "./snapshot.ts";

// A handoff is attached to its own commit, and by links to those that replaced it.

/** A handoff's entry under each of its keys, and its links to the commits that replaced its own. */
export function entryFiles(record: EntryRecord, links: readonly string[]): NewFile[] {
  const [name, content] = [nameOf(record), `${JSON.stringify(record)}\n`];
  return [
    ...[...keysOf(record), ...links.map((commit) => ({ commit }))].map((key) => ({
      path: indexPath(key, name),
      content,
    })),
    ...links.map((commit) => ({ path: linkPath(name, commit), content: "" })),
  ];
}

/** What attaches a handoff to a commit that replaced its own. */
export function linkFiles(entry: Entry, commit: string): NewFile[] {
  const name = nameOf(entry);
  return [
    { path: indexPath({ commit }, name), blob: entry.record },
    { path: linkPath(name, commit), content: "" },
  ];
}

/** Every link in a store: the name of the handoff, and the commit. */
export async function allLinks(snapshot: Snapshot): Promise<{ name: string; commit: string }[]> {
  const below = async (folders: readonly string[]): Promise<string[]> => {
    const paths = folders.map(async (folder) => (await namesIn(snapshot, folder)).map((name) => `${folder}/${name}`));
    return (await Promise.all(paths)).flat();
  };
  return (await below(await below(await below([LINKS])))).flatMap((path) => {
    const [name, commit] = [nameInFile(path), /-([0-9a-f]{40,64})-/.exec(path)?.[1]];
    return name && commit ? [{ name, commit }] : [];
  });
}

/** The ids of the handoffs that `theirs` holds, in any form, without a link that `ours` has. */
export async function lackingLinks(ours: Snapshot, theirs: Snapshot): Promise<string[]> {
  const has = async (path: string): Promise<boolean> => (await findCopies(theirs, path)).length > 0;
  const ids = (await allLinks(ours)).map(async ({ name, commit }) => {
    const isHeld = (await has(bundlePath(name))) || (await has(encryptedPath(name)));
    return isHeld && !(await has(linkPath(name, commit))) ? [idOfName(name)] : [];
  });
  return [...new Set((await Promise.all(ids)).flat())];
}

export async function linkedCommits(snapshot: Snapshot, id: string): Promise<string[]> {
  const { folder, prefix } = linkRange(id);

  const files = (await namesIn(snapshot, folder)).filter((file) => file.startsWith(prefix));
  return [...new Set(files.flatMap((file) => leadingCommit(file.slice(prefix.length)) ?? []))];
}
