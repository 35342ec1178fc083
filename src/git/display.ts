import { askGit } from "./run.ts";
import type { GitPlace } from "./spawn.ts";

/** Whether git would colour output that goes to a terminal. */
export async function wantsColour(place: GitPlace): Promise<boolean> {
  return (await askGit(place, ["config", "--get-colorbool", "color.handoff", "true"]).catch(() => null)) === "true";
}

/** The shell command of the pager that git would start; null for none. */
export async function pagerCommand(place: GitPlace): Promise<string | null> {
  const ask = (...args: string[]): Promise<string | null> => askGit(place, args).catch(() => null);
  const [pager, enabled] = await Promise.all([ask("var", "GIT_PAGER"), ask("config", "--type=bool", "pager.handoff")]);
  return pager && pager !== "cat" && enabled !== "false" ? pager : null;
}
