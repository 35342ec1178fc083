// Runs one command line after another, each as if this process had been started for it. See runners.ts.
import { pathToFileURL } from "node:url";

const [entry, command, endMark] = process.argv.slice(2);
const idleFolder = process.cwd();
let count = 0;

process.on("message", async ({ args, cwd, env }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, command, ...args];
  process.chdir(cwd);
  // A command is over when its own process would end: once nothing is left to wait for.
  process.channel.unref();
  process.once("beforeExit", finish);
  await import(`${pathToFileURL(entry)}?${++count}`);
});

function finish(status) {
  process.channel?.ref();
  process.exitCode = undefined;
  process.chdir(idleFolder);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal);
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${status}\n`);
}
