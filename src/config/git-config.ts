import { HandoffError, systemCodeOf } from "../core/errors.ts";
import { type GitPlace, gitFailure, tryGit } from "../git/run.ts";
import type { Config } from "./schema.ts";

/** The `handoff.*` keys of git's config, from every scope. */
export async function loadGitConfig(place: GitPlace): Promise<Config> {
  const listing = await listKeys(place);
  return listing ? (await import("./parse-git-config.ts")).parseGitConfig(listing) : {};
}

async function listKeys(place: GitPlace): Promise<string> {
  const args = ["config", "-z", "--show-origin", "--get-regexp", "^handoff\\."];
  try {
    const result = await tryGit(place, args);
    // 1 means that no key matched.
    if (result.status === 0 || result.status === 1) return result.stdout.toString();
    throw gitFailure(args, result);
  } catch (error) {
    if (error instanceof HandoffError && systemCodeOf(error.cause) === "ENOENT") return "";
    throw error;
  }
}
