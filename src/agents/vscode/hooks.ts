import { asString, type JsonObject } from "../../base/json.ts";
import type { AgentHooks } from "../agent.ts";
import { jsonReply, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";

/** Its fields are also those of Claude Code, Gemini CLI, and Copilot CLI when it runs a hook written for VS Code. */
function sent(payload: JsonObject): boolean {
  // As its manual spells them. Grok does so too, and adds its root.
  if ("hookEventName" in payload && "sessionId" in payload) return !("workspaceRoot" in payload);
  return /[\\/]github\.copilot-chat[\\/]transcripts[\\/][^\\/]+$/i.test(asString(payload.transcript_path) ?? "");
}

const standard = standardHooks({
  name: "vscode",
  settings: {
    file: ".github/hooks/git-handoff-vscode.json",
    grouped: false,
    versioned: true,
    events: ["SessionStart", "Stop", "PreCompact"],
  },
  promptEvent: "UserPromptSubmit",
  compactsSilently: true,
  // It also runs Copilot CLI's `sessionStart`, and drops a reply that does not spell the event in its own way.
  reply: jsonReply((additionalContext, event) => ({
    hookSpecificOutput: { hookEventName: event.replace(/^./, (first) => first.toUpperCase()), additionalContext },
  })),
  steps: () => [TRUST_FOLDER],
});

export const hooks: AgentHooks = {
  ...standard,
  sent,
  // Copilot CLI runs every file in that folder too, and its sessions are not this agent's.
  parse: (event, payload) => (sent(payload) ? standard.parse(event, payload) : null),
};
