import { fetchProject } from "../git/checkout.ts";
import { countApart, resolveNames } from "../git/history.ts";
import { pickRemote, readRemotes, tipInListing } from "../git/remotes.ts";
import type { Repository } from "../git/repository.ts";
import { runUnattended } from "../git/unattended.ts";

/** The remote that holds the handoffs need not hold the code. */
export async function codeRemotes(repository: Repository, wanted: string | null): Promise<string[]> {
  const remotes = await readRemotes(repository);
  return [...new Set([pickRemote(remotes, wanted)?.name ?? [], remotes.usual?.name ?? []].flat())];
}

/** A branch on the first of `remotes` that has it, as it was last fetched. */
export async function findNamesake(
  repository: Repository,
  branch: string,
  remotes: readonly string[],
): Promise<{ name: string; commit: string } | undefined> {
  const names = remotes.map((remote) => `${remote}/${branch}`);
  const tips = await resolveNames(
    repository,
    names.map((name) => `refs/remotes/${name}`),
  );
  return names.flatMap((name, index) => (tips[index] ? { name, commit: tips[index] } : []))[0];
}

/** Fetches a branch that has moved on a remote. Offline, that is given up quickly, and nothing is asked. */
export async function refreshNamesake(repository: Repository, branch: string, remote: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const [{ stdout }, known] = await Promise.all([
    runUnattended(repository, ["ls-remote", "--", remote, ref]),
    findNamesake(repository, branch, [remote]),
  ]);
  const tip = tipInListing(stdout.toString(), ref);
  if (tip && tip !== known?.commit) await fetchProject(repository, remote, ref);
}

/** How a branch stands to its namesake, if they differ. */
export async function apartFromNamesake(
  repository: Repository,
  { branch, commit }: { branch: string; commit: string },
  remote: string | null,
): Promise<{ name: string; ahead: number; behind: number } | null> {
  const namesake = await findNamesake(repository, branch, await codeRemotes(repository, remote));
  if (!namesake || namesake.commit === commit) return null;
  return { name: namesake.name, ...(await countApart(repository, commit, namesake.commit)) };
}
