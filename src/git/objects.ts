import type { Socket } from "node:net";
import { HandoffError } from "../base/errors.ts";
import type { ChildProcessWithoutNullStreams } from "../base/programs.ts";
import { shortHash } from "../base/text.ts";
import type { GitObject, ObjectReader } from "./object-format.ts";
import { type GitContext, git, gitFailure, gitText, spawnGit } from "./run.ts";

const ARGS = ["--no-replace-objects", "cat-file", "--batch"];
const IDLE_MS = 500;

interface Request {
  name: string;
  maxBytes: number;
  resolve(object: GitObject | null): void;
  reject(error: Error): void;
}

/**
 * Reads any number of objects through one `git cat-file`, which starts on demand and ends when idle, so there is
 * nothing to close. It also takes full ref names, and sees objects and refs that were written after it started.
 */
export function openObjects(context: GitContext): ObjectReader {
  const requests: Request[] = [];
  let child: ChildProcessWithoutNullStreams | null = null;
  let idle: NodeJS.Timeout | undefined;

  function start(): ChildProcessWithoutNullStreams {
    // A partial clone may fetch a missing object by itself; that must not stop at a prompt.
    const env = { ...context.env, GIT_TERMINAL_PROMPT: "0" };
    const started = spawnGit({ cwd: context.cwd, env }, ARGS) as ChildProcessWithoutNullStreams;
    const take = replyParser((size) => size <= (requests[0]?.maxBytes ?? 0), answer);
    let stderr = "";
    const fail = (reason: string) => {
      if (child !== started) return;
      child = null;
      const error = gitFailure(ARGS, { status: null, stdout: Buffer.alloc(0), stderr: reason });
      for (const request of requests.splice(0)) request.reject(error);
    };
    started.stdout.on("data", (chunk: Buffer) => child === started && take(chunk));
    started.stderr.on("data", (chunk: Buffer) => {
      stderr += chunk;
    });
    started.stdin.on("error", () => {});
    started.on("error", (error) => fail(error.message)).on("close", () => fail(stderr));
    started.stdin.write(requests.map(({ name }) => `${name}\n`).join(""));
    return started;
  }

  function answer(object: GitObject | null): void {
    requests.shift()?.resolve(object);
    if (object && !object.bytes) {
      // Starting again is quicker than letting an oversized object go by.
      child?.kill();
      child = requests.length > 0 ? start() : null;
    } else if (child && requests.length === 0) {
      keepAlive(child, false);
      idle = idle?.refresh() ?? setTimeout(stopIfIdle, IDLE_MS).unref();
    }
  }

  function stopIfIdle(): void {
    if (requests.length > 0) return;
    child?.stdin.end();
    child = null;
  }

  return {
    read: (name, maxBytes) =>
      new Promise((resolve, reject) => {
        requests.push({ name, maxBytes, resolve, reject });
        if (!child) {
          child = start();
          return;
        }
        if (requests.length === 1) keepAlive(child, true);
        // Those who ask at the same moment share one write, and git is woken once.
        const { stdin } = child;
        if (!stdin.writableCorked) {
          stdin.cork();
          process.nextTick(() => stdin.uncork());
        }
        stdin.write(`${name}\n`);
      }),
  };
}

function keepAlive(child: ChildProcessWithoutNullStreams, alive: boolean): void {
  for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle[alive ? "ref" : "unref"]();
}

/** A reply is `ID TYPE SIZE\nCONTENT\n` or `NAME missing\n`. Parsing ends at the first object that is not wanted. */
function replyParser(wanted: (size: number) => boolean, answer: (object: GitObject | null) => void) {
  let chunks: Buffer[] = [];
  let missingBytes = 0;
  return (chunk: Buffer): void => {
    chunks.push(chunk);
    missingBytes -= chunk.length;
    if (missingBytes > 0) return;
    let rest = Buffer.concat(chunks);
    for (let newline = rest.indexOf(10); newline >= 0; newline = rest.indexOf(10)) {
      const [id = "", type = "", digits] = rest.toString("latin1", 0, newline).split(" ");
      const size = Number(digits ?? -1);
      const end = newline + size + 2;
      if (size >= 0 && !wanted(size)) {
        answer({ id, type, size, bytes: null });
        return;
      }
      missingBytes = end - rest.length;
      if (missingBytes > 0) break;
      answer(size < 0 ? null : { id, type, size, bytes: rest.subarray(newline + 1, end - 1) });
      rest = rest.subarray(end);
    }
    chunks = [rest];
  };
}

export async function objectSizes(context: GitContext, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const sizes = await gitText(context, ["cat-file", "--batch-check=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  return new Map(sizes.split("\n").map((size, index) => [ids[index] ?? "", Number(size) || 0]));
}

export async function blobContents(context: GitContext, ids: string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (ids.length === 0) return contents;
  const output = await git(context, ["cat-file", "--batch=%(objectsize)"], { input: `${ids.join("\n")}\n` });
  let position = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", position) + 1;
    const end = start + Number(output.toString("latin1", position, start));
    contents.set(id, output.subarray(start, end));
    position = end + 1;
  }
  return contents;
}

/** A file as a commit has it, through any links within that tree. Null if there is none. */
export async function readFileAt(context: GitContext, commit: string, path: string): Promise<Buffer | null> {
  const output = await git(context, ["cat-file", "--batch", "--follow-symlinks"], { input: `${commit}:${path}\n` });
  const start = output.indexOf("\n") + 1;
  const size = /^[0-9a-f]+ blob (\d+)\n$/.exec(output.toString("latin1", 0, start))?.[1];
  if (size !== undefined) return output.subarray(start, start + Number(size));
  // A partial clone that cannot fetch a file calls it missing, like one that was never there.
  const listed = await git(context, ["ls-tree", "--full-tree", commit, "--", path]);
  if (!/^\d+ blob /.test(listed.toString())) return null;
  throw new HandoffError("read-failed", `Cannot read ${path} in commit ${shortHash(commit)}.`, {
    hint: "If it is a link, make it lead to a file in the repository. If this is a partial clone, check the network.",
  });
}
