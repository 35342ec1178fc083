import { tryGit } from "./run.ts";
import type { GitPlace } from "./spawn.ts";

interface FileStat {
  path: string;
  /** The old path of a renamed file. */
  from: string | null;
  /** Null for a binary file. */
  lines: { added: number; removed: number } | null;
}

const TIMEOUT_MS = 60_000;

/** The files that differ between two trees. Null if git lacks an object that it needs to count their lines. */
export async function diffstat(place: GitPlace, from: string, to: string): Promise<FileStat[] | null> {
  const args = ["diff-tree", "-r", "-M", "-z", "--numstat", "--no-ext-diff", "--no-textconv", from, to, "--"];
  const { status, stdout } = await tryGit(place, args, { timeout: TIMEOUT_MS });
  if (status !== 0) return null;
  const records = stdout.toString().split("\0").values();
  const files: FileStat[] = [];
  for (const record of records) {
    const [, added, removed, path] = /^(\d+|-)\t(\d+|-)\t(.*)$/s.exec(record) ?? [];
    if (path === undefined) continue;
    const lines = added === "-" ? null : { added: Number(added), removed: Number(removed) };
    // A rename has no path of its own: the next two records are the old and the new one.
    const old = path === "" ? (records.next().value ?? "") : null;
    files.push({ path: path || (records.next().value ?? ""), from: old, lines });
  }
  return files;
}
