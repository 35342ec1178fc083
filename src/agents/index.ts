import type { Context } from "../base/context.ts";
import { HandoffError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { plainPath } from "../base/paths.ts";
import type { Agent, HookCall, HookDialect, Provider, Session, SessionQuery, SessionScan } from "./agent.ts";
import { agent as aider } from "./aider/agent.ts";
import { agent as antigravity } from "./antigravity/agent.ts";
import { agent as claude } from "./claude/agent.ts";
import { agent as cline } from "./cline/agent.ts";
import { agent as codex } from "./codex/agent.ts";
import { agent as continueAgent } from "./continue/agent.ts";
import { agent as copilot } from "./copilot/agent.ts";
import { agent as crush } from "./crush/agent.ts";
import { agent as cursor } from "./cursor/agent.ts";
import { agent as droid } from "./droid/agent.ts";
import { agent as gemini } from "./gemini/agent.ts";
import { agent as generic } from "./generic/agent.ts";
import { agent as grok } from "./grok/agent.ts";
import { agent as kilo } from "./kilo/agent.ts";
import { agent as kimi } from "./kimi/agent.ts";
import { agent as kiro } from "./kiro/agent.ts";
import { agent as opencode } from "./opencode/agent.ts";
import { agent as pi } from "./pi/agent.ts";
import { agent as qwen } from "./qwen/agent.ts";
import { agent as vscode } from "./vscode/agent.ts";

export const AGENTS: readonly Agent[] = [
  codex,
  claude,
  cursor,
  gemini,
  // Before OpenCode, which would claim its database.
  kilo,
  opencode,
  grok,
  copilot,
  antigravity,
  qwen,
  pi,
  droid,
  cline,
  kimi,
  crush,
  continueAgent,
  vscode,
  kiro,
  aider,
];

export const PROVIDERS: readonly Provider[] = [...AGENTS, generic];

/**
 * A file that is named with `--file` goes to the first of these that claims it. VS Code's first line may be a whole chat,
 * which each reader of JSON lines would parse in vain.
 */
export const CLAIM_ORDER: readonly Provider[] = [...new Set([vscode, ...PROVIDERS])];

/** All that people call the agents. */
export const AGENT_WORDS: readonly string[] = AGENTS.flatMap(({ name, label }) => [name, label]);

/** The route of `--via app-server`: the agent that has one, and what reads a session through it. */
export const APP_SERVER = { agent: codex, load: () => import("./codex/app-server/read.ts") };

/** DevSpace runs other agents, and knows their sessions by ids of its own. */
export const DEVSPACE = { idPrefix: "agt_", load: () => import("./devspace/resolve.ts") };

function findAgent(name: string): Provider | undefined {
  return PROVIDERS.find((agent) => agent.name === name);
}

export function agentNamed(name: string): Provider {
  const agent = findAgent(name);
  if (agent) return agent;
  throw new HandoffError("usage", `There is no agent "${name}".`, {
    hint: `Choose one of ${PROVIDERS.map((known) => known.name).join(", ")}.`,
  });
}

/** An agent that this release does not know is shown by its name, capitalised. */
export function agentLabel(name: string): string {
  // The name may come from a stranger's bundle, and labels are shown unquoted.
  const isPlain = /^[a-z][a-z0-9-]{0,23}$/.test(name);
  return findAgent(name)?.label ?? (isPlain ? name.replace(/^./, (first) => first.toUpperCase()) : "An agent");
}

/** Never throws: a store that cannot be read is a problem of the scan. */
export async function scanAgent(
  agent: Provider,
  context: Context,
  query: SessionQuery,
  store: string,
): Promise<SessionScan> {
  try {
    const scan = await (await agent.reader()).list(context, query);
    return { ...scan, sessions: scan.sessions.map(withPlainFolders) };
  } catch (error) {
    const { problemOf } = await import("./kit/scan.ts");
    return { sessions: [], problems: [problemOf(store, error)], truncated: false };
  }
}

function withPlainFolders(session: Session): Session {
  const { cwd, lastCwd } = session;
  return { ...session, cwd: cwd && plainPath(cwd), ...(lastCwd && { lastCwd: plainPath(lastCwd) }) };
}

/** The digest that readers give to the first `extent` bytes of a file. Throws `unreadable-store`. */
export async function fileDigest(path: string, extent: number): Promise<string> {
  return (await import("./kit/store-files.ts")).filePart(path, extent).digest;
}

/** Throws `unreadable-store` unless a reader could open the file. */
export async function checkReadable(path: string): Promise<void> {
  (await import("./kit/store-files.ts")).withStoreFile(path, () => {});
}

/** A hook that was wired up by hand, for an agent that has none of ours, speaks the standard dialect. */
export async function hookDialect(name: string): Promise<HookDialect> {
  return findAgent(name)?.hooks?.() ?? (await import("./kit/hooks.ts")).standardDialect(name);
}

/** Null where there is nothing to do. `installedFor` and `event` come from the hook's command line. */
export async function readHookCall(installedFor: string, event: string, payload: JsonObject): Promise<HookCall | null> {
  const all = await Promise.all(AGENTS.map((agent) => agent.hooks?.()));
  const sender = all.find((hooks) => hooks?.sent?.(payload, installedFor)) ?? (await hookDialect(installedFor));
  return sender.parse(event, payload);
}
