import { claude } from "./claude.ts";
import { cline } from "./cline.ts";
import { codex } from "./codex.ts";
import { continueCli } from "./continue.ts";
import { copilot } from "./copilot.ts";
import { crush } from "./crush.ts";
import { droid } from "./droid.ts";
import { gemini, qwen } from "./gemini.ts";
import { grok } from "./grok.ts";
import { kimi } from "./kimi.ts";
import { kilo, opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

/** By the agent's name. The other agents are editors, or need an account. */
export const CLIENTS = {
  claude,
  codex,
  gemini,
  opencode,
  grok,
  copilot,
  qwen,
  pi,
  droid,
  kilo,
  cline,
  kimi,
  crush,
  continue: continueCli,
};
