import { processContext } from "../api/process-context.ts";
import { systemCodeOf } from "../core/errors.ts";
import { inert, inertJson } from "../core/text.ts";
import type { Terminal } from "./terminal.ts";

export function openTerminal(): Terminal {
  const write = (stream: NodeJS.WriteStream, text: string): void => {
    if (stream.listenerCount("error") === 0) stream.on("error", exitOnClosedPipe);
    stream.write(`${text}\n`);
  };
  const print = (text: string): void => write(process.stdout, inert(text));
  const note = (...lines: string[]): void => {
    for (const line of lines) write(process.stderr, inert(line));
  };

  return {
    context: processContext(),
    get interactive() {
      return Boolean(process.stdin.isTTY && process.stderr.isTTY);
    },
    print,
    note,
    warn: (...lines) => note(...lines.map((line) => `warning: ${line}`)),
    json: (value) => write(process.stdout, inertJson(value, 2)),
    page: async (text) => print(text),
    table: async (header, rows) => {
      const { layOutTable } = await import("./table.ts");
      print(layOutTable([header, ...rows], process.stdout.columns));
    },
    confirm: async (message) => {
      const { confirm } = await import("@clack/prompts");
      return (await confirm({ message: inert(message), initialValue: false, output: process.stderr })) === true;
    },
  };
}

/** A reader such as `head` that has seen enough is no failure. */
function exitOnClosedPipe(error: Error): void {
  if (systemCodeOf(error) !== "EPIPE") throw error;
  process.exit();
}
