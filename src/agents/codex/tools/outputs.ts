import { asArray, asInteger, asObject, asString, type JsonObject, parseJson } from "../../../base/json.ts";
import type { CommandResult } from "../../../core/bundle/events.ts";
import { cutOf } from "../../kit/cut-output.ts";
import type { WholePayload } from "../rollouts/records.ts";

/** What a tool's output says of a command. With a `process`, that is still running and later polls tell more. */
export interface Progress extends CommandResult {
  process?: number | undefined;
}

/** Some versions open with the command, over as many lines as it has. */
const COMMAND_LINES = /^Command: [\s\S]*?\n(?=Chunk ID: \w+\nWall time: )/;
/** Only these lines can come before `Output:`, so a command cannot forge a header by printing one. */
const HEADER =
  /^(?:(?:Exit code:|Wall time|Chunk ID:|Process |Original token|Total output|Warning:).*\n){1,8}Output:\n?/;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)$/m;
const RUNNING = /^Process running with session ID (\d+)$/m;
const ABORTED = /^(?:Wall time: .*\n)?aborted(?: by user|$)/;
const REFUSED = /^.{0,200}\b(?:rejected|blocked by)\b/i;
const TIMED_OUT = { exitCode: 124, text: "command timed out" };

/** An output is a string, or a list of parts of which some are text. */
export function textParts(output: unknown): string[] {
  if (typeof output === "string") return [output];
  return asArray(output).flatMap((part) => asString(asObject(part).text) ?? []);
}

export function readOutput(answer: string): Progress {
  const text = answer.replace(COMMAND_LINES, "");
  const header = HEADER.exec(text)?.[0];
  if (header) {
    const [exitCode, process] = [EXIT_CODE, RUNNING].map((pattern) => pattern.exec(header)?.[1]);
    const output = text.slice(header.length);
    return process ? soFar(output, Number(process)) : ended(asInteger(Number(exitCode)), output);
  }
  const { output, metadata } = asObject(text.startsWith("{") ? parseJson(text) : undefined);
  if (typeof output === "string") return ended(asInteger(asObject(metadata).exit_code), output);
  if (ABORTED.test(text)) return { exitCode: null, ended: "interrupted" };
  return REFUSED.test(text) ? { exitCode: null, ended: "refused" } : soFar(text);
}

/** What a script printed of a command: the tool's whole answer, or just text, which does not show whether it ended. */
export function readPrinted(text: string, isKnownToHaveEnded: boolean): Progress {
  if (HEADER.test(text) && /^Wall time/m.test(text)) return readOutput(text);
  const answer = asObject(text.startsWith("{") ? parseJson(text) : undefined);
  if (typeof answer.output !== "string" || !("wall_time_seconds" in answer)) {
    return isKnownToHaveEnded ? { exitCode: null, output: text } : soFar(text);
  }
  const exitCode = asInteger(answer.exit_code);
  return exitCode === undefined ? soFar(answer.output, asInteger(answer.session_id)) : ended(exitCode, answer.output);
}

/** From a `CommandExecution` item or an `exec_command_end` event. */
export function resultOfRecord({ status, exit_code, aggregated_output, stdout, stderr }: JsonObject): CommandResult {
  if (status === "declined") return { exitCode: null, ended: "refused" };
  return ended(
    asInteger(exit_code),
    asString(aggregated_output) || (asString(stdout) ?? "") + (asString(stderr) ?? ""),
  );
}

/** Reads an abridged record. Where that settles how the command ended, its output is decoded only if asked for. */
export function readLazily(
  read: (payload: JsonObject) => Progress,
  payload: JsonObject,
  whole?: WholePayload,
): Progress {
  const abridged = read(payload);
  if (!whole) return abridged;
  if (abridged.exitCode === null || abridged.exitCode === TIMED_OUT.exitCode) return read(whole());
  return new LazyResult(abridged.exitCode, () => read(whole()).output);
}

function soFar(output: string, process?: number): Progress {
  return { exitCode: null, output, unfinished: true, ...(process !== undefined && { process }) };
}

function ended(exitCode: number | undefined, output: string): CommandResult {
  if (exitCode === undefined) return soFar(output);
  // -1 is Codex's own mark for a process that it stopped.
  const wasStopped = exitCode === -1 || (exitCode === TIMED_OUT.exitCode && output.startsWith(TIMED_OUT.text));
  return wasStopped ? { exitCode: null, output, ended: "interrupted" } : { exitCode, output };
}

/** A result whose output is decoded when it is first read. It copies and compares like a plain one. */
class LazyResult implements CommandResult {
  // All results share these getters. Its own for each would keep every output in memory until a full collection.
  static readonly #properties: PropertyDescriptorMap = {
    output: {
      enumerable: true,
      get(this: LazyResult) {
        this.#output ??= this.#decode();
        return this.#output;
      },
    },
    cut: {
      enumerable: true,
      get(this: LazyResult) {
        return cutOf(this.output);
      },
    },
  };

  readonly exitCode: number;
  declare readonly output: string | undefined;
  readonly #decode: () => string | undefined;
  #output: string | undefined;

  constructor(exitCode: number, decode: () => string | undefined) {
    this.exitCode = exitCode;
    this.#decode = decode;
    Object.defineProperties(this, LazyResult.#properties);
  }
}

export const USER_SHELL_TAG = "<user_shell_command>";

const OPENING = `${USER_SHELL_TAG}\n<command>\n`;
const RESULT = /\n<\/command>\n<result>\nExit code: (-?\d+)\nDuration: .*\nOutput:\n/;

/** A `!command` as the model was told of it. Files without items keep no other record of one. */
export function readUserShell(text: string): { command: string; result: CommandResult } | undefined {
  const result = text.startsWith(OPENING) ? RESULT.exec(text) : null;
  if (!result) return undefined;
  const exitCode = Number(result[1]);
  const output = text.slice(result.index + result[0].length, text.lastIndexOf("\n</result>"));
  return {
    command: text.slice(OPENING.length, result.index),
    result: exitCode === -1 ? { exitCode: null, output, ended: "interrupted" } : { exitCode, output },
  };
}
