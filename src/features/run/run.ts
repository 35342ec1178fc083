import type { Context } from "../../base/context.ts";
import { HandoffError, messageOf, systemCodeOf } from "../../base/errors.ts";
import { findProgram } from "../../base/programs.ts";
import { quoteWords } from "../../base/text.ts";
import { DEFAULT_SETTINGS } from "../../config/settings.ts";
import { analyzeDeclared, type CommandFacts } from "../../core/checks/analyze.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import { openProject, type Project, requireRepository } from "../../project/project.ts";
import { redactorFor } from "../../project/redactor.ts";
import { type JournalEntry, recordRun } from "../../workspace/journal.ts";
import { stashOnHead } from "../../workspace/put-aside.ts";
import { readWorktree, type WorktreeState } from "../../workspace/workspace.ts";
import { realPathOf } from "../sessions/readable-folders.ts";
import { callingSessions } from "../sessions/scan.ts";
import { judgeObserved, worktreeOfTests } from "./observation.ts";
import { type Ending, passThrough } from "./pass-through.ts";

interface RunResult {
  /** The command's exit status, as a shell reports it. */
  status: number;
  /** Null if the run could not be recorded; a notice then says why. */
  run: JournalEntry | null;
  notices: string[];
}

const SHELL_STATUS = { notFound: 127, notExecutable: 126 } as const;
const SECRET_VARIABLE = /TOKEN|SECRET|PASSW|_KEY$/i;

/** As `openProject`, but nothing that is wrong with the config or the repository keeps a command from running. */
export async function openProjectForRun(context: Context): Promise<Project> {
  try {
    return await openProject(context);
  } catch (error) {
    const repository = await openRepository(context).catch(() => null);
    return { context, repository, settings: DEFAULT_SETTINGS, notices: [`${explain(error)} The defaults apply.`] };
  }
}

/** Runs a check on this process's input and output, and records its result against the tree that it checked. */
export async function runCheck(project: Project, { command }: { command: readonly string[] }): Promise<RunResult> {
  const [program, ...args] = command;
  if (!program)
    throw new HandoffError("usage", "No command was given.", { hint: "Try `git handoff run -- npm test`." });
  const notices = [...(project.notices ?? [])];
  const notRecorded = (error: unknown) => {
    notices.push(`The run was not recorded. ${explain(error)}`);
    return null;
  };
  const line = quoteWords(command);
  const start = await lookBefore(project, line).catch(notRecorded);
  const started_at = project.context.now().toISOString();
  let ending: Ending;
  try {
    ending = await passThrough([program, ...args], project.context);
  } catch (error) {
    return cannotStart(program, error, project.context);
  }
  const run = start && (await record(project, { ...start, line, started_at, ending }).catch(notRecorded));
  if (run && start?.before.problem) notices.push(start.before.problem);
  if (run?.tree_moved) {
    notices.push(
      "Files changed while the command ran, so its result validates no tree. If it writes them itself, add them to .gitignore.",
    );
  }
  return { status: ending.status, run, notices };
}

interface Start {
  test: CommandFacts["test"];
  /** The worktree that is checked, which need not be the one that the command starts in. */
  repository: Repository;
  before: WorktreeState;
}

async function lookBefore(project: Project, line: string): Promise<Start> {
  const { context, settings } = project;
  const here = requireRepository(project);
  const { test } = analyzeDeclared(line, settings.tests.commands);
  const repository = (await worktreeOfTests({ context, repository: here }, context.cwd, test)) ?? here;
  return { test, repository, before: await readWorktree(repository) };
}

interface Observation extends Start {
  line: string;
  started_at: string;
  ending: Ending;
}

async function record(project: Project, observation: Observation): Promise<JournalEntry> {
  const { line, test, repository, before, started_at, ending } = observation;
  const { context, settings } = project;
  const at = context.now().toISOString();
  const [session = null] = callingSessions(context);
  const [after, stash, redactor] = await Promise.all([
    readWorktree(repository),
    stashOnHead(repository),
    redactorFor(project, [repository.cwd]),
  ]);
  // A check may print a bare value, which only its variable's name shows to be a secret.
  for (const [name, value] of Object.entries(context.env)) {
    if (SECRET_VARIABLE.test(name)) redactor.redact(`${name}=${value}`);
  }
  const testCommands = settings.tests.commands;
  const { exitCode, output, interrupted } = ending;
  const run = judgeObserved(
    {
      command: line,
      test,
      result: { exitCode, output, ended: interrupted || exitCode === null ? "interrupted" : undefined },
      cwd: realPathOf(context.cwd),
      root: realPathOf(repository.cwd),
      declared: true,
      env: context.env,
    },
    { home: context.home, testCommands, redactor },
  );
  return recordRun(
    repository,
    { ...run, started_at, at, session, stash, before, fingerprintAfter: after.fingerprint },
    redactor,
  );
}

function cannotStart(program: string, error: unknown, context: Context): RunResult {
  const code = systemCodeOf(error);
  if (code !== "ENOENT") {
    const notice = `Cannot start ${program} (${code ?? messageOf(error)}). Check that it is an executable file.`;
    return { status: SHELL_STATUS.notExecutable, run: null, notices: [notice] };
  }
  const advice = adviceOnMissing(program, context);
  return { status: SHELL_STATUS.notFound, run: null, notices: [`${program}: command not found. ${advice}`] };
}

function adviceOnMissing(program: string, context: Context): string {
  if (/[\s=]/.test(program)) return "No shell is involved: for a shell line, use `git handoff run -- sh -c 'LINE'`.";
  if (findProgram(`./${program}`, context)) return `To run the one in this folder, write ./${program}.`;
  return "Check its name, and that it is on PATH. Relative entries of PATH are not searched.";
}

function explain(error: unknown): string {
  return error instanceof HandoffError ? `${error.message} ${error.hint}` : messageOf(error);
}
