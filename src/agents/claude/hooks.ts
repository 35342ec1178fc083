import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { CommandResult } from "../../core/bundle/events.ts";
import type { AgentHooks } from "../agent.ts";
import { standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "claude",
  settings: {
    file: ".claude/settings.local.json",
    personal: true,
    sharedFile: ".claude/settings.json",
    events: [
      "SessionStart",
      "PreToolUse",
      "PostToolUse",
      "PostToolUseFailure",
      "StopFailure",
      "PreCompact",
      "SessionEnd",
    ],
    // Claude Code runs hooks wherever its last `cd` led, which may be a submodule.
    commandPrefix: 'cd "$CLAUDE_PROJECT_DIR"; ',
  },
  promptEvent: "UserPromptSubmit",
  shell: {
    tools: ["Bash", "PowerShell"],
    before: "PreToolUse",
    after: { PostToolUse: endOf, PostToolUseFailure: failureOf },
    backgroundKey: "run_in_background",
  },
  steps: () => [`start a new session, and ${TRUST_FOLDER}`],
});

function endOf({ tool_response: response }: JsonObject): CommandResult | null {
  if (asObject(response).backgroundTaskId) return null;
  const { stdout, stderr, interrupted, persistedOutputPath, returnCodeInterpretation, exitMeaning } =
    asObject(response);
  if (typeof stdout !== "string") return { exitCode: null };
  const output = [stdout, asString(stderr)].filter(Boolean).join("\n");
  // Of a long output Claude Code gives only the start, which must not be judged in place of the totals at the end.
  const cut = persistedOutputPath ? "end" : undefined;
  if (interrupted === true) return { exitCode: null, output, ended: "interrupted" };
  return { exitCode: returnCodeInterpretation || exitMeaning ? null : 0, output, cut };
}

function failureOf({ error, is_interrupt }: JsonObject): CommandResult {
  const text = asString(error) ?? "";
  const [line, code] = /^Exit code (\d{1,3})\n?/.exec(text) ?? [];
  if (is_interrupt === true || line === undefined) return { exitCode: null, ended: "interrupted" };
  return { exitCode: Number(code), output: text.slice(line.length) };
}
