import { oneLine, shortHash } from "../../base/text.ts";
import type { Command } from "../../terminal/command.ts";
import { rewrittenArgumentWarnings } from "./git-bash.ts";
import { openProjectForRun, runCheck } from "./run.ts";

export const command: Command<object> = {
  summary: "Run a check and record its result against the working tree",
  description:
    "Runs the command as usual, and records its result with the fingerprint of your files. The next handoff includes that result, and `status` can tell on any machine whether it still holds.",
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
      terminal.note(`Recorded for tree ${shortHash(run.fingerprint)}: ${run.outcome} (${oneLine(run.summary, 60)})`);
    }
    return status;
  },
};
