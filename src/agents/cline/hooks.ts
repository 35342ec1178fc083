import { asObject } from "../../base/json.ts";
import type { AgentHooks } from "../agent.ts";
import { save, standardHooks } from "../kit/hooks.ts";

const standard = standardHooks({
  name: "cline",
  // No hook's output reaches the model before a turn, and none runs at a compaction or at the end of a session.
  settings: { file: ".cline/hooks/TaskError.sh", format: "script", events: ["TaskError"] },
  meanings: { taskerror: () => save("turn_end") },
});

export const hooks: AgentHooks = {
  ...standard,
  // Its `taskId` is not the session's id.
  parse: (event, { sessionContext, workspaceRoots }) =>
    standard.parse(event, { session_id: asObject(sessionContext).rootSessionId, workspace_roots: workspaceRoots }),
};
