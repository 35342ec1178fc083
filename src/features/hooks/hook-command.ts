import { type Command, EXIT } from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { thisInstallation } from "./install/run-script.ts";

export const command: Command<object> = {
  summary: "The entry point of all hooks",
  description:
    "The hooks that `git handoff init` installs call this. To wire one up by hand, call it from post-commit, post-rewrite or pre-push, with the hook's arguments and input. It always exits with 0, ignores events that it does not know, and does nothing if HANDOFF=0 is set or git's hook.handoff.enabled is false. `git handoff doctor` shows its errors.",
  operands: [
    { syntax: "[EVENT]", description: "post-commit, post-rewrite, pre-push or agent" },
    { syntax: "[ARGS...]", description: "what the hook was given" },
  ],
  options: [],
  examples: [{ command: 'git handoff hook post-rewrite "$@"', purpose: "In a post-rewrite hook of your own" }],
  passThrough: true,

  async run(terminal, [event = "", ...args]) {
    // git and agents read any other status as a veto, and both handlers keep their own log.
    await (event === "agent" ? answerAgent(terminal, args) : serveGit(terminal, event, args)).catch(() => {});
    return EXIT.done;
  },
};

async function answerAgent(terminal: Terminal, args: string[]): Promise<void> {
  const { context } = terminal;
  const [{ handleAgentHook }, { isFirstCall }, input] = await Promise.all([
    import("./agent/handle.ts"),
    import("./agent/first-call.ts"),
    readInput(),
  ]);
  // Where .git is read-only, no call can tell the others. To handle an event twice is better than to lose it.
  const isFirst = await isFirstCall(context, args, input).catch(() => true);
  const reply = await handleAgentHook(context, args, isFirst ? input : "");
  if (reply) terminal.print(reply);
}

async function serveGit({ context, print }: Terminal, event: string, args: string[]): Promise<void> {
  if (context.env.HANDOFF === "0") return;
  const { handleGitHook } = await import("./git/handle.ts");
  await handleGitHook(context, { event, args, installation: thisInstallation(), readInput, tell: print });
  if (event === "pushed") endOwnGroup();
}

async function readInput(): Promise<string> {
  return process.stdin.isTTY ? "" : (await import("node:stream/consumers")).text(process.stdin);
}

/** The watcher of a push leads a process group, so this also ends a git and an ssh that hang on a dead network. */
function endOwnGroup(): void {
  setTimeout(() => process.kill(process.platform === "win32" ? process.pid : -process.pid), 5_000).unref();
}
