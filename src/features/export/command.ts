import { basename } from "node:path";
import { badUsage, HandoffError } from "../../base/errors.ts";
import { shortId } from "../../base/text.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import {
  HOST_SECTIONS,
  type HostSection,
  type HostStatements,
  OMITTABLE_SECTIONS,
  SECTIONS,
} from "../../core/bundle/sections.ts";
import { type Project, requireRepository } from "../../project/project.ts";
import {
  type Command,
  EXIT,
  JSON_OPTION,
  type Option,
  PROVIDER_OPTION,
  REMOTE_OPTION,
} from "../../terminal/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { type ExportOptions, exportHandoff } from "./export.ts";
import { describeExport } from "./report.ts";

type Flags = Pick<
  ExportOptions,
  | "provider"
  | "file"
  | "via"
  | "dryRun"
  | "output"
  | "maxBytes"
  | "omit"
  | "parent"
  | "newTask"
  | "close"
  | "resolve"
  | "withChanges"
  | "remote"
> &
  Partial<Record<(typeof SECTIONS)[HostSection]["host"]["flag"], string[]>> & {
    /** False after `--no-session`. */
    session?: string | false;
    threadId?: string;
    all?: boolean;
    since?: string;
    fetch?: false;
    objective?: string;
    summary?: string;
    push?: boolean;
    yes?: boolean;
    json?: boolean;
  };

const STANDARD_OUTPUT = "-";

export const command: Command<Flags> = {
  summary: "Turn an agent's session into a handoff, and store it",
  description:
    "Makes a redacted handoff from a session and the state of git, and stores it in this clone. By default it takes the session that runs the command, or else this worktree's newest. Nothing leaves the machine without --push. Flags that add a statement, such as --next, can be repeated.",
  operands: [{ syntax: "[AGENT_ID]", description: "a DevSpace agent id, such as agt_1a2b3c4d" }],
  options: [
    PROVIDER_OPTION,
    { syntax: "--session <ID>", description: "this session; the start of its id is enough" },
    { syntax: "--thread-id <ID>", description: "the same as --session" },
    {
      syntax: "--file <PATH>",
      description: "read this session file, wherever its session ran; --session chooses in a database",
    },
    { syntax: "--no-session", description: "read no session: only the workspace and what the flags say" },
    { syntax: "--all", description: "store a handoff for each past session that has none; nothing is published" },
    { syntax: "--since <AGE>", description: "with --all: only sessions that were active within this age, such as 30d" },
    { syntax: "--no-fetch", description: "with --all: do not ask the remote which sessions have a handoff" },
    {
      syntax: "--via <ROUTE>",
      description:
        "how to read a Codex thread; `codex app-server` updates its own databases and shows less than the files",
      choices: ["files", "app-server"],
    },
    { syntax: "--dry-run", description: "print the bundle and store nothing" },
    {
      syntax: "--output <FILE>",
      description:
        "write a file instead of storing; carried work goes to FILE.patch and FILE.commits; - is standard output",
    },
    {
      syntax: "--max-bytes <N>",
      description: "the bundle's budget, from 4096 to 1048576 (default: 32768)",
      value: "count",
    },
    {
      syntax: "--omit <SECTIONS>",
      description: 'leave these out, in later handoffs of the task too, until --omit ""',
      value: "list",
      choices: OMITTABLE_SECTIONS,
    },
    { syntax: "--objective <TEXT>", description: "what the task is for, in place of the opening request" },
    ...HOST_SECTIONS.map((name) => SECTIONS[name].host).map(
      ({ flag, help }): Option => ({ syntax: `--${flag} <TEXT>`, description: help, value: "repeated" }),
    ),
    {
      syntax: "--resolve <TEXT>",
      description: "remove the inherited next action, blocker, question or constraint that holds this text",
      value: "repeated",
    },
    { syntax: "--summary <FILE>", description: "take statements from YAML, JSON or Markdown; - is standard input" },
    { syntax: "--parent <HANDOFF>", description: "continue the task of this handoff" },
    { syntax: "--new-task", description: "start a task, though the session has one" },
    { syntax: "--close", description: "mark the task as done" },
    { syntax: "--with-changes", description: "carry unpushed commits and uncommitted changes" },
    { syntax: "--push", description: "publish this one handoff at once" },
    { syntax: "--yes", description: "do not ask before the first push to a remote, and accept new recipients" },
    REMOTE_OPTION,
    JSON_OPTION,
  ],
  examples: [
    { command: "git handoff export --push", purpose: "Hand over the newest session" },
    { command: "git handoff export --all --since 30d", purpose: "Keep last month's sessions" },
    { command: "git handoff export --dry-run", purpose: "See what would be stored" },
    {
      command: 'git handoff export --with-changes --next "Reject expired codes"',
      purpose: "Take the uncommitted work along, with a note",
    },
  ],

  async run(terminal, [agent], flags) {
    if (flags.all) {
      await (await import("./all-command.ts")).runExportAll(terminal, agent, flags);
      return EXIT.done;
    }
    const project = await terminal.openProject();
    checkFlags(flags);
    if (flags.push) checkPushable(project, flags);
    const { handoff, outcome, notices } = await exportHandoff(project, {
      ...flags,
      ...(flags.output === STANDARD_OUTPUT && { output: undefined, dryRun: true }),
      agent,
      session: typeof flags.session === "string" ? flags.session : flags.threadId,
      noSession: flags.session === false,
      statements: await statementsFrom(project, flags),
      pick:
        !flags.json && terminal.interactive
          ? async (sessions) => (await import("../sessions/picker.ts")).pickInTerminal(project, sessions)
          : undefined,
    });
    terminal.note(...notices);

    const isPrinted = outcome === "preview";
    if (!isPrinted) {
      const report = describeExport(handoff.bundle, outcome);
      if (flags.json) terminal.note(report);
      else terminal.print(report);
    }
    if (flags.push && !isPrinted) await publish(terminal, project, handoff.bundle.id, flags);
    else if (outcome === "stored") terminal.note(nextSteps(project, handoff.bundle));
    if (flags.json) terminal.json(handoff.document);
    else if (isPrinted) terminal.print(handoff.text.trimEnd());
    return EXIT.done;
  },
};

/** Without an id, `push` looks only at this worktree's branch. */
function nextSteps({ repository }: Project, { id, workspace }: Bundle): string {
  const operand = workspace.git && workspace.name === basename(repository?.root ?? "") ? "" : ` ${shortId(id)}`;
  return `\`git handoff show${operand}\` reads it. It stays in this clone until \`git handoff push${operand}\`.`;
}

function checkFlags({ session, threadId, output, withChanges, since, fetch }: Flags): void {
  if (since !== undefined)
    throw badUsage("--since chooses among the sessions of --all.", "Add --all, or leave out --since.");
  if (fetch === false) throw badUsage("--no-fetch goes with --all.", "Add --all, or leave out --no-fetch.");
  if (session !== undefined && threadId !== undefined && session !== threadId) {
    throw badUsage(
      `--thread-id contradicts ${session === false ? "--no-session" : "--session"}.`,
      "Give only one of them.",
    );
  }
  if (output === STANDARD_OUTPUT && withChanges) {
    throw badUsage(
      "The patch cannot go to standard output beside the bundle.",
      "Give --output a file: the work then goes to FILE.patch.",
    );
  }
}

function checkPushable(project: Project, { output }: Flags): void {
  requireRepository(project);
  if (output === undefined) return;
  throw new HandoffError("usage", "--output writes a file instead of storing, so there is nothing to push.", {
    hint: "Give either --output or --push.",
  });
}

async function statementsFrom({ context }: Project, flags: Flags): Promise<HostStatements> {
  const summary =
    flags.summary === undefined ? {} : await (await import("./summary/read.ts")).readSummary(context, flags.summary);
  const statements: HostStatements = { objective: flags.objective ?? summary.objective };
  for (const section of HOST_SECTIONS)
    statements[section] = [...(summary[section] ?? []), ...(flags[SECTIONS[section].host.flag] ?? [])];
  return statements;
}

async function publish(terminal: Terminal, project: Project, id: string, { remote, yes, json }: Flags): Promise<void> {
  const [{ pushHandoffs }, { describePush }] = await Promise.all([
    import("../sync/push.ts"),
    import("../sync/report.ts"),
  ]);
  const confirm = terminal.interactive && !yes ? terminal.confirm : undefined;
  const result = await pushHandoffs(project, {
    ids: [id],
    justMade: true,
    remote,
    yes,
    confirm,
    canPrompt: terminal.interactive,
    notify: terminal.note,
  });
  if (json) terminal.note(describePush(result));
  else terminal.print(describePush(result));
  terminal.warn(...result.notices);
}
