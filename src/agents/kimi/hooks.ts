import type { AgentHooks } from "../agent.ts";
import { jsonReply, standardHooks } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "kimi",
  settings: {
    file: "config.toml",
    format: "toml",
    userOnly: true,
    events: ["UserPromptSubmit", "StopFailure", "PreCompact", "SessionEnd"],
  },
  // What SessionStart prints never reaches the model, so any prompt may be a session's first.
  meanings: { sessionstart: () => null, userpromptsubmit: () => ({ kind: "start" }) },
  resumesSilently: true,
  compactsSilently: true,
  reply: jsonReply((message) => ({ message })),
});
