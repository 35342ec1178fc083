import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import type { Context } from "../../../base/context.ts";
import { HandoffError, messageOf, systemCodeOf } from "../../../base/errors.ts";
import { asInteger, asObject, asString, type JsonObject, parseJson } from "../../../base/json.ts";
import { spawnProgram } from "../../../base/programs.ts";

/** All that is ever asked of the server. None of these changes a thread or calls a model. */
export type ReadingMethod = "initialize" | "thread/read" | "thread/turns/list" | "thread/goal/get";

export type Answer = { result: JsonObject } | { error: { code: number | undefined; message: string } };

export interface Connection {
  /** Rejects only if the server is gone or out of time. */
  ask(method: ReadingMethod, params: JsonObject): Promise<Answer>;
  notify(method: "initialized"): void;
  close(): Promise<void>;
}

export const METHOD_NOT_FOUND = -32601;
export const READ_FILES_INSTEAD = "Leave out `--via app-server` to read Codex's files instead.";
const EXIT_GRACE_MS = 1000;

/** Starts `codex app-server`, which speaks JSON-RPC with one message a line and no `jsonrpc` field. */
export function connect({ env, home }: Context, timeLimitMs: number): Connection {
  // Started outside the repository, it loads none of its settings.
  const server = spawnProgram("codex", ["app-server"], {
    cwd: home,
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const waiting = new Map<unknown, { resolve(answer: Answer): void; reject(error: HandoffError): void }>();
  let lastId = 0;
  let failure: HandoffError | undefined;

  function fail(error: HandoffError): void {
    failure ??= error;
    for (const { reject } of waiting.values()) reject(failure);
  }

  function send(message: JsonObject): void {
    server.stdin.write(`${JSON.stringify(message)}\n`);
  }

  function receive({ id, method, result, error }: JsonObject): void {
    if (method !== undefined) {
      if (id !== undefined) send({ id, error: { code: METHOD_NOT_FOUND, message: "This client only reads." } });
      return;
    }
    const { code, message } = asObject(error);
    const refusal = { code: asInteger(code), message: asString(message) ?? "no reason given" };
    waiting.get(id)?.resolve(error ? { error: refusal } : { result: asObject(result) });
    waiting.delete(id);
  }

  const timer = setTimeout(() => fail(readFailed(`did not finish within ${timeLimitMs / 1000} s`)), timeLimitMs);
  const closed = new Promise<void>((resolve) => server.on("close", () => resolve()));
  server.on("error", (error) => fail(startFailed(error)));
  server.on("close", (status, signal) =>
    fail(readFailed(`ended (${signal ?? `status ${status}`}) before it answered`)),
  );
  // A broken pipe means that the server has ended, which is reported above.
  server.stdin.on("error", () => {});
  createInterface({ input: server.stdout }).on("line", (line) => receive(asObject(parseJson(line))));

  return {
    ask: (method, params) =>
      new Promise((resolve, reject) => {
        if (failure) return reject(failure);
        lastId += 1;
        waiting.set(lastId, { resolve, reject });
        send({ id: lastId, method, params });
      }),
    notify: (method) => send({ method }),
    async close() {
      clearTimeout(timer);
      server.stdin.end();
      // It exits at the end of its input, which lets it close its databases. npm's launcher passes on only SIGTERM.
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        await Promise.race([closed, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
        server.kill(signal);
      }
      server.stdout.destroy();
    },
  };
}

function readFailed(what: string): HandoffError {
  return new HandoffError("read-failed", `\`codex app-server\` ${what}.`, {
    hint: `Check that \`codex app-server\` runs. ${READ_FILES_INSTEAD}`,
  });
}

function startFailed(cause: unknown): HandoffError {
  const why = systemCodeOf(cause) === "ENOENT" ? "`codex` is not on PATH" : messageOf(cause);
  return new HandoffError("no-agent", `Cannot start \`codex app-server\`: ${why}.`, {
    hint: `Install Codex. ${READ_FILES_INSTEAD}`,
    cause,
  });
}
