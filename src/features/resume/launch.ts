import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/index.ts";
import { HandoffError, messageOf } from "../../base/errors.ts";
import { removeFile } from "../../base/files.ts";
import { findProgram, spawnProgram } from "../../base/programs.ts";
import { launchPrompt, type ResumeMarker } from "../../core/bundle/resume-marker.ts";
import { REVIEWER_MARK } from "../../core/bundle/reviewer-text.ts";
import { ownPath } from "../../git/own-files.ts";
import { withoutGitLocation } from "../../git/repository.ts";
import type { Project } from "../../project/project.ts";

interface InstalledAgent {
  agent: Agent;
  executable: string;
}

const KEPT_BRIEFS = 10;

export async function findAgent({ context }: Project, name: string): Promise<InstalledAgent> {
  const agent = agentNamed(name);
  const [program = name] = agent.startCommand("");
  const executable = findProgram(program, context);
  if (executable) return { agent, executable };
  throw new HandoffError(
    "no-agent",
    `${agent.label} is not installed: \`${program}\` is not on PATH. Nothing was changed.`,
    {
      hint: "Install it, or run `git handoff resume` without --in and give the brief to any agent.",
    },
  );
}

/** Starts a fresh session on the brief, and resolves to the agent's exit status. The brief is a file, so no text of a bundle is in a command line. */
export function startAgent(
  project: Project,
  { agent, executable }: InstalledAgent,
  brief: string,
  marker: ResumeMarker,
  instruction: string | undefined,
): Promise<number> {
  const briefFile = saveBrief(project, brief);
  const [, ...args] = agent.startCommand(launchPrompt(briefFile, marker, instruction));
  const { cwd, env } = project.context;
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
    if (brief.includes(REVIEWER_MARK)) removeFile(briefFile);
  });
}

/** Beside git's own files, where an agent may read and `git status` does not look; else in a private temporary folder. */
function saveBrief({ repository, context }: Project, brief: string): string {
  const write = (folder: string): string => {
    const path = join(folder, `brief-${context.now().getTime()}-${process.pid}.md`);
    writeFileSync(path, `${brief}\n`, { mode: 0o600 });
    return path;
  };
  try {
    if (repository) return write(tidied(ownPath(repository, "briefs")));
  } catch {
    // A sandbox can make `.git` read-only.
  }
  return write(mkdtempSync(join(tmpdir(), "git-handoff-")));
}

function tidied(folder: string): string {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder).sort().slice(0, -KEPT_BRIEFS)) removeFile(join(folder, name));
  return folder;
}
