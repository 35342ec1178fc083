// Run by `hooks/agent` before and after each command of an agent. It prints the payload if the real hook is needed.
import { readFileSync } from "node:fs";
import { readHookCall } from "../../../agents/index.ts";
import { asObject, parseJson } from "../../../base/json.ts";
import { concernsUs } from "./observable.ts";

const [agent = "", event = ""] = process.argv.slice(2);
const payload = readFileSync(0, "utf8");
void readHookCall(agent, event, asObject(parseJson(payload))).then((call) => {
  if (call && concernsUs(call, process.cwd())) process.stdout.write(payload);
});
