import type { NewFile } from "../git/fast-import.ts";
import type { Entry } from "./entry.ts";
import { indexPath, linkPath, linkPlace, nameOf } from "./layout.ts";
import { readFolder, type Snapshot } from "./snapshot.ts";

/** What attaches a handoff to a commit that replaced its own. */
export function linkFiles(entry: Entry, commit: string): NewFile[] {
  const name = nameOf(entry);
  return [
    { path: indexPath({ commit }, name), blob: entry.record },
    { path: linkPath(name, commit), content: "" },
  ];
}

export async function linkedCommits(snapshot: Snapshot, id: string): Promise<string[]> {
  const { folder, prefix } = linkPlace(id);
  const trees = await Promise.all(snapshot.layers.map((layer) => readFolder(snapshot, layer, folder)));
  const files = trees.flatMap((tree) => [...tree.keys()]).filter((file) => file.startsWith(prefix));
  return [
    ...new Set(files.flatMap((file) => /^([0-9a-f]{40}|[0-9a-f]{64})-/.exec(file.slice(prefix.length))?.[1] ?? [])),
  ];
}
