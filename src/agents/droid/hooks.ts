import { asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks } from "../agent.ts";
import { standardHooks } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "droid",
  settings: {
    file: ".factory/settings.json",
    // Droid reads other settings from this one, but no hooks.
    formerFile: ".factory/settings.local.json",
    allowsComments: true,
    events: ["SessionStart", "Stop", "PreCompact", "SessionEnd"],
  },
  promptEvent: "UserPromptSubmit",
  // No event follows a command that fails, so only the history has those.
  shell: { tools: ["Execute"], before: "PreToolUse", after: { PostToolUse: endOf }, backgroundKey: "fireAndForget" },
});

function endOf({ tool_response }: JsonObject): CommandResult | null {
  const output = asString(tool_response) ?? "";
  const [, code] = /\n\[Process exited with code (-?\d+)\]\s*$/.exec(output) ?? [];
  return code === undefined ? null : { exitCode: Number(code), output };
}
