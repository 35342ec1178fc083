import { dirname, join } from "node:path";
import { HandoffError } from "../../base/errors.ts";
import { spawnProgramSync } from "../../base/programs.ts";
import { type GitContext, gitText } from "../../git/run.ts";
import { type Command, EXIT } from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { programPath } from "../hooks/install/run-script.ts";
import { setUpDemo } from "./demo-world.ts";

export const command: Command<object> = {
  summary: "Watch a whole handoff, with no agent installed",
  description:
    "Runs the real commands on a recorded Codex session that hit its usage limit: export, push, a second clone, the brief, and the work arriving. It happens in a temporary folder under a temporary home, and leaves nothing behind.",
  options: [],
  examples: [{ command: "git handoff demo", purpose: "See what the tool does" }],

  async run(terminal) {
    const program = programPath();
    const world = await setUpDemo(terminal.context, join(dirname(program), "..", "demo"));
    const step = stepper(terminal, program);
    try {
      terminal.print("== Machine A: Codex has just hit its usage limit, with its work uncommitted.");
      step(world.sender, "export --with-changes");
      step(world.sender, "push");

      terminal.print("\n== Machine B: a plain clone on main, with no agent history.");
      const receiver = await world.cloneReceiver();
      step(receiver, "show");

      terminal.print("\n== The work arrives. `--in claude` would also start an agent on the brief.");
      step(receiver, "resume discounts --apply", { hideOutput: true });
      terminal.print(`\n$ git status --short\n${await gitText(receiver, ["status", "--short"])}`);

      terminal.print('\n== Codex said "All tests pass.", and the brief said to check. Do they?');
      step(receiver, "run -- node --test", { hideOutput: true, expectedStatus: EXIT.failed });
      step(receiver, "status");
      terminal.print(
        "\n== They do not: its last edit broke one. Try `git handoff export --dry-run` in a project of your own.",
      );
    } finally {
      await world.remove();
    }
    return EXIT.done;
  },
};

function stepper(terminal: Terminal, program: string) {
  return (clone: GitContext, line: string, { hideOutput = false, expectedStatus = 0 } = {}): void => {
    terminal.print(`\n$ git handoff ${line}${hideOutput ? " >/dev/null" : ""}`);
    // Both streams go to standard output, in their order, and no step asks a question or starts a pager.
    const env = { ...clone.env, GIT_PAGER: "cat" };
    const { status } = spawnProgramSync(process.execPath, [program, ...line.split(" ")], {
      cwd: clone.cwd,
      env,
      stdio: ["ignore", hideOutput ? "ignore" : 1, 1],
    });
    if (status === expectedStatus) return;
    throw new HandoffError("internal", `The demo's \`git handoff ${line}\` exited with ${status}.`, {
      hint: "Check that git is 2.38 or newer, and that `node` is on PATH.",
    });
  };
}
