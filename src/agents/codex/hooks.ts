import { asString } from "../../base/json.ts";
import { quoteWords } from "../../base/text.ts";
import type { AgentHooks } from "../agent.ts";
import { save, standardHooks } from "../kit/hooks.ts";

const TRUST_HOOKS =
  'start `codex` here, trust the folder, and trust the hooks under "Hooks need review". Until then it skips them, in `codex exec` too.';

export const hooks: AgentHooks = standardHooks({
  name: "codex",
  settings: {
    file: ".codex/hooks.json",
    inMainWorktree: true,
    events: ["SessionStart", "PreToolUse", "PostToolUse", "PostModelRequest", "PreCompact", "SessionEnd"],
  },
  promptEvent: "UserPromptSubmit",
  shell: {
    tools: ["Bash"],
    before: "PreToolUse",
    // Codex gives the bare output, whatever the exit code was; of a command that was polled, only the last slice.
    after: { PostToolUse: ({ tool_response }) => ({ exitCode: null, output: asString(tool_response), cut: "start" }) },
  },
  meanings: {
    postmodelrequest: ({ status, error }) =>
      status === "failed" ? save(/usage limit/i.test(asString(error) ?? "") ? "limit" : "turn_end") : null,
  },
  resultIsInSession: true,
  steps: (commonDir) => [TRUST_HOOKS, sandboxStep(commonDir)],
  diagnose: async (context, installed) => (await import("./trust.ts")).checkTrust(context, installed, TRUST_HOOKS),
});

function sandboxStep(commonDir: string): string {
  return (
    "its sandbox keeps .git read-only. The hooks and `git handoff resume` work anyway. For the agent itself to run " +
    `\`git handoff export\` or \`run\`, approve the command when Codex asks, or start it with \`${quoteWords(["codex", "--add-dir", commonDir])}\`, ` +
    "which also lets it change hooks that run outside the sandbox."
  );
}
