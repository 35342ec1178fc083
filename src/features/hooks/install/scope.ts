import { join } from "node:path";
import type { Context } from "../../../base/context.ts";
import type { Clone } from "../../../git/own-files.ts";
import { askGit, type GitContext } from "../../../git/run.ts";

/** Where a hook comes from: `init`, `init --shared`, `init --global`, or the plugin. Any mix of them may be in place. */
export type Scope = "local" | "shared" | "global" | "plugin";

// Not XDG_DATA_HOME: settings name this folder, are copied between machines, and are run by programs that never read
// the shell's profile.
const USER_FOLDER = ".local/share/git";

/** Holds the user's scripts and what `init --global --remove` restores, laid out as a clone's git folder does. */
export function userFolder({ home }: Pick<Context, "home">): Clone {
  return { commonDir: join(home, USER_FOLDER) };
}

/** One of those scripts, as a word of sh. */
export function userScript(name: "run" | "agent"): string {
  return `~/${USER_FOLDER}/handoff/${name}`;
}

/** Outside the section `handoff`, in which earlier releases refuse a key that they do not know. */
const SWITCH = "hook.handoff.enabled";

export const SWITCH_OFF = `git config ${SWITCH} false`;

export const SWITCHED_OFF = {
  text: `All hooks are switched off here, because ${SWITCH} is false.`,
  fix: `\`git config ${SWITCH} true\` switches them on.`,
};

export async function isSwitchedOff(context: GitContext): Promise<boolean> {
  return (await askGit(context, ["config", "--type=bool", SWITCH])) === "false";
}
