import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { readHookCall } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { asObject, parseJson } from "../../../base/json.ts";
import { openRepository } from "../../../git/repository.ts";
import { isSwitchedOff } from "../install/scope.ts";
import { callsIn, leaveMark, markName, readMark } from "./marks.ts";
import { concernsUs } from "./observable.ts";

// An agent calls the hooks of every scope, and some call another agent's too. Which of them it trusts or has loaded
// cannot be seen from here, so none gives way to another beforehand: the first call that arrives handles the event.

/** False outside a repository, where the hooks are switched off, for a command that runs no test, and if another hook has this event. */
export async function isFirstCall(context: Context, args: readonly string[], stdin: string): Promise<boolean> {
  const [agent = "", event = "", scope = "local"] = args;
  const call = await readHookCall(agent, event, asObject(parseJson(stdin)));
  if (!call || context.env.HANDOFF === "0") return true;
  // Most shell commands end here, before any git is started.
  if (!concernsUs(call, context.cwd)) return false;
  const [repository, isOff] = await Promise.all([openRepository(context), isSwitchedOff(context)]);
  if (!repository || isOff) return false;

  const calls = callsIn(repository);
  const name = markName(JSON.stringify(call));
  const line = `${agent}:${scope} ${process.pid}`;
  leaveMark(calls, name);
  appendFileSync(join(calls.folder, name), `${line}\n`);
  const lines = (readMark(calls, name) ?? "").split("\n");
  return beginsEvent(lines.slice(0, lines.lastIndexOf(line) + 1).map((one) => one.split(" ")[0] ?? ""));
}

/** Two events can look alike, as two prompts do. A hook calls once for each, so its second call begins a new one. */
export function beginsEvent(callers: readonly string[]): boolean {
  let called: string[] = [];
  for (const caller of callers) called = called.includes(caller) ? [caller] : [...called, caller];
  return called.length <= 1;
}
