import { HandoffError, messageOf } from "../core/errors.ts";
import { COMMAND_NAMES, loadCommand } from "./catalog.ts";
import { EXIT } from "./command.ts";
import { parseArguments } from "./parse.ts";
import type { Terminal } from "./terminal.ts";

export async function runCommandLine(args: string[], terminal: Terminal): Promise<number> {
  try {
    return await dispatch(args, terminal);
  } catch (error) {
    const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
    return report(error, terminal, ownArgs.includes("--json"));
  }
}

async function dispatch(args: string[], terminal: Terminal): Promise<number> {
  // Flags may stand before the command's name as well as after it.
  const position = args.findIndex((arg, index) => !arg.startsWith("-") && args[index - 1] !== "--remote");
  const name = args[position];
  if (name === "help" && args[position + 1]) return dispatch([...args.slice(position + 1), "-h"], terminal);
  if (name === undefined || name === "help") {
    terminal.print(COMMAND_NAMES.join("\n"));
    return EXIT.done;
  }

  const command = await loadCommand(name);
  if (!command) throw new HandoffError("usage", `There is no command "${name}".`, { hint: "Run `git handoff -h`." });
  const parsed = parseArguments(name, command, args.toSpliced(position, 1));
  if ("help" in parsed) {
    terminal.print(parsed.help);
    return EXIT.done;
  }
  // The parser was built from this command's own options, so these are the flags that it expects.
  return command.run(terminal, parsed.operands, parsed.flags as never);
}

function report(error: unknown, terminal: Terminal, json: boolean): number {
  const { code, message, hint } =
    error instanceof HandoffError
      ? error
      : {
          code: "internal",
          message: messageOf(error),
          hint: "Run `git handoff doctor`. If it finds nothing, report this as a bug.",
        };
  if (json) terminal.json({ error: { code, message, hint } });
  else terminal.note(`error: ${message}`, `hint: ${hint}`);
  if (code === "usage") return EXIT.usage;
  return code === "active-writer" || code === "conflict" ? EXIT.lookFirst : EXIT.failed;
}
