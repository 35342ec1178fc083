import type { AgentHooks } from "../agent.ts";
import { jsonReply, standardHooks, TRUST_FOLDER } from "../kit/hooks.ts";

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
  resumesSilently: true,
  reply: jsonReply((text) => ({ additional_context: text })),
  steps: () => [TRUST_FOLDER],
});
