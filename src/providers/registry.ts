import { provider as antigravity } from "./antigravity/provider.ts";
import { provider as claude } from "./claude/provider.ts";
import { provider as codex } from "./codex/provider.ts";
import { provider as copilot } from "./copilot/provider.ts";
import { provider as cursor } from "./cursor/provider.ts";
import { provider as droid } from "./droid/provider.ts";
import { provider as gemini } from "./gemini/provider.ts";
import { provider as grok } from "./grok/provider.ts";
import { provider as opencode } from "./opencode/provider.ts";
import { provider as pi } from "./pi/provider.ts";
import type { Provider } from "./provider.ts";
import { provider as qwen } from "./qwen/provider.ts";

/** A file that is named with `--file` goes to the first of these that claims it. */
export const PROVIDERS: readonly Provider[] = [
  codex,
  claude,
  cursor,
  gemini,
  opencode,
  grok,
  copilot,
  antigravity,
  qwen,
  pi,
  droid,
];
