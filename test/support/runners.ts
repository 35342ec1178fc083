import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { inject } from "vitest";

// Two thirds of a short command's time go into starting Node and warming up the program. A runner is a process that has
// done so, and takes one command at a time. Its output, status, folder and environment are those of a real process.

const END_MARK = randomUUID();
const END = new RegExp(`${END_MARK}(\\d+)\\n$`);

/** These live on their own process: its standard input, its signals or its id. */
const NEEDS_PROCESS = ["run", "hook", "mcp", "demo"];
/** Standard input, and the flag that git itself answers. */
const NEEDS_PROCESS_ANYWHERE = /^(?:(?:--[\w-]+=)?-|--help)$/;

/** By the variables that Node reads only when it starts. */
const idle = new Map<string, ChildProcess[]>();

export function suitsRunner(args: string[]) {
  return (
    inject("runnerEntry") !== undefined &&
    !NEEDS_PROCESS.includes(args[0]) &&
    !args.some((arg) => NEEDS_PROCESS_ANYWHERE.test(arg))
  );
}

export function runInRunner(command: string, args: string[], { cwd, env }) {
  const key = JSON.stringify(Object.entries(env).filter(([name]) => /^(?:NODE_|LANG$|LC_)/.test(name)));
  const pool = idle.get(key) ?? [];
  idle.set(key, pool);
  const runner = pool.pop() ?? start(command, env);

  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    const output = { stdout: "", stderr: "" };
    const died = (status: number | null) => resolve({ status, ...output });
    runner.once("error", reject).once("close", died);
    for (const name of ["stdout", "stderr"] as const) {
      runner[name].on("data", (text) => {
        output[name] += text;
        const [out, err] = [output.stdout, output.stderr].map((all) => END.exec(all.slice(-100)));
        if (!out || !err) return;
        for (const stream of [runner.stdout, runner.stderr]) stream.removeAllListeners("data");
        pool.push(runner.off("error", reject).off("close", died));
        const [stdout, stderr] = [output.stdout.slice(0, -out[0].length), output.stderr.slice(0, -err[0].length)];
        resolve({ status: Number(out[1]), stdout, stderr });
      });
    }
    runner.send({ args, cwd, env });
  });
}

/** It ends by itself when the process of the tests does. */
function start(command: string, env) {
  const runner = fork(join(import.meta.dirname, "runner.mjs"), [inject("runnerEntry"), command, END_MARK], {
    env,
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  for (const stream of [runner.stdout, runner.stderr]) stream.setEncoding("utf8");
  return runner;
}
