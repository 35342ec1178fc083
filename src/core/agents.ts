/** Names for people. An agent that is missing here is shown by its provider name, capitalised. */
export const AGENT_LABELS: Readonly<Record<string, string>> = {
  codex: "Codex",
  claude: "Claude Code",
  cursor: "Cursor",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  grok: "Grok",
  copilot: "Copilot CLI",
  antigravity: "Antigravity",
  qwen: "Qwen Code",
  pi: "Pi",
  droid: "Droid",
};
