import {
  type Catalog,
  type Command,
  HANDOFF_OPERAND,
  JSON_OPTION,
  NO_FETCH_OPTION,
  PROVIDER_OPTION,
  PULL_OPTION,
  REMOTE_OPTION,
} from "../../terminal/command.ts";
import { argumentsOf, PROGRAM, synopsisOf } from "./help.ts";

type Definition = readonly [term: string, meaning: string];

/** The command reference under `docs/`. */
export function commandReference(catalog: Catalog): string {
  const options = [PROVIDER_OPTION, PULL_OPTION, REMOTE_OPTION, NO_FETCH_OPTION, JSON_OPTION];
  const shared = argumentsOf({ operands: [HANDOFF_OPERAND], options });
  const parts = [
    "<!-- Generated from the commands in src/ by `npm run docs`. -->",
    "# Commands",
    "`git handoff` alone shows this branch's handoff, the recent sessions and the next step. `git handoff help COMMAND` explains one command, with more examples.",
    [...catalog.keys()].map((name) => `[${name}](#${name})`).join(", "),
    'Results go to standard output, and messages to standard error. With `--json`, a failure prints `{"error": {"code", "message", "hint"}}`.',
    "Arguments that several commands take:",
    definitions(shared),
    "Exit status:",
    definitions(PROGRAM.exitStatuses),
    "Environment:",
    definitions(PROGRAM.variables),
    ...[...catalog].flatMap(([name, command]) => section(name, command, shared)),
  ];
  return `${parts.join("\n\n")}\n`;
}

function section(name: string, command: Command, shared: Definition[]): string[] {
  const isShared = (row: Definition): boolean =>
    shared.some(([term, meaning]) => term === row[0] && meaning === row[1]);
  const rows = argumentsOf(command);
  const own = rows.filter((row) => !isShared(row));
  const also = rows.filter(isShared).map(([term]) => `\`${term.replace(/ .*/, "")}\``);
  const lines = new Set([synopsisOf(name, command), ...command.examples.slice(0, 1).map((example) => example.command)]);
  return [
    `## ${name}`,
    `\`\`\`sh\n${[...lines].join("\n")}\n\`\`\``,
    command.description,
    ...(own.length > 0 ? [definitions(own)] : []),
    ...(also.length > 0 ? [`Takes ${also.join(", ")}.`] : []),
  ];
}

function definitions(rows: readonly Definition[]): string {
  return rows.map(([term, meaning]) => `- \`${term}\`: ${meaning}`).join("\n");
}
