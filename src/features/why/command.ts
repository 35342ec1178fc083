import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import type { FetchOptions } from "../sync/auto-fetch.ts";
import { renderRanges } from "./report.ts";
import { parseQuestion } from "./target.ts";
import { explainLines } from "./why.ts";

export const command: Command<FetchOptions & { json?: boolean }> = {
  summary: "Find the request behind lines of a file",
  description:
    "Follows `git blame` to the handoffs of those commits, and shows the request during which the file was edited, the agent's answer and the test result. Uncommitted lines lead to this machine's sessions.",
  operands: [{ syntax: "<FILE>", description: "a file, or some of its lines as FILE:LINE or FILE:LINE-LINE" }],
  options: [REMOTE_OPTION, NO_FETCH_OPTION, JSON_OPTION],
  examples: [
    { command: "git handoff why src/retry.ts:42", purpose: "Why is this line as it is?" },
    { command: "git handoff why src/retry.ts:40-60 --json", purpose: "The same for a range, for a script" },
  ],

  async run(terminal, [target = ""], flags) {
    const project = await terminal.openProject();
    const question = parseQuestion(project.context.cwd, target);
    const { notices, ...answer } = await explainLines(project, { ...flags, ...question });
    terminal.note(...notices);
    if (flags.json) terminal.json(answer);
    else if (answer.ranges.length > 0) await terminal.page(renderRanges(answer.ranges));
    return EXIT.done;
  },
};
