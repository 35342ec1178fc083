import { resolveNames } from "./history.ts";
import { readRemotes } from "./remotes.ts";
import type { Repository } from "./repository.ts";

const USUAL_NAMES = ["main", "master", "trunk"];

/** The refs that may be the default branch, the likeliest first. */
export function defaultBranchRefs(remotes: readonly string[]): string[] {
  return [
    ...remotes.flatMap((remote) => ["HEAD", ...USUAL_NAMES].map((name) => `refs/remotes/${remote}/${name}`)),
    ...USUAL_NAMES.map((name) => `refs/heads/${name}`),
  ];
}

/** The tip of the default branch: that of the remote which the project came from, else this clone's. */
export async function defaultBranchTip(repository: Repository): Promise<string | null> {
  const remotes = (await readRemotes(repository)).all.map(({ name }) => name);
  const refs = defaultBranchRefs(remotes.includes("origin") ? ["origin"] : remotes.slice(0, 1));
  return (await resolveNames(repository, refs)).find((id) => id !== null) ?? null;
}
