import { asInteger, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks } from "../agent.ts";
import { standardHooks } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "grok",
  settings: { file: ".grok/hooks/git-handoff.json", events: ["StopFailure", "PreCompact", "SessionEnd"] },
  sent: (payload) => "hookEventName" in payload && "workspaceRoot" in payload,
  shell: {
    tools: ["run_terminal_command"],
    before: "PreToolUse",
    after: { PostToolUse: endOf },
    backgroundKey: "background",
  },
  // Grok throws the output of this hook away.
  meanings: { sessionstart: () => null },
  steps: () => ["trust this project in it; until then it runs none of the hooks."],
});

function endOf({ cwd, tool_response, isBackgrounded, toolInputTruncated }: JsonObject): CommandResult | null {
  const { exit_code, output_for_prompt, current_dir, signal, timed_out, truncated } = asObject(tool_response);
  const exitCode = asInteger(exit_code);
  // Some versions keep one shell, which an earlier `cd` may have moved.
  if (exitCode === undefined || current_dir !== cwd || signal || timed_out || isBackgrounded || toolInputTruncated)
    return null;
  const output = asString(output_for_prompt)?.replace(/^exit: .*\n/, "");
  return { exitCode, output, cut: truncated ? "start" : undefined };
}
