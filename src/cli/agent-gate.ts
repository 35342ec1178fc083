// Run by `hooks/agent` before and after each command of an agent. It prints the payload if the real hook is needed.
import { readFileSync } from "node:fs";
import { mayBeObservable } from "../capture/agent-hooks/observable.ts";
import { readHookCall } from "../capture/agent-hooks/payload.ts";
import { asObject, parseJson } from "../core/json.ts";

const [agent = "", event = ""] = process.argv.slice(2);
const payload = readFileSync(0, "utf8");
const call = readHookCall(agent, event, asObject(parseJson(payload)));
if (call && (call.moment.kind !== "command" || mayBeObservable(call.moment.command, call.cwd ?? process.cwd()))) {
  process.stdout.write(payload);
}
