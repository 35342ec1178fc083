import { HandoffError } from "../../base/errors.ts";
import { type Command, EXIT, JSON_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { type ForgetOptions, forgetHandoffs } from "./forget.ts";
import { describeForget } from "./report.ts";

type Flags = Omit<ForgetOptions, "ids" | "confirm" | "notify"> & { yes?: boolean; json?: boolean };

export const command: Command<Flags> = {
  summary: "Remove handoffs, history included",
  description:
    "Removes handoffs from this clone's store and its history, and with --push from the remote's. Other clones will not publish them again. It asks in a terminal; elsewhere, --grep and --older-than need --yes. If a secret leaked, rotate it: copies may remain.",
  operands: [{ syntax: "[ID...]", description: "the handoffs to remove, by 4 or more digits of their ids" }],
  options: [
    { syntax: "--task <ID>", description: "every handoff of this task" },
    { syntax: "--session <ID>", description: "every handoff made from this session" },
    { syntax: "--grep <TEXT>", description: "every handoff whose bundle or patch holds this text" },
    { syntax: "--older-than <AGE>", description: "every handoff older than this, such as 90d or 6mo" },
    { syntax: "--push", description: "remove them from the remote too" },
    { syntax: "--yes", description: "do not ask" },
    REMOTE_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff forget 3f9c1a7b --push", purpose: "Take back a published handoff" },
    { command: "git handoff forget --older-than 1y --push --yes", purpose: "Keep a team's store small" },
  ],

  async run(terminal, ids, flags) {
    const project = await terminal.openProject();
    const result = await forgetHandoffs(project, {
      ...flags,
      ids,
      confirm: confirmation(terminal, flags),
      notify: terminal.note,
    });
    if (flags.json) terminal.json(result);
    (flags.json ? terminal.note : terminal.print)(describeForget(result));
    terminal.warn(...result.notices);
    return EXIT.done;
  },
};

/** A search may catch more than was meant, and there is no undo. */
function confirmation(terminal: Terminal, { yes, grep, olderThan }: Flags): ForgetOptions["confirm"] {
  if (yes) return undefined;
  if (terminal.interactive) return terminal.confirm;
  if (grep === undefined && olderThan === undefined) return undefined;
  return async (question) => {
    throw new HandoffError("usage", `There is no terminal in which to ask: ${question}`, {
      hint: "Nothing was forgotten. Add --yes to go ahead.",
    });
  };
}
