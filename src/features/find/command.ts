import { agentLabel } from "../../agents/index.ts";
import { oneLine, shortId } from "../../base/text.ts";
import { age } from "../../base/time.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import { type Command, EXIT, JSON_OPTION, NO_FETCH_OPTION, REMOTE_OPTION } from "../../terminal/command.ts";
import { FROM_OPTION, readingFrom } from "./from-option.ts";
import { type ListOptions, listHandoffs } from "./list.ts";
import { TASK_STATES } from "./task-state.ts";

export const command: Command<ListOptions & { from?: string; json?: boolean }> = {
  summary: "List each task's newest handoff",
  description:
    "Lists the newest handoff of each task, on any branch, whether it was made here or fetched. With conditions, it lists each task's newest handoff that meets them all.",
  operands: [{ syntax: "[RANGE]", description: "only handoffs of these commits, such as main..HEAD" }],
  options: [
    { syntax: "--all", description: "list each task's earlier handoffs too" },
    { syntax: "--branch <NAME>", description: "only handoffs made on this branch" },
    { syntax: "--task <ID>", description: "every handoff of this task, or of this handoff's task" },
    { syntax: "--grep <TEXT>", description: "only handoffs that hold this text, in any letter case" },
    { syntax: "--path <PATH>", description: "only handoffs whose work changed this file or folder" },
    { syntax: "--state <STATE>", description: "only tasks in this state", choices: TASK_STATES },
    { syntax: "--since <AGE>", description: "only handoffs no older than this, such as 12h, 7d or 2w" },
    { syntax: "--limit <N>", description: "list at most N (default: 20)", value: "count" },
    FROM_OPTION,
    REMOTE_OPTION,
    NO_FETCH_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff list --state open --since 2w", purpose: "What is left to do?" },
    { command: "git handoff list main..HEAD", purpose: "The handoffs behind this branch's commits" },
    { command: "git handoff list --path src/cart.js", purpose: "Which tasks changed this file?" },
    { command: "git handoff list --from git@example.com:acme/shop.git", purpose: "Look before you clone" },
  ],

  async run(terminal, [range], { from, ...flags }) {
    const project = await terminal.openProject();
    const { handoffs, truncated, notices } = await (from === undefined
      ? listHandoffs(project, { ...flags, range, notify: terminal.note })
      : readingFrom(flags, async (signal) =>
          (await import("./remote/list.ts")).listRemoteHandoffs(project, { ...flags, range, from, signal }),
        ));
    const showsSigners = handoffs.some(({ signature }) => signature);
    const columns = (row: string[]): string[] => (showsSigners ? row : row.toSpliced(LIST_HEADER.indexOf("SIGNER"), 1));
    const rows = handoffs.map((handoff) => columns(listRow(handoff, terminal.context.now())));
    if (flags.json) terminal.json({ handoffs, truncated });
    else if (rows.length > 0) await terminal.table(columns(LIST_HEADER), rows);
    else if (flags.state || flags.since) terminal.note("No handoff meets these conditions.");
    else if (from === undefined) terminal.note("No handoff was found. `git handoff export` makes one.");
    else terminal.note("No handoff was found there. `git handoff push` publishes one.");
    terminal.warn(...notices);
    if (truncated && !flags.json) terminal.note("There are more: raise --limit, or narrow the list.");
    return EXIT.done;
  },
};

interface Listed {
  id: string;
  task: string;
  state: string;
  created_at: string;
  branch: string | null;
  provider: string | null;
  title: string;
  published: boolean;
  signature?: Signature;
  past?: true;
}

const LIST_HEADER = ["ID", "TASK", "STATE", "MADE", "BRANCH", "AGENT", "WHERE", "SIGNER", "TITLE"];
const NO_SIGNER = { none: "-", good: "-", "unknown-key": "(unknown key)", bad: "(BAD SIGNATURE)" };

function listRow(handoff: Listed, now: Date): string[] {
  return [
    shortId(handoff.id),
    shortId(handoff.task),
    handoff.past ? "past" : oneLine(handoff.state, 10),
    age(handoff.created_at, now),
    handoff.branch === null ? "-" : oneLine(handoff.branch, 40),
    handoff.provider === null ? "-" : agentLabel(handoff.provider),
    handoff.published ? "published" : "local",
    oneLine(handoff.signature?.signer ?? NO_SIGNER[handoff.signature?.state ?? "none"], 60),
    handoff.title,
  ];
}
