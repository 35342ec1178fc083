import { askGit, gitText, OFFLINE, tryGit } from "./run.ts";
import type { GitPlace } from "./spawn.ts";

const PATCH_ID_TIMEOUT_MS = 5000;

/** The object id of each name, or null, from one process. */
export async function resolveNames(place: GitPlace, names: readonly string[]): Promise<(string | null)[]> {
  const input = names.map((name) => `${name}\n`).join("");
  const { stdout } = await tryGit(place, ["cat-file", "--batch-check=%(objectname)"], { input, env: OFFLINE });
  const lines = stdout.toString().split("\n");
  return names.map((_, index) => lines[index]?.match(/^[0-9a-f]+$/)?.[0] ?? null);
}

export async function hasCommit(place: GitPlace, id: string): Promise<boolean> {
  const [found] = await resolveNames(place, [`${id}^{commit}`]);
  return found === id;
}

/** A fetch that was cut short can leave a commit without its files or its parents. */
export async function hasWholeCommit(place: GitPlace, id: string): Promise<boolean> {
  const args = ["rev-list", "--quiet", "--objects", "--missing=allow-promisor", id, "--not", "--all", "--"];
  return (await hasCommit(place, id)) && (await askGit(place, args, { env: OFFLINE })) !== null;
}

export function mergeBase(place: GitPlace, commit: string, ...others: string[]): Promise<string | null> {
  return askGit(place, ["merge-base", commit, ...others]);
}

export async function isAncestor(place: GitPlace, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await askGit(place, ["merge-base", "--is-ancestor", ancestor, commit])) !== null;
}

/** How many commits `commit` has that `other` lacks, and the reverse. Null is a branch without commits. */
export async function countApart(
  place: GitPlace,
  commit: string | null,
  other: string | null,
): Promise<{ ahead: number; behind: number }> {
  if (commit === null || other === null) {
    const count = async (tip: string | null) =>
      tip ? Number(await gitText(place, ["rev-list", "--count", tip, "--"])) : 0;
    return { ahead: await count(commit), behind: await count(other) };
  }
  const counts = await gitText(place, ["rev-list", "--left-right", "--count", `${commit}...${other}`, "--"]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind };
}

/** The same for a range of commits and for its squash. Null if nothing changed, or the diff is not to be had quickly. */
export async function patchIdOf(place: GitPlace, from: string, to: string): Promise<string | null> {
  const args = ["diff-tree", "-p", "-M", "--full-index", "--no-ext-diff", "--no-textconv", from, to, "--"];
  const diff = await tryGit(place, args, { env: OFFLINE, timeout: PATCH_ID_TIMEOUT_MS });
  if (diff.status !== 0 || diff.stdout.length === 0) return null;
  return (await gitText(place, ["patch-id", "--stable"], { input: diff.stdout })).split(" ")[0] || null;
}

/** The newest commit in the history of `head` that a remote had when it was last fetched; any remote for null. */
export async function newestPushed(place: GitPlace, head: string, remote: string | null): Promise<string | null> {
  const pushed = remote === null ? "--remotes" : `--remotes=${remote}/*`;
  const unpushed = await gitText(place, ["rev-list", "--boundary", head, "--not", pushed, "--"]);
  if (unpushed === "") return head;
  const boundary = unpushed.split("\n").flatMap((line) => (line.startsWith("-") ? [line.slice(1)] : []));
  return boundary.length > 1 ? mergeBase(place, head, ...boundary) : (boundary[0] ?? null);
}
