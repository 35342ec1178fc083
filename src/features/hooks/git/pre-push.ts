import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { HandoffError } from "../../../base/errors.ts";
import { processStartTicks } from "../../../base/processes.ts";
import { spawnProgram, spawnProgramSync } from "../../../base/programs.ts";
import { OBJECT_ID } from "../../../core/bundle/handoff.ts";
import { currentBranch } from "../../../git/refs.ts";
import { codeRemotesFor } from "../../../git/remotes.ts";
import type { Repository } from "../../../git/repository.ts";
import { NO_PROMPTS } from "../../../git/unattended.ts";
import { noteWorker } from "../../../project/hook-workers.ts";
import { type Project, requireRepository } from "../../../project/project.ts";
import { callsIn, leaveMark, markName } from "../agent/marks.ts";
import type { Installation } from "../install/run-script.ts";

/** What git is about to send. Whether it does is known only afterwards. */
export interface AnnouncedPush {
  /** Where the code goes, which need not be where the handoffs go. */
  remote: string;
  /** The process id of `git push`; null where the system does not tell. */
  pusher: number | null;
  updates: BranchUpdate[];
}

export interface BranchUpdate {
  /** The local branch; null if a commit was pushed by another name. */
  branch: string | null;
  commit: string;
  remoteBranch: string;
  /** What the remote had before. */
  previous: string;
}

/** pre-push runs for a dry run and for a push that will be rejected too, so it only leaves a process to watch. */
export async function watchPush(
  project: Project,
  { node, program }: Installation,
  { remote, input }: { remote: string; input: string },
): Promise<void> {
  const repository = requireRepository(project);
  if (!project.settings.publishOnPush) return;
  if (project.settings.remote === null) {
    // The usual remote follows the branch, so one `git push -u` to a fork would make that the place to publish.
    throw new HandoffError("no-remote", "Nothing was published, because `handoff.remote` names no remote.", {
      hint: "Run `git handoff init --publish`.",
    });
  }
  const isCodeRemote = (await codeRemotesFor(repository, project.settings.remote, project.settings.ref)).includes(
    remote,
  );
  const updates = isCodeRemote ? parseUpdates(input, await currentBranch(repository)) : [];
  if (updates.length === 0) return;
  const push: AnnouncedPush = { remote, pusher: findAncestor(isGitPush), updates };
  if (!isFirstAnnouncement(repository, push)) return;
  await (await import("./pushed.ts")).requirePublishable(project, updates);

  // In a session of its own, ssh has no terminal to prompt on.
  const watcher = spawnProgram(node, [program, "hook", "pushed"], {
    cwd: repository.cwd,
    env: { ...repository.env, ...NO_PROMPTS },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  await new Promise<void>((resolve, reject) => {
    watcher.on("error", reject).unref();
    watcher.stdin.on("error", reject).end(JSON.stringify(push), resolve);
  });
  if (watcher.pid) noteWorker(repository, "publishing", watcher.pid);
}

/** One push calls us twice where a teammate has committed a hook file, and this clone has a config hook. */
function isFirstAnnouncement(repository: Repository, push: AnnouncedPush): boolean {
  if (push.pusher === null) return true;
  // In an agent's sandbox, each push may get the same process id.
  return leaveMark(callsIn(repository), markName(JSON.stringify(push), processStartTicks(push.pusher) ?? ""));
}

/** `git handoff hook`, which may stand between the push and this process, is a git too. */
function isGitPush([program = "", ...args]: readonly string[]): boolean {
  return /^git(?:-push)?$/.test(basename(program)) && !args.join(" ").includes("handoff hook");
}

/** Tags and deletions publish nothing. */
function parseUpdates(input: string, checkedOut: string | null): BranchUpdate[] {
  const branchOf = (ref: string): string | null => /^refs\/heads\/(.+)$/.exec(ref)?.[1] ?? null;
  return input.split("\n").flatMap((line) => {
    // The local name is what the user typed, and may hold spaces.
    const words = line.split(" ");
    const [commit = "", remoteRef = "", previous = ""] = words.splice(-3);
    const [local, remoteBranch] = [words.join(" "), branchOf(remoteRef)];
    if (remoteBranch === null || !OBJECT_ID.test(commit) || /^0+$/.test(commit)) return [];
    return [
      { branch: local === "HEAD" || local === "@" ? checkedOut : branchOf(local), commit, remoteBranch, previous },
    ];
  });
}

interface ProcessFacts {
  command: string[];
  parent: number;
}

const MOST_ANCESTORS = 12;

/** The nearest process above this one whose command line matches; null if the system shows none. */
function findAncestor(matches: (command: readonly string[]) => boolean): number | null {
  let pid = process.ppid;
  for (let depth = 0; depth < MOST_ANCESTORS && pid > 1; depth++) {
    const facts = fromProc(pid) ?? fromPs(pid);
    if (!facts) break;
    if (matches(facts.command)) return pid;
    pid = facts.parent;
  }
  return null;
}

function fromProc(pid: number): ProcessFacts | null {
  try {
    const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
    const stat = read("stat");
    const [, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { command: read("cmdline").split("\0"), parent: Number(parent) };
  } catch {
    return null;
  }
}

function fromPs(pid: number): ProcessFacts | null {
  const ask = (field: string): string =>
    (spawnProgramSync("ps", ["-o", `${field}=`, "-p", String(pid)], { encoding: "utf8" }).stdout ?? "").trim();
  const line = ask("args");
  if (!line) return null;
  // The program's path may hold spaces, and macOS gives it whole under this name.
  const program = ask("comm");
  const command = line.startsWith(`${program} `)
    ? [program, ...line.slice(program.length + 1).split(" ")]
    : line.split(" ");
  return { command, parent: Number(ask("ppid")) };
}
