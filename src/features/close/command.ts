import { shortId } from "../../base/text.ts";
import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import type { FetchOptions } from "../sync/auto-fetch.ts";
import { closeTask } from "./close.ts";

export const command: Command<FetchOptions & { json?: boolean }> = {
  summary: "Mark a task as done",
  description:
    "Marks the task of a handoff as done, from any branch. The task may be yours or a teammate's. It is then no longer offered to new sessions or counted as open. Its branch and commits still find it. A task whose branch was merged ends by itself. `git handoff push` tells the others.",
  operands: [{ syntax: "[HANDOFF]", description: "a branch, an id or a revision (default: this branch's newest)" }],
  options: [REMOTE_OPTION, NO_FETCH_OPTION, JSON_OPTION],
  examples: [
    { command: "git handoff close", purpose: "This branch's task is finished" },
    { command: "git handoff close try-redis", purpose: "Give up the task of another branch" },
  ],

  async run(terminal, [selector], { json, ...flags }) {
    const closed = await closeTask(await terminal.openProject(), { ...flags, selector });
    const { outcome, id, task, title, notices } = closed;
    terminal.note(...notices);
    if (json) terminal.json(closed);
    else if (outcome === "unchanged") terminal.print(`Task ${shortId(task)} is done already: ${title}`);
    else terminal.print(`Closed task ${shortId(task)}: ${title}`);
    if (outcome === "closed")
      terminal.note(`If you have shared the task, \`git handoff push ${shortId(id)}\` tells the others.`);
    return EXIT.done;
  },
};
