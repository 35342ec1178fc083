import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { configHome } from "../kit/paths.ts";
import type { CommandSources, Invocation } from "../kit/slash-commands.ts";

const FOLDERS = ["command", "commands"];
const INIT = "Create or update `AGENTS.md` for this repository.\n\nThe goal is a compact instruction file";
const INIT_ARGUMENTS = /\(honor these\):\n(.*?)\n\n## How to investigate/s;
/** A skill's text comes before this, and the arguments after it. */
const SKILL_FOOTER = /\nBase directory for this skill: .*[\\/](.+)\nRelative paths in this skill .*/;

/** A fork has the same folders under its own name. */
export function commandsOf({ name }: Agent): CommandSources {
  return {
    inProject: FOLDERS.map((folder) => join(`.${name}`, folder)),
    ofUser: ({ env, home }) =>
      [join(configHome({ env, home }), name), join(home, `.${name}`)].flatMap((base) =>
        FOLDERS.map((folder) => join(base, folder)),
      ),
    builtIn,
  };
}

function builtIn(sent: string): Invocation | undefined {
  if (sent.startsWith(INIT)) return { name: "init", args: INIT_ARGUMENTS.exec(sent)?.[1] };
  const footer = SKILL_FOOTER.exec(sent);
  return footer?.[1] ? { name: footer[1], args: sent.slice(footer.index + footer[0].length) } : undefined;
}
