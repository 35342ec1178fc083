import { oneLine, shortId } from "../../base/text.ts";
import type { Command } from "../../terminal/command.ts";
import { rewrittenArgumentWarnings } from "./git-bash.ts";
import { openProjectForRun, runCheck } from "./run.ts";

export const command: Command<object> = {
  summary: "Run a check and record its result against the working tree",
  description:
    "Runs the command with its input, output, signals and exit status passed through, and records the outcome, a redacted summary and the fingerprint of the working tree. Exports include the run as observed, and `status` tells later, on any machine, whether it still holds. If files change while it runs, the result validates no tree.",
  operands: [{ syntax: "<COMMAND...>", description: "the program and its arguments; no shell is involved" }],
  options: [],
  passThrough: true,
  examples: [
    { command: "git handoff run -- npm test", purpose: "Run the tests and keep the evidence" },
    { command: "git handoff run -- sh -c 'make && make check'", purpose: "Run a shell line" },
  ],

  async run(terminal, operands) {
    // Said first, since `cmd C:/ …` opens a shell that waits.
    terminal.warn(...rewrittenArgumentWarnings(operands, terminal.context));
    const { status, run, notices } = await runCheck(await openProjectForRun(terminal.context), { command: operands });
    terminal.warn(...notices);
    // Elsewhere the output stays exactly the command's.
    if (terminal.interactive && run?.fingerprint) {
      terminal.note(`Recorded for tree ${shortId(run.fingerprint)}: ${run.outcome} (${oneLine(run.summary, 60)})`);
    }
    return status;
  },
};
