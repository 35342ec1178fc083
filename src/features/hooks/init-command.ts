import { HandoffError } from "../../base/errors.ts";
import { relativeTo } from "../../base/paths.ts";
import { AGENT_NAMES, type Command, EXIT, JSON_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { InstallReport } from "./install/changes.ts";
import { thisInstallation } from "./install/run-script.ts";

interface Flags {
  agents?: string[];
  publish?: boolean;
  global?: boolean;
  shared?: boolean;
  hookFiles?: boolean;
  remove?: boolean;
  remote?: string;
  json?: boolean;
}

const PAST_SESSIONS = "Agents delete old sessions. `git handoff export --all` keeps the past ones, in this clone only.";

export const command: Command<Flags> = {
  summary: "Install the hooks that save handoffs automatically",
  description:
    "Installs hooks in this clone. Commits then get handoffs, and agents save one at a limit and offer it to the next session. It keeps your own hooks, lists what it changed, and is safe to run again. Nothing is published without --publish.",
  options: [
    {
      syntax: "--agents <A,...>",
      description: "the agents to set up, instead of those found on this machine",
      value: "list",
      choices: AGENT_NAMES,
    },
    { syntax: "--publish", description: "publish a branch's handoffs whenever it is pushed" },
    { syntax: "--global", description: "set up every repository of yours, instead of this clone" },
    { syntax: "--shared", description: "write the agents' hooks and a paragraph in AGENTS.md, for the team to commit" },
    { syntax: "--hook-files", description: "put git's hooks into files, which an editor's older git runs too" },
    { syntax: "--remove", description: "restore all that init, init --global or init --shared changed; handoffs stay" },
    REMOTE_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff init", purpose: "Set up git and the agents on this machine" },
    { command: "git handoff init --global", purpose: "The same, once for all your repositories" },
    { command: "git handoff init --publish", purpose: "Let `git push` publish handoffs too" },
    { command: "git handoff init --remove", purpose: "Take it all out again" },
  ],

  async run(terminal, _operands, flags) {
    checkFlags(flags);
    const { root, ...outcome } = await setUp(terminal, flags);
    if (flags.json) terminal.json(outcome);
    else {
      terminal.print(describeChanges(outcome.changes, root));
      terminal.note(...outcome.steps, ...(flags.remove || flags.global || flags.shared ? [] : [PAST_SESSIONS]));
    }
    return EXIT.done;
  },
};

function checkFlags({ agents, publish, remote, hookFiles, remove, global, shared }: Flags): void {
  const forClone = publish ? "--publish" : remote ? "--remote" : hookFiles && "--hook-files";
  if (remove && (agents || forClone)) {
    throw new HandoffError("usage", "--remove takes out everything, and cannot be combined with a choice.", {
      hint: "Run `git handoff init --remove`, then `git handoff init` with the flags that you want.",
    });
  }
  if (global && shared) {
    throw new HandoffError("usage", "--global is for your machine, and --shared for this project's files.", {
      hint: "Run `git handoff init --global`, then `git handoff init --shared`.",
    });
  }
  if ((global || shared) && forClone) {
    const message = `${forClone} is a choice for one clone, and cannot be combined with ${global ? "--global" : "--shared"}.`;
    throw new HandoffError("usage", message, { hint: `Run \`git handoff init\` with ${forClone} in that clone.` });
  }
}

/** `root` is the worktree that was changed, if any. */
async function setUp(terminal: Terminal, flags: Flags): Promise<InstallReport & { root?: string }> {
  const { context } = terminal;
  const options = { ...flags, installation: thisInstallation() };
  if (flags.global) {
    const { installGlobal, removeGlobal } = await import("./init-global.ts");
    return flags.remove ? removeGlobal(context) : installGlobal(context, options);
  }
  const { installHooks, openClone, removeHooks, requireWorktree } = await import("./init.ts");
  if (!flags.shared) return flags.remove ? removeHooks(context) : installHooks(await terminal.openProject(), options);
  const { installShared, removeShared } = await import("./init-shared.ts");
  const repository = requireWorktree(await openClone(context));
  const report = await (flags.remove
    ? removeShared(context, repository)
    : installShared(context, repository, flags.agents));
  return { ...report, root: repository.root };
}

/** One line for each change, with paths from `root` where they are below it. */
function describeChanges(changes: InstallReport["changes"], root: string | undefined): string {
  if (changes.length === 0) return "Nothing had to be changed.";
  return changes
    .map(
      ({ path, action, what }) =>
        `${action.padEnd("restored".length)}  ${(root && relativeTo(root, path)) ?? path}: ${what}`,
    )
    .join("\n");
}
