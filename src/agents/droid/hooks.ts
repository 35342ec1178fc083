import type { AgentHooks } from "../agent.ts";
import { standardHooks } from "../kit/hooks.ts";

export const hooks: AgentHooks = standardHooks({
  name: "droid",
  settings: {
    file: ".factory/settings.local.json",
    personal: true,
    sharedFile: ".factory/settings.json",
    events: ["SessionStart", "Stop", "PreCompact", "SessionEnd"],
  },
  promptEvent: "UserPromptSubmit",
});
