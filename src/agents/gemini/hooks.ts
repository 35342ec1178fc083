import { asObject, asString } from "../../base/json.ts";
import type { AgentHooks } from "../agent.ts";
import { inMilliseconds, save, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";
import { readShellReport } from "../kit/shell-report.ts";

export const hooks: AgentHooks = standardHooks({
  name: "gemini",
  settings: {
    file: ".gemini/settings.json",
    allowsComments: true,
    handler: inMilliseconds,
    // PreCompress is left out: it fires before every model request, compaction or not.
    events: ["SessionStart", "AfterAgent", "SessionEnd"],
  },
  promptEvent: "BeforeAgent",
  shell: {
    tools: ["run_shell_command"],
    before: "BeforeTool",
    after: {
      AfterTool({ tool_response }) {
        const { llmContent, error } = asObject(tool_response);
        return readShellReport(asString(llmContent) ?? "", error ? "error" : "success");
      },
    },
    folderKeys: ["dir_path", "directory"],
    backgroundKey: "is_background",
  },
  compactsSilently: true,
  meanings: { afteragent: () => save("turn_end") },
  steps: () => [TRUST_FOLDER],
});
