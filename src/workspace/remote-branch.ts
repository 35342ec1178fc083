import { countApart, resolveNames } from "../git/history.ts";
import { pickRemote, readRemotes } from "../git/remotes.ts";
import type { Repository } from "../git/repository.ts";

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

/** How a branch stands to its namesake, if that has commits which it lacks. */
export async function lagBehindNamesake(
  repository: Repository,
  { branch, commit }: { branch: string; commit: string },
  remote: string | null,
): Promise<{ name: string; ahead: number; behind: number } | null> {
  const namesake = await findNamesake(repository, branch, await codeRemotes(repository, remote));
  if (!namesake || namesake.commit === commit) return null;
  const apart = await countApart(repository, commit, namesake.commit);
  return apart.behind > 0 ? { name: namesake.name, ...apart } : null;
}
