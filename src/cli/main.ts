import { asHandoffError } from "../base/errors.ts";
import { type Command, EXIT } from "../terminal/command.ts";
import { openTerminal, type Terminal } from "../terminal/terminal.ts";
import { COMMAND_NAMES, loadCatalog, loadCommand } from "./catalog.ts";
import { parseArguments, refuseCommand } from "./parse.ts";

// A runtime ends when nothing is left to wait for. If that is before the command has ended, it must not look like success.
process.exitCode = process.argv[2] === "hook" ? EXIT.done : EXIT.failed;
openTerminal().then(async (terminal) => {
  process.exitCode = await runCommandLine(process.argv.slice(2), terminal);
});

async function runCommandLine(args: string[], terminal: Terminal): Promise<number> {
  try {
    return await dispatch(args, terminal);
  } catch (error) {
    // git and agents read any other status of a hook as a veto.
    if (args[0] === "hook") return EXIT.done;
    const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
    return report(error, terminal, ownArgs.includes("--json"));
  }
}

async function dispatch(args: string[], terminal: Terminal): Promise<number> {
  const position = positionOfCommand(args);
  const name = args[position];
  if (name === "help") return help(terminal, args[position + 1]);
  if (name === undefined && (args.includes("--version") || args.includes("-V"))) {
    terminal.print(`git-handoff ${(await import("../base/version.ts")).VERSION}`);
    return EXIT.done;
  }

  const command =
    name === undefined ? (await import("../features/welcome/overview-command.ts")).command : await requireCommand(name);
  const parsed = parseArguments(name, command, name === undefined ? args : args.toSpliced(position, 1));
  if (parsed === "help") return help(terminal, name);
  // The flags were parsed by this command's own options, so they are those that it expects.
  return command.run(terminal, parsed.operands, parsed.flags as never, loadCatalog);
}

/** Flags may stand before the command's name, so a word that follows one may be its value. -1 if there is no word. */
function positionOfCommand(args: readonly string[]): number {
  const words = [...args.entries()].filter(([index, arg]) => !arg.startsWith("-") && args[index - 1] !== "--remote");
  const mayBeValue = (index: number): boolean => /^--[^=]+$/.test(args[index - 1] ?? "");
  const [position = -1] =
    words.find(([index, arg]) => arg === "help" || COMMAND_NAMES.includes(arg) || !mayBeValue(index)) ?? words[0] ?? [];
  return position;
}

async function requireCommand(name: string): Promise<Command> {
  return (await loadCommand(name)) ?? refuseCommand(name, COMMAND_NAMES);
}

async function help(terminal: Terminal, name: string | undefined): Promise<number> {
  const { commandHelp, generalHelp } = await import("./manual/help.ts");
  terminal.print(name === undefined ? generalHelp(await loadCatalog()) : commandHelp(name, await requireCommand(name)));
  return EXIT.done;
}

function report(error: unknown, terminal: Terminal, json: boolean): number {
  const { code, message, hint } = asHandoffError(error);
  if (json) terminal.json({ error: { code, message, hint } });
  else terminal.fail(message, hint);
  if (code === "usage") return EXIT.usage;
  return code === "active-writer" || code === "conflict" ? EXIT.lookFirst : EXIT.failed;
}
