import { devNull } from "node:os";
import type { Environment } from "../base/context.ts";
import { askGit, type GitContext, gitFailure, isGitMissing, tryGit } from "./run.ts";

export interface ConfigEntry {
  /** As git reports it: section and name in lower case. */
  key: string;
  value: string;
  /** Such as `file:.git/config`. */
  origin: string;
}

const KEYS = String.raw`^(handoff\..*|user\.name|remote\.(.*\.(url|pushurl)|pushdefault)|branch\..*\.(remote|pushremote)|hook\..*\.event)$`;
const RECORD = /([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/gy;

/** Every key that most commands need, from every scope, with one process. Later entries win. Empty without git. */
export async function readGitConfig(
  context: GitContext & { config?: readonly ConfigEntry[] },
): Promise<readonly ConfigEntry[]> {
  return context.config ?? readEntries(context, ["config", "-z", "--show-origin", "--get-regexp", KEYS]);
}

async function readEntries(context: GitContext, args: readonly string[]): Promise<ConfigEntry[]> {
  try {
    const result = await tryGit(context, args);
    // 1 means that no key matched.
    if (result.status !== 0 && result.status !== 1) throw gitFailure(args, result);
    // A key without a value is git's way to say true.
    return [...result.stdout.toString().matchAll(RECORD)].map(([, origin = "", key = "", value = "true"]) => ({
      key,
      value,
      origin,
    }));
  } catch (error) {
    if (isGitMissing(error)) return [];
    throw error;
  }
}

export async function userName(context: GitContext): Promise<string | null> {
  return (await readGitConfig(context)).findLast(({ key }) => key === "user.name")?.value || null;
}

const SSH_SIGNING = {
  signingKey: "user.signingkey",
  program: "gpg.ssh.program",
  allowedSignersFile: "gpg.ssh.allowedsignersfile",
  revocationFile: "gpg.ssh.revocationfile",
} as const;

export type SshSigningConfig = { [Name in keyof typeof SSH_SIGNING]?: string | undefined };

/** With `~` expanded, as git does for each of these. Empty without git. */
export async function readSshSigningConfig(context: GitContext): Promise<SshSigningConfig> {
  const args = ["config", "-z", "--show-origin", "--type=path", "--get-regexp"];
  const entries = await readEntries(context, [...args, `^(${Object.values(SSH_SIGNING).join("|")})$`]);
  const lastValue = (wanted: string) => entries.findLast(({ key }) => key === wanted)?.value || undefined;
  return Object.fromEntries(Object.entries(SSH_SIGNING).map(([name, key]) => [name, lastValue(key)]));
}

/** As `git -c`, for every command that runs in the environment. */
export function withConfig(env: Environment, config: Record<string, string>): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const entries = Object.entries(config);
  const variables = entries.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + entries.length) };
}

/** Settings under which git runs no hook. One that is defined in its config has to be switched off by name. */
export async function noHooksConfig(context: GitContext): Promise<Record<string, string>> {
  const names = (await readGitConfig(context)).flatMap(({ key }) => /^hook\.(.+)\.event$/.exec(key)?.[1] ?? []);
  return { "core.hooksPath": devNull, ...Object.fromEntries(names.map((name) => [`hook.${name}.enabled`, "false"])) };
}

/** Whether git would colour output that goes to a terminal. */
export async function wantsColour(context: GitContext): Promise<boolean> {
  return (await askGit(context, ["config", "--get-colorbool", "color.handoff", "true"]).catch(() => null)) === "true";
}

/** The shell command of the pager that git would start; null for none. */
export async function pagerCommand(context: GitContext): Promise<string | null> {
  const ask = (...args: string[]): Promise<string | null> => askGit(context, args).catch(() => null);
  const [pager, enabled] = await Promise.all([ask("var", "GIT_PAGER"), ask("config", "--type=bool", "pager.handoff")]);
  return pager && pager !== "cat" && enabled !== "false" ? pager : null;
}
