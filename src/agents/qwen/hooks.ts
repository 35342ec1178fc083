import { asObject, asString } from "../../base/json.ts";
import type { AgentHooks } from "../agent.ts";
import { inMilliseconds, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";
import { readShellReport } from "../kit/shell-report.ts";

export const hooks: AgentHooks = standardHooks({
  name: "qwen",
  settings: {
    file: ".qwen/settings.json",
    allowsComments: true,
    handler: inMilliseconds,
    events: ["SessionStart", "StopFailure", "PreCompact", "SessionEnd"],
  },
  promptEvent: "UserPromptSubmit",
  shell: {
    tools: ["run_shell_command"],
    before: "PreToolUse",
    after: {
      PostToolUse: ({ tool_response }) =>
        readShellReport(asString(asObject(tool_response).llmContent) ?? "", "success"),
      PostToolUseFailure: ({ error, is_interrupt }) =>
        readShellReport(asString(error) ?? "", is_interrupt ? "cancelled" : "error"),
    },
    folderKeys: ["directory"],
    backgroundKey: "is_background",
  },
  steps: () => [TRUST_FOLDER],
});
