import type { Repository } from "./repository.ts";
import { gitText } from "./run.ts";

/** What a branch holds right now at the address that pushes go to; null if it is not there. */
export async function pushedTip(repository: Repository, remote: string, branch: string): Promise<string | null> {
  const url = await gitText(repository, ["remote", "get-url", "--push", "--", remote]);
  const ref = `refs/heads/${branch}`;
  return tipInListing(await gitText(repository, ["ls-remote", "--", url, ref]), ref);
}

/** What a ref holds in the output of `git ls-remote`, which also lists refs that merely end in its name. */
export function tipInListing(listing: string, ref: string): string | null {
  const rows = listing.split("\n").map((line) => line.split("\t"));
  return rows.find(([, name]) => name === ref)?.[0] ?? null;
}
