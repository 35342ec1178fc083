import { HandoffError } from "../../base/errors.ts";
import {
  type Command,
  EXIT,
  HANDOFF_OPERAND,
  JSON_OPTION,
  NO_FETCH_OPTION,
  PULL_OPTION,
  REMOTE_OPTION,
} from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { FROM_OPTION, readingFrom } from "../find/from-option.ts";
import { FORMATS, type ShowOptions, showHandoff, showRemoteHandoff, VIEWS } from "./show.ts";

type Flags = ShowOptions & { expand?: string; from?: string; json?: boolean };

export const command: Command<Flags> = {
  summary: "Read a handoff",
  description:
    "Prints a handoff, by default the newest of the current branch. It fetches first if nothing matches, or if the last fetch is over five minutes old.",
  operands: [HANDOFF_OPERAND],
  options: [
    {
      syntax: "--view <VIEW>",
      description: "for whom: the next agent (the default), a reviewer, or a reader of the conversation",
      choices: VIEWS,
    },
    {
      syntax: "--format <FORMAT>",
      description: "a view in Markdown (the default), the bundle itself, or the review as one page",
      choices: FORMATS,
    },
    { syntax: "--max-bytes <N>", description: "the budget of a Markdown view (default: 16384)", value: "count" },
    { syntax: "--expand <REF>", description: "give one entry uncut, from its session on this machine" },
    PULL_OPTION,
    FROM_OPTION,
    REMOTE_OPTION,
    NO_FETCH_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff show", purpose: "Read the brief for this branch" },
    { command: "git handoff show discounts --view review", purpose: "Review what was asked and checked on a branch" },
    { command: "git handoff show 3f9c --expand 0:42", purpose: "See a command with its output" },
    {
      command: "git handoff show discounts --from https://example.com/acme/shop.git",
      purpose: "Read one with no clone",
    },
  ],

  async run(terminal, [selector], { expand, json, from, ...flags }) {
    if (json && (flags.format ?? "json") !== "json") throw clash("--json", `--format ${flags.format}`);
    if (flags.pr !== undefined && (from ?? expand) !== undefined)
      throw clash("--pr", from === undefined ? "--expand" : "--from");
    const options = { ...flags, selector, format: json ? "json" : flags.format } as const;
    if (expand !== undefined) return printExpansion(terminal, expand, { ...options, from });
    const project = await terminal.openProject();
    const { text, notices } = await (from === undefined
      ? showHandoff(project, options)
      : readingFrom(flags, (signal) => showRemoteHandoff(project, { ...options, from, signal })));
    terminal.note(...notices);
    if (options.format === "json" || options.format === "html") terminal.print(text);
    else await terminal.page(text);
    return EXIT.done;
  },
};

async function printExpansion(terminal: Terminal, ref: string, options: Flags): Promise<number> {
  const { from, view, maxBytes, format = "md" } = options;
  if (from !== undefined) throw clash("--expand", "--from");
  if (view) throw clash("--expand", "--view");
  if (maxBytes) throw clash("--expand", "--max-bytes");
  if (format !== "md" && format !== "json") throw clash("--expand", `--format ${format}`);
  const [project, { expandHandoff, renderExpansion }] = await Promise.all([
    terminal.openProject(),
    import("./expand.ts"),
  ]);
  const { notices, ...expansion } = await expandHandoff(project, { ...options, ref });
  terminal.note(...notices);
  if (format === "json") terminal.json(expansion);
  else await terminal.page(renderExpansion(expansion.entries));
  return EXIT.done;
}

function clash(one: string, other: string): HandoffError {
  return new HandoffError("usage", `${one} cannot be used with ${other}.`, { hint: "Leave out one of them." });
}
