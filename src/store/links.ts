import type { NewFile } from "../git/fast-import.ts";
import type { Entry } from "./entry.ts";
import { indexPath, leadingCommit, linkPath, linkPlace, nameOf } from "./layout.ts";
import { namesIn, type Snapshot } from "./snapshot.ts";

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

  const files = (await namesIn(snapshot, folder)).filter((file) => file.startsWith(prefix));
  return [...new Set(files.flatMap((file) => leadingCommit(file.slice(prefix.length)) ?? []))];
}
