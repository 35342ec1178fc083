import type { Catalog, Command, Option } from "../../terminal/command.ts";
import { parserOf } from "../parse.ts";

/** What the help, the man page and the command reference say of the program as a whole. */
export const PROGRAM = {
  summary: "hand a coding agent's work to another agent, machine or reviewer",
  description:
    "Saves what you asked a coding agent, what it did and what was tested as a small, redacted handoff in git, so that another agent, machine or person can carry on. It calls no model, and only reads the agent's history. With no command, it shows this branch's handoff, the recent sessions and the next step.",
  examples: [
    { command: "git handoff export --push", purpose: "Where the agent stopped: hand its session over" },
    { command: "git handoff resume --in claude", purpose: "In any clone: check the handoff and start an agent on it" },
    { command: "git handoff pr", purpose: "Show a reviewer what was asked and what was checked" },
    { command: "git handoff init", purpose: "Save handoffs automatically from now on" },
  ],
  exitStatuses: [
    ["0", "done"],
    ["1", "failed"],
    ["2", "bad usage"],
    ["3", "look first: a stale handoff, an agent still at work, work that does not apply, or a missing check"],
  ],
  variables: [
    ["HANDOFF=0", "turns every hook off"],
    ["GIT_HANDOFF_TOKEN", "is sent to the server that --from names, if it asks for one"],
    ["NO_COLOR", "turns colour off, as git's color.ui does"],
    ["GIT_PAGER, PAGER", "choose the pager, as they do for git"],
  ],
  files: [
    [".handoffrc", "the repository's settings, which can only tighten"],
    ["~/.config/git-handoff/config.yaml", "your own settings; handoff.* in git's config wins over them"],
    [".git/handoff/hooks.log", "the errors of hooks, which `git handoff doctor` shows"],
  ],
} as const;

const FORWARDED = "-- ARGS...";

export function synopsisOf(name: string, command: Command): string {
  return `git handoff ${name} ${usageOf(command)}`.trimEnd();
}

function usageOf({ operands = [], options, forwards }: Command): string {
  const syntaxes = operands.map(({ syntax }) => syntax);
  const words = [
    options.length > 0 && "[FLAGS]",
    syntaxes.includes("<COMMAND...>") && "--",
    ...syntaxes,
    forwards && `[${FORWARDED}]`,
  ];
  return words.filter(Boolean).join(" ");
}

/** Operands and flags, each with its meaning. */
export function argumentsOf({
  operands = [],
  options,
  forwards,
}: Pick<Command, "operands" | "options" | "forwards">): [syntax: string, meaning: string][] {
  const forwarded = forwards ? [{ syntax: FORWARDED, description: forwards }] : [];
  return [...operands, ...options, ...forwarded].map(({ syntax, description, choices }: Option) => [
    syntax,
    choices ? `${description} (${choices.join(", ")})` : description,
  ]);
}

export function generalHelp(catalog: Catalog): string {
  const parser = parserOf(undefined, { options: [] }).usage("[COMMAND] [FLAGS]").description(PROGRAM.description);
  for (const [name, { summary }] of catalog) parser.command(name).summary(summary);
  return [
    parser.helpInformation(),
    ...examples(PROGRAM.examples),
    "`git handoff help COMMAND` explains one command.",
  ].join("\n");
}

export function commandHelp(name: string, command: Command): string {
  const parser = parserOf(name, command).usage(usageOf(command)).description(command.description);
  return [parser.helpInformation(), ...examples(command.examples)].join("\n").trimEnd();
}

function examples(list: readonly Command["examples"][number][]): string[] {
  const entries = list.map(({ command, purpose }) => `  # ${purpose}\n  ${command}\n`);
  return entries.length > 0 ? [`Examples:\n${entries.join("")}`] : [];
}
