import type { ConfigEntry } from "../git/config.ts";
import type { Config } from "./schema.ts";

/** The `handoff.*` keys of git's config. */
export async function loadGitConfig(entries: readonly ConfigEntry[]): Promise<Config> {
  const own = entries.flatMap((entry) =>
    entry.key.startsWith("handoff.") ? [{ ...entry, key: entry.key.slice("handoff.".length) }] : [],
  );
  return own.length > 0 ? (await import("./parse-git-config.ts")).parseGitConfig(own) : {};
}
