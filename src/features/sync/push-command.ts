import { type Command, EXIT, JSON_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import { pushHandoffs } from "./push.ts";
import { describePush } from "./report.ts";

export const command: Command<{ remote?: string; dryRun?: boolean; yes?: boolean; json?: boolean }> = {
  summary: "Publish handoffs to a remote",
  description:
    "Publishes the newest handoff that this clone made for each task on this branch, or the handoffs that you name. It also tells the remote which published tasks you have closed. Your current settings for redaction, encryption and signing apply. In a terminal, it asks before the first push to a remote, because your prompts become readable there.",
  operands: [{ syntax: "[ID...]", description: "the handoffs to publish, by 4 or more digits of their ids" }],
  options: [
    { syntax: "--dry-run", description: "show every file that would become readable, and send nothing" },
    { syntax: "--yes", description: "do not ask before the first push, and accept new recipients" },
    REMOTE_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff push", purpose: "Publish this branch's handoff" },
    { command: "git handoff push 3f9c1a7b --remote fork", purpose: "Publish one handoff to another remote" },
  ],

  async run(terminal, ids, { remote, dryRun, yes, json }) {
    const { notices, ...report } = await pushHandoffs(await terminal.openProject(), {
      ids,
      remote,
      dryRun,
      yes,
      canPrompt: terminal.interactive,
      notify: terminal.note,
      confirm: terminal.interactive && !yes ? terminal.confirm : undefined,
    });
    if (json) terminal.json({ ...report, notices });
    else terminal.print(describePush(report));
    terminal.warn(...notices);
    return EXIT.done;
  },
};
