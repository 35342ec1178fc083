import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { removeTree } from "../../base/files.ts";
import { spawnProgram } from "../../base/programs.ts";
import { oneLine } from "../../base/text.ts";
import { readSshSigningConfig, type SshSigningConfig } from "../../git/config.ts";
import { type GitContext, HAS_PROCESS_GROUPS } from "../../git/run.ts";
import { NO_PROMPTS } from "../../git/unattended.ts";

/** It keeps a signature of a handoff from passing for one of a commit, and the other way round. */
export const NAMESPACE = "git-handoff";

/** ssh-keygen as git is set up to run it, with a private folder for the files that it takes. */
export interface Keygen {
  config: SshSigningConfig;
  /** Gives the path of a new file in that folder. */
  write(content: string | Buffer): string;
  run(args: readonly string[], options: RunOptions): Promise<Outcome>;
}

interface RunOptions {
  input?: string;
  /** Null leaves it the terminal, and waits for as long as the user takes. */
  timeoutMs: number | null;
}

export interface Outcome {
  /** Null if it did not start, or did not end by itself. */
  status: number | null;
  isLate: boolean;
  stdout: string;
  stderr: string;
}

/** Relative paths in git's settings start at `place.cwd`. */
export async function withKeygen<Result>(place: GitContext, use: (keygen: Keygen) => Promise<Result>): Promise<Result> {
  const config = await readSshSigningConfig(place);
  const { program = "ssh-keygen" } = config;
  const command = /[\\/]/.test(program) ? resolve(place.cwd, program) : program;
  const folder = fs.mkdtempSync(join(resolve(place.env.TMPDIR || tmpdir()), "git-handoff-"));
  let files = 0;
  try {
    return await use({
      config,
      write(content) {
        const path = join(folder, String(++files));
        fs.writeFileSync(path, content, { mode: 0o600 });
        return path;
      },
      run: (args, options) => run({ cwd: folder, env: place.env }, command, args, options),
    });
  } finally {
    removeTree(folder);
  }
}

function run({ cwd, env }: GitContext, command: string, args: readonly string[], options: RunOptions) {
  const { input, timeoutMs } = options;
  const isAttended = timeoutMs === null;
  return new Promise<Outcome>((done) => {
    const child = spawnProgram(command, args, {
      cwd,
      env: isAttended ? env : { ...env, ...NO_PROMPTS },
      stdio: [isAttended ? "inherit" : "pipe", "pipe", "pipe"],
      // In a session of its own it has no terminal, on which it would wait for a passphrase even with no input.
      detached: !isAttended && HAS_PROCESS_GROUPS,
      windowsHide: true,
    });
    const outcome: Outcome = { status: null, isLate: false, stdout: "", stderr: "" };
    const stop = (): void => {
      outcome.isLate = true;
      try {
        if (child.pid) process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
      for (const stream of child.stdio) stream?.destroy();
    };
    const timer = isAttended ? undefined : setTimeout(stop, timeoutMs);
    const end = (rest: Partial<Outcome>): void => {
      clearTimeout(timer);
      done({ ...outcome, ...rest });
    };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        outcome[name] += text;
      });
    }
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (cause) => end({ stderr: `cannot start ${command} (${reasonOf(cause)})` }));
    child.on("close", (status) => end({ status }));
  });
}

/** What went wrong, in its own last words. */
export function complaintIn({ isLate, stderr }: Outcome): string {
  if (isLate) return "ssh-keygen did not answer in time";
  return oneLine(stderr.trim().split("\n").at(-1) ?? "", 300).replace(/\.$/, "") || "ssh-keygen gave no reason";
}
