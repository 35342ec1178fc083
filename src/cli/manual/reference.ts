import type { Catalog, Command } from "../../terminal/command.ts";
import { argumentsOf, PROGRAM, synopsisOf } from "./help.ts";

/** The command reference under `docs/`. */
export function commandReference(catalog: Catalog): string {
  const parts = [
    "<!-- Generated from the commands in src/ by `npm run docs`. -->",
    "# Commands",
    "`git handoff` alone shows this branch's handoff, the recent sessions and the next step. `git handoff help` lists the commands, and `git handoff help COMMAND` explains one. git takes `git handoff --help` as a request for the man page, which npm 12 and Windows do not install.",
    table(
      ["command", "job"],
      [...catalog].map(([name, { summary }]) => [`[\`${name}\`](#${name})`, summary]),
    ),
    'Results go to standard output, and everything else to standard error. With `--json`, a failure prints `{"error": {"code", "message", "hint"}}`. [How a `HANDOFF` is chosen](handoffs.md#choosing-a-handoff) is the same for every command.',
    table(["exit status", "meaning"], PROGRAM.exitStatuses),
    table(
      ["variable", "effect"],
      PROGRAM.variables.map(([name, effect]) => [`\`${name}\``, effect]),
    ),
    ...[...catalog].flatMap(([name, command]) => section(name, command)),
  ];
  return `${parts.join("\n\n")}\n`;
}

function section(name: string, command: Command): string[] {
  const rows = argumentsOf(command).map(([syntax, meaning]) => [`\`${syntax}\``, meaning]);
  const examples = command.examples.map(({ command, purpose }) => `# ${purpose}\n${command}`);
  return [
    `## ${name}`,
    `\`${synopsisOf(name, command)}\``,
    command.description,
    ...(rows.length > 0 ? [table(["argument", "meaning"], rows)] : []),
    ...(examples.length > 0 ? [`\`\`\`sh\n${examples.join("\n")}\n\`\`\``] : []),
  ];
}

function table(header: string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}
