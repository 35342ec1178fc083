import { resolve } from "node:path";
import type { CommandMoment, HookCall, SessionName } from "../../../agents/agent.ts";
import { agentNamed, hookDialect } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { parseJson } from "../../../base/json.ts";
import type { CommandResult } from "../../../core/bundle/events.ts";
import { analyzeCommand, type CommandFacts } from "../../../core/checks/analyze.ts";
import { holdsReport } from "../../../core/checks/evidence.ts";
import type { Project } from "../../../project/project.ts";
import { redactorFor } from "../../../project/redactor.ts";
import { recordRun } from "../../../workspace/journal.ts";
import { stashOnHead } from "../../../workspace/put-aside.ts";
import { readWorktree, type WorktreeState } from "../../../workspace/workspace.ts";
import { judgeObserved, worktreeOfTests } from "../../run/observation.ts";
import { readableFolders, realPathOf } from "../../sessions/readable-folders.ts";
import { findHookSession, type HookProject, openHookProject, rememberTestCommands } from "./hook-project.ts";
import { type Marks, markName, marksIn, replaceMark, takeMark } from "./marks.ts";
import { isObservable } from "./observable.ts";

/** What the hook before a command leaves for the hook after it. */
interface Started {
  started_at: string;
  /** Where the command line began. Claude Code's later payload names where it ended. */
  cwd: string;
  before: WorktreeState;
}

interface TestCall {
  session: SessionName;
  moment: CommandMoment;
  facts: CommandFacts;
}

/** A command that was refused, or whose agent was killed, never reports its end. */
const STARTED_LIFETIME_MS = 24 * 60 * 60_000;

/** Records a test run against its tree. A run that it cannot vouch for is left to the session's history. */
export async function observeCommand(context: Context, call: HookCall, moment: CommandMoment): Promise<void> {
  const project = await openHookProject(context, call.cwd);
  if (!project) return;
  rememberTestCommands(project);
  const testCommands = project.settings.tests.commands;
  const facts = analyzeCommand(moment.command, testCommands);
  if (facts.test?.location.doubt || !isObservable(moment.command, testCommands)) return;
  const testCall = { session: call.session, moment, facts };
  await (moment.result ? finish(project, testCall, moment.result) : start(project, testCall));
}

async function start(project: HookProject, call: TestCall): Promise<void> {
  const { cwd, now } = project.context;
  const repository = await worktreeOfTests(project, cwd, call.facts.test);
  if (!repository) return;
  const before = await readWorktree(repository);
  const started: Started = { started_at: now().toISOString(), cwd, before };
  // Where calls have no id, one that was refused has left a mark of the same name.
  replaceMark(startedRuns(project), nameOf(call), JSON.stringify(started));
}

async function finish(project: HookProject, call: TestCall, reported: CommandResult): Promise<void> {
  const { session, moment, facts } = call;
  const at = project.context.now().toISOString();
  const started = parseJson(takeMark(startedRuns(project), nameOf(call)) ?? "") as Started | undefined;
  if (!started) return;
  const repository = await worktreeOfTests(project, started.cwd, facts.test);
  if (!repository) return;

  const { started_at } = started;
  const { resultIsInSession } = await hookDialect(session.provider);
  const [after, stash, redactor, recorded] = await Promise.all([
    readWorktree(repository),
    stashOnHead(repository),
    redactorFor(project, [repository.cwd]),
    resultIsInSession ? recordedCall(project, session, { command: moment.command, started_at }) : undefined,
  ]);
  const result = recorded?.result ?? reported;
  if (facts.test?.needsReport && !holdsReport(result)) return;
  // Codex's payload names the session's folder, even if the call named another.
  const cwd = resolve(started.cwd, recorded?.cwd ?? ".");
  const run = judgeObserved(
    { command: moment.command, test: facts.test, result, cwd, root: realPathOf(repository.cwd) },
    { home: project.context.home, testCommands: project.settings.tests.commands, redactor },
  );
  const trees = treesOf(run.outcome, facts, started.before, after);
  if (trees) recordRun(repository, { ...run, started_at, at, session, stash, ...trees }, redactor);
}

/**
 * The tree that a run checked, and the one that shows whether it held still. An observed run takes the place of the
 * history's, so there are none where the history may know more.
 */
function treesOf(
  outcome: string,
  { writes, mayWrite }: CommandFacts,
  before: WorktreeState,
  after: WorktreeState,
): { before: WorktreeState; fingerprintAfter: string | null } | undefined {
  if (outcome === "unknown") return undefined;
  const editsFirst = mayWrite === "before-test" || writes.some(({ beforeTest }) => beforeTest);
  const editsLast = mayWrite === "after-test" || writes.some(({ beforeTest }) => !beforeTest);
  if (before.fingerprint === after.fingerprint || !(editsFirst || editsLast))
    return { before, fingerprintAfter: after.fingerprint };
  // The line's own edits hide any others, so a pass cannot be vouched for. A failure must not be lost for that.
  if (outcome === "passed") return undefined;
  const checked = editsFirst ? after : before;
  return { before: checked, fingerprintAfter: editsFirst && editsLast ? null : checked.fingerprint };
}

function startedRuns({ repository }: HookProject): Marks {
  return marksIn(repository, "started-runs", STARTED_LIFETIME_MS);
}

function nameOf({ session, moment }: TestCall): string {
  return markName(session.provider, session.id, moment.callId, moment.command);
}

/**
 * Where a command that has just ended ran and how it ended, by the session's own records, where the payload has
 * neither. There is no result unless exactly one run of that command has ended there since it started.
 */
async function recordedCall(
  project: Project,
  name: SessionName,
  { command, started_at }: { command: string; started_at: string },
): Promise<{ cwd: string | undefined; result: CommandResult | undefined } | undefined> {
  const session = await findHookSession(project, await readableFolders(project), name);
  if (!session) return undefined;
  const calls = new Map<string | undefined, string | undefined>();
  const ended: { cwd: string | undefined; result: CommandResult }[] = [];
  let latest: string | undefined;
  const reader = await agentNamed(session.provider).reader();
  await reader.read(project.context, session, (event) => {
    if (event.kind === "command" && event.command === command) {
      latest = event.cwd;
      calls.set(event.id, event.cwd);
    } else if (event.kind !== "result" || !calls.has(event.id)) return;
    const { id, result, at } = event;
    if (result && Date.parse(at ?? "") >= Date.parse(started_at)) ended.push({ cwd: calls.get(id), result });
  });
  return ended.length === 1 ? ended[0] : { cwd: latest, result: undefined };
}
