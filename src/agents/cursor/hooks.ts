import { asInteger, asObject, asString, type JsonObject, parseJson } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks } from "../agent.ts";
import { jsonReply, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";

const FOLDER_KEYS = ["working_directory", "cwd"];

export const hooks: AgentHooks = standardHooks({
  name: "cursor",
  settings: {
    file: ".cursor/hooks.json",
    grouped: false,
    versioned: true,
    userCommandPrefix: 'cd "$CURSOR_PROJECT_DIR"; ',
    handler: (command, timeout) => ({ command, timeout }),
    events: ["sessionStart", "stop", "preCompact", "sessionEnd"],
  },
  sent: (payload) => "cursor_version" in payload,
  // `postToolUseFailure` has neither the exit code nor the output, so such a run is left to the history.
  shell: { tools: ["Shell"], before: "preToolUse", after: { postToolUse: endOf }, folderKeys: FOLDER_KEYS },
  resumesSilently: true,
  reply: jsonReply((text) => ({ additional_context: text })),
  steps: () => [TRUST_FOLDER],
});

function endOf({ tool_input, tool_output }: JsonObject): CommandResult | null {
  // A call that names no folder runs wherever the chat's shell was left.
  if (!FOLDER_KEYS.some((key) => asObject(tool_input)[key])) return null;
  const { exitCode: code, output, stdout, stderr } = asObject(parseJson(asString(tool_output) ?? ""));
  const exitCode = asInteger(code);
  return exitCode === undefined ? null : { exitCode, output: [output ?? stdout, stderr].filter(asString).join("\n") };
}
