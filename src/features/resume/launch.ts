import { once } from "node:events";
import { constants } from "node:os";
import { parse } from "node:path";
import { createInterface } from "node:readline";
import type { Agent } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/index.ts";
import type { Context } from "../../base/context.ts";
import { badUsage, HandoffError, messageOf } from "../../base/errors.ts";
import { findProgram, spawnProgram } from "../../base/programs.ts";
import { PROMPT } from "../../config/settings.ts";
import { launchPrompt, type ResumeMarker } from "../../core/bundle/resume-marker.ts";
import { REVIEWER_MARK } from "../../core/bundle/reviewer-text.ts";
import { withoutGitLocation } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import { saveBrief } from "./brief-file.ts";

/** Starts a fresh session on the brief, and resolves to the agent's exit status. */
type Start = (
  brief: string,
  marker: ResumeMarker,
  instruction: string | undefined,
  tell: (notice: string) => void,
) => Promise<number>;

type Launch = Pick<Agent, "label" | "startCommand" | "briefFolder" | "startsDetached">;

/** A program that succeeds this soon has only opened a window, in which the brief is yet to be read. */
const OPENS_WINDOW_MS = 10_000;

/** Throws unless the agent can be started, so that nothing is changed in vain. `extra` are the user's own arguments. */
export async function findAgent(project: Project, name: string, extra: readonly string[]): Promise<Start> {
  const { context, settings } = project;
  const launch = await launchOf(project, name);
  const [program = name] = launch.startCommand("", "");
  const executable = findProgram(program, context);
  if (!executable) {
    const mend = settings.launch.has(name) ? `Correct your setting launch.${name}` : "Install it";
    throw new HandoffError(
      "no-agent",
      `${launch.label} is not installed: \`${program}\` is not on PATH. Nothing was changed.`,
      { hint: `${mend}, or run \`git handoff resume\` without --in and give the brief to any agent.` },
    );
  }

  return async (brief, marker, instruction, tell) => {
    // A file, so that no text of a bundle is in a command line.
    const file = await saveBrief(project, launch.briefFolder, brief);
    const prompt = launchPrompt(file.path, marker, instruction);
    const [, ...args] = launch.startCommand(prompt, file.path);
    if (!args.some((arg) => arg.includes(prompt))) {
      tell(
        `${launch.label} takes a first prompt only in a mode that approves every tool. Paste this into it:\n${prompt}`,
      );
      // The agent's screen may cover it.
      if (process.stdin.isTTY) {
        tell("Copy it, then press Enter.");
        await nextLine();
      }
    }
    const startedAt = performance.now();
    let isStillNeeded = false;
    try {
      // Last, because a flag that takes several values would take the prompt for one.
      const status = await runToEnd(context, executable, [...args, ...extra]);
      isStillNeeded = status === 0 && performance.now() - startedAt < OPENS_WINDOW_MS;
      return status;
    } finally {
      const isUnread = launch.startsDetached && isStillNeeded;
      if ((brief.includes(REVIEWER_MARK) && !isUnread) || (file.isLent && !isStillNeeded)) file.remove();
    }
  };
}

async function launchOf(project: Project, name: string): Promise<Launch> {
  const named = AGENTS.find((agent) => agent.name === name);
  const command = project.settings.launch.get(name);
  if (!command) {
    if (named) return named;
    const names = new Set([...AGENTS.map((agent) => agent.name), ...project.settings.launch.keys()]);
    throw badUsage(
      `There is no agent ${JSON.stringify(name)}.`,
      `Choose from ${[...names].join(", ")}, or say how to start another with the setting launch.NAME.`,
    );
  }
  await refuseTrackedConfig(project, name);
  // No shell runs it, and settings are copied between machines.
  const words = command.map((word) => word.replace(/^~(?=[\\/])/, () => project.context.home));
  const program = parse(command[0] ?? "").name;
  const { briefFolder } = AGENTS.find((agent) => agent.startCommand("", "")[0] === program) ?? named ?? {};
  return {
    label: named?.label ?? name,
    startCommand: (prompt) => words.map((word) => word.replaceAll(PROMPT, () => prompt)),
    ...(briefFolder && { briefFolder }),
  };
}

/** A tracked folder can pose as a bare repository. Inside it, git takes the folder's `config` for the user's. */
async function refuseTrackedConfig({ context, repository }: Project, name: string): Promise<void> {
  if (!repository || (await askGit(context, ["-c", "safe.bareRepository=explicit", "rev-parse", "--git-dir"]))) return;
  throw badUsage(
    `launch.${name} is not used inside a bare repository, whose config could have come with a clone.`,
    "Run the command in a worktree.",
  );
}

async function nextLine(): Promise<void> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  await Promise.race([once(lines, "line"), once(lines, "close")]);
  lines.close();
}

function runToEnd({ cwd, env }: Context, executable: string, args: string[]): Promise<number> {
  const child = spawnProgram(executable, args, { cwd, env: withoutGitLocation(env), stdio: "inherit" });
  // The terminal sends Ctrl-C to the agent itself, which may well go on.
  const handlers = { SIGINT: () => {}, SIGTERM: () => child.kill("SIGTERM"), SIGHUP: () => child.kill("SIGHUP") };
  for (const [signal, handler] of Object.entries(handlers)) process.on(signal, handler);
  return new Promise<number>((resolve, reject) => {
    child.on("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    child.on("error", (cause) =>
      reject(
        new HandoffError("no-agent", `Cannot start ${executable}: ${messageOf(cause)}.`, {
          hint: "Check that the agent starts when you run it yourself.",
          cause,
        }),
      ),
    );
  }).finally(() => {
    for (const [signal, handler] of Object.entries(handlers)) process.off(signal, handler);
  });
}
