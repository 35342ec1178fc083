import type { Repository } from "./repository.ts";
import { gitText } from "./run.ts";

/** What a branch holds right now at the address that pushes go to; null if it is not there. */
export async function pushedTip(repository: Repository, remote: string, branch: string): Promise<string | null> {
  const url = await gitText(repository, ["remote", "get-url", "--push", "--", remote]);
  const ref = `refs/heads/${branch}`;
  const lines = (await gitText(repository, ["ls-remote", "--", url, ref])).split("\n");
  return lines.map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0] ?? null;
}
