import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks } from "../agent.ts";
import { jsonReply, save, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "copilot",
  settings: {
    file: ".github/hooks/git-handoff.json",
    grouped: false,
    versioned: true,
    // It runs a plugin's hooks in the plugin's folder.
    userCommandPrefix: 'cd "$COPILOT_PROJECT_DIR"; ',
    handler: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    events: ["sessionStart", "errorOccurred", "preCompact", "sessionEnd"],
  },
  sent,
  shell: { tools: ["bash", "powershell"], before: "preToolUse", after: { postToolUse: endOf } },
  // The second comes only through Claude Code's settings.
  meanings: { erroroccurred: () => save("turn_end"), userpromptsubmit: () => ({ kind: "return" }) },
  compactsSilently: true,
  reply: jsonReply((text) => ({ additionalContext: text })),
  steps: () => [TRUST_FOLDER],
});

/** It runs Claude Code's hooks too, in that dialect. But it adds a time, and names no transcript or its own. */
function sent(payload: JsonObject, installedFor: string): boolean {
  const transcript = asString(payload.transcript_path ?? payload.transcriptPath) ?? "events.jsonl";
  const isNamedOtherwise = "hookEventName" in payload;
  return (
    installedFor === "claude" &&
    "timestamp" in payload &&
    !isNamedOtherwise &&
    /(?:^|[\\/])events\.jsonl$/.test(transcript)
  );
}

function endOf({ toolArgs, toolResult }: JsonObject): CommandResult | null {
  const output = asString(asObject(toolResult).textResultForLlm) ?? "";
  const [, code] = /(?:^|\n)<shellId: \S+ completed with exit code (-?\d+)>\s*$/.exec(output) ?? [];
  // A shell that is named, or that of a version with another last line, may have been left in any folder.
  return code === undefined || asObject(toolArgs).shellId ? null : { exitCode: Number(code), output };
}
