import fs from "node:fs";
import { Socket } from "node:net";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setImmediate as nextPoll } from "node:timers/promises";
import { isatty } from "node:tty";
import type { Context } from "../../base/context.ts";
import { removeTree } from "../../base/files.ts";
import { KIB } from "../../base/limits.ts";
import { type ChildProcess, spawnCheck, spawnProgramSync } from "../../base/programs.ts";

export interface Ending {
  /** What a shell would report: the exit code, or 128 plus the number of the signal. */
  status: number;
  /** Null if a signal ended it. */
  exitCode: number | null;
  /** It was asked to stop, whatever it then reported. */
  interrupted: boolean;
  /** The start and the end of both streams. */
  output: string;
}

const FORWARDED = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;
/** A terminal sends these to the child itself, and many programs take a second one as "skip the clean-up". */
const FROM_KEYBOARD = new Set(["SIGINT", "SIGQUIT"]);
/** How long a process that the command left running may hold its output open. */
const LINGER_MS = 500;

const HEAD_BYTES = 64 * KIB;
const TAIL_BYTES = 192 * KIB;
const NEWLINE = 0x0a;

interface OutputEnds {
  add(chunk: Buffer): void;
  text(): string;
}

interface Pipe {
  reader: Readable;
  /** The descriptor to hand to a child, and then to close. */
  writer: number;
}

/** Runs a program on this process's own input, output and signals. Rejects with the system's error if it cannot start. */
export async function passThrough([program, ...args]: [string, ...string[]], context: Context): Promise<Ending> {
  // Where both streams go to one place, one pipe keeps their order.
  const sinks = sharesDestination() ? [process.stdout] : [process.stdout, process.stderr];
  const pipes = openPipes(sinks.length, context);
  const outputs = [pipes?.at(0)?.writer ?? "pipe", pipes?.at(-1)?.writer ?? "pipe"] as const;

  let child: ChildProcess | undefined;
  let interrupted = false;
  const forward = (signal: NodeJS.Signals) => {
    interrupted = true;
    if (!(FROM_KEYBOARD.has(signal) && isatty(0))) child?.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    const started = spawnCheck(program, args, { cwd: context.cwd, env: context.env, stdio: ["inherit", ...outputs] });
    child = started;
    const ends = keepOutputEnds();
    const readers = pipes?.map(({ reader }) => reader) ?? [started.stdout, started.stderr];
    const relays = readers.flatMap((reader, index) =>
      reader ? [relay(reader, index === 0 ? process.stdout : process.stderr, ends.add)] : [],
    );
    const ended = new Promise<[number | null, NodeJS.Signals | null]>((resolve, reject) => {
      started.on("error", reject).on("exit", (code, signal) => resolve([code, signal]));
    });
    for (const { writer } of pipes?.splice(0) ?? []) fs.closeSync(writer);
    const [exitCode, signal] = await ended;
    await Promise.all(relays.map((finish) => finish()));
    const status = exitCode ?? 128 + (signal ? constants.signals[signal] : 0);
    return { status, exitCode, interrupted, output: ends.text() };
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
    for (const { writer } of pipes ?? []) fs.closeSync(writer);
  }
}

/** Copies at the pace of the sink. Call the result once the writer has exited, to get the rest. */
function relay(source: Readable, sink: Writable, keep: (chunk: Buffer) => void): () => Promise<void> {
  let paced = true;
  const closed = new Promise((resolve) => source.on("close", resolve));
  source.on("data", (chunk: Buffer) => {
    keep(chunk);
    if (!sink.write(chunk) && paced) source.pause();
  });
  sink.on("drain", () => source.resume());
  // When the reader goes away, as `head` does, the command must find its own pipe closed.
  sink.on("error", () => source.destroy());
  return async () => {
    paced = false;
    source.resume();
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, LINGER_MS).unref())]);
    await nextPoll();
    source.destroy();
  };
}

function sharesDestination(): boolean {
  const [out, err] = [fs.fstatSync(1, { bigint: true }), fs.fstatSync(2, { bigint: true })];
  return out.ino !== 0n && out.dev === err.dev && out.ino === err.ino;
}

/** Keeps the start and the end of an output of any size: the first errors, and the totals. */
export function keepOutputEnds(): OutputEnds {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  const ring = Buffer.allocUnsafe(TAIL_BYTES);
  let [inHead, afterHead] = [0, 0];
  return {
    add(chunk) {
      let offset = chunk.copy(head, inHead);
      inHead += offset;
      while (offset < chunk.length) {
        const copied = chunk.copy(ring, afterHead % TAIL_BYTES, offset);
        offset += copied;
        afterHead += copied;
      }
    },
    text() {
      const start = head.subarray(0, inHead);
      if (afterHead <= TAIL_BYTES) return Buffer.concat([start, ring.subarray(0, afterHead)]).toString();
      const oldest = afterHead % TAIL_BYTES;
      const end = Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]);
      // Whole lines only: half a secret would no longer be recognised.
      const firstBreak = end.indexOf(NEWLINE);
      const whole = firstBreak < 0 ? "" : end.subarray(firstBreak + 1).toString();
      return start.subarray(0, start.lastIndexOf(NEWLINE) + 1).toString() + whole;
    },
  };
}

/**
 * Real pipes, or null where there are none to be had. What Node calls a pipe is a socket, and on Linux a script's
 * `> /dev/stderr` or `| tee /dev/stdout` cannot open one.
 */
function openPipes(count: number, { env, platform }: Context): Pipe[] | null {
  // Bun's sockets never read from a descriptor that they are given.
  if (platform === "win32" || process.versions.bun) return null;
  let folder: string | undefined;
  try {
    const parent = fs.mkdtempSync(join(env.TMPDIR || tmpdir(), "git-handoff-"));
    folder = parent;
    const paths = Array.from({ length: count }, (_, index) => join(parent, String(index)));
    if (spawnProgramSync("mkfifo", paths, { env, stdio: "ignore" }).status !== 0) return null;
    return paths.map((path) => {
      const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      const writer = fs.openSync(path, fs.constants.O_WRONLY);
      return { reader: new Socket({ fd, readable: true, writable: false }), writer };
    });
  } catch {
    return null;
  } finally {
    if (folder) removeTree(folder);
  }
}
