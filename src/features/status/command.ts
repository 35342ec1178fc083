import { UNSIGNED } from "../../core/bundle/signature.ts";
import {
  type Command,
  EXIT,
  HANDOFF_OPERAND,
  JSON_OPTION,
  NO_FETCH_OPTION,
  REMOTE_OPTION,
} from "../../terminal/command.ts";
import type { ChooseOptions } from "../find/find.ts";
import { renderStatus } from "./report.ts";
import { checkHandoff } from "./status.ts";

const NO_REPOSITORY = {
  id: null,
  state: "unavailable",
  reason: "This folder is not in a git repository, or git is not installed.",
  changed_paths: [],
  tests: [],
  writers: [],
  superseded_by: [],
  signature: UNSIGNED,
};

export const command: Command<ChooseOptions & { json?: boolean }> = {
  summary: "Compare a handoff with the workspace as it is now",
  description:
    "Says which files differ from the handoff's, whether each test result still holds, and who signed it. It exits with 3 if the handoff is stale, its signature is bad, or an agent is still working here.",
  operands: [HANDOFF_OPERAND],
  options: [REMOTE_OPTION, NO_FETCH_OPTION, JSON_OPTION],
  examples: [
    { command: "git handoff status", purpose: "Is this branch's handoff still true?" },
    { command: "git handoff status 3f9c --json", purpose: "The same for one handoff, for a script" },
  ],

  async run(terminal, [selector], flags) {
    const project = await terminal.openProject();
    if (!project.repository && selector === undefined) {
      if (flags.json) terminal.json(NO_REPOSITORY);
      else terminal.print(`unavailable: ${NO_REPOSITORY.reason} Run it in your project's clone.`);
      return EXIT.done;
    }
    const { handoff, status, file, notices } = await checkHandoff(project, { ...flags, selector });
    terminal.note(...notices);
    if (flags.json) terminal.json(status);
    else terminal.print(renderStatus(status, handoff.bundle, file ? selector : undefined));
    const isSuspect = status.state === "stale" || status.signature.state === "bad";
    return isSuspect || status.writers.length > 0 ? EXIT.lookFirst : EXIT.done;
  },
};
