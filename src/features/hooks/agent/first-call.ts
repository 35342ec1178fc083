import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { readHookCall } from "../../../agents/index.ts";
import type { Context } from "../../../base/context.ts";
import { asObject, parseJson } from "../../../base/json.ts";
import { openRepository } from "../../../git/repository.ts";
import { isSwitchedOff } from "../install/scope.ts";
import { leaveMark, markName, marksIn, readMark } from "./marks.ts";

// An agent calls the hooks of every scope, and some call another agent's too. Which of them it trusts or has loaded
// cannot be seen from here, so none gives way to another beforehand: the first call that arrives handles the event.

/** Some agents run an event's hooks one after the other, and each may take half a minute. */
const CALLS_LIFETIME_MS = 60_000;

/** False outside a repository, where the hooks are switched off, and if another hook has this event. */
export async function isFirstCall(context: Context, args: readonly string[], stdin: string): Promise<boolean> {
  const [agent = "", event = "", scope = "local"] = args;
  const call = await readHookCall(agent, event, asObject(parseJson(stdin)));
  if (!call || context.env.HANDOFF === "0") return true;
  const [repository, isOff] = await Promise.all([openRepository(context), isSwitchedOff(context)]);
  if (!repository || isOff) return false;

  const calls = marksIn(repository, "calls", CALLS_LIFETIME_MS);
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
