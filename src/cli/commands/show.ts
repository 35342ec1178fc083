import { openProject } from "../../api/project.ts";
import { FORMATS, type ShowOptions, showHandoff, VIEWS } from "../../api/show.ts";
import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../command.ts";

export const command: Command<ShowOptions & { expand?: string; json?: boolean }> = {
  summary: "Read a handoff",
  description:
    "Renders a handoff. With none named, that is the newest of the current branch, else that of the only open task. It fetches first when nothing matches, or when its knowledge is over five minutes old.",
  operands: [{ syntax: "[HANDOFF]", description: "a .yaml file, a branch, the start of an id, or a revision" }],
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
    REMOTE_OPTION,
    NO_FETCH_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff show", purpose: "Read the brief for this branch" },
    { command: "git handoff show discounts --view review", purpose: "Review what was asked and checked on a branch" },
    { command: "git handoff show 3f9c --expand 0:42", purpose: "See a command with its output" },
  ],

  async run(terminal, [selector], { expand, json, ...flags }) {
    const project = await openProject(terminal.context);
    const format = json ? "json" : flags.format;
    if (expand !== undefined) {
      const [{ expandHandoff }, { renderExpansion }] = await Promise.all([
        import("../../api/expand.ts"),
        import("../../views/expansion.ts"),
      ]);
      const { notices, ...expansion } = await expandHandoff(project, { ...flags, selector, ref: expand });
      terminal.note(...notices);
      if (format === "json") terminal.json(expansion);
      else await terminal.page(renderExpansion(expansion.entries));
      return EXIT.done;
    }
    const { text, notices } = await showHandoff(project, { ...flags, selector, format });
    terminal.note(...notices);
    if (format === "json" || format === "html") terminal.print(text);
    else await terminal.page(text);
    return EXIT.done;
  },
};
