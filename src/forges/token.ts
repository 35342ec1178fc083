import type { Context, Environment } from "../base/context.ts";
import { HandoffError } from "../base/errors.ts";
import { askProgram } from "../base/programs.ts";
import { isLoopback, parseUrl } from "./address.ts";
import { FORGE_NAMES, type ForgeKind, type Server } from "./forge.ts";
import { SERVER_VARIABLES } from "./locate.ts";

export interface Token {
  value: string;
  /** The variable or the program that gave it, for messages. */
  source: string;
}

/** Variables that hold a token, and how to tell which server it is for. */
interface Holder {
  names: string[];
  kinds: ForgeKind[];
  /** The first of these that is set names the only server that the token is for. */
  servers: readonly string[];
  /** Otherwise it is for these public hosts, */
  home?: RegExp;
  /** or for the server in the user's `forge` setting, or for one on this machine. */
  follows?: ("setting" | "loopback")[];
}

interface Program {
  name: string;
  /** With a host after them, these arguments print its token. */
  print: string[];
  /** These renew a login that has expired, and store the new token. */
  renew?(web: URL): string[];
}

const HOLDERS: Holder[] = [
  {
    names: ["GH_TOKEN", "GITHUB_TOKEN"],
    kinds: ["github", "gitea"],
    servers: SERVER_VARIABLES.actions,
    home: /^github\.com$/,
  },
  {
    names: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
    kinds: ["github"],
    servers: SERVER_VARIABLES.github,
    follows: ["setting", "loopback"],
  },
  // As in gh. It comes second here, since an enterprise token that GH_HOST ties to the host is the surer one.
  { names: ["GH_TOKEN", "GITHUB_TOKEN"], kinds: ["github"], servers: SERVER_VARIABLES.actions, home: /\.ghe\.com$/ },
  {
    names: ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"],
    kinds: ["gitlab"],
    servers: SERVER_VARIABLES.gitlab,
    home: /^gitlab\.com$/,
    follows: ["setting"],
  },
  {
    names: ["GITEA_TOKEN", "FORGEJO_TOKEN", "GITEA_SERVER_TOKEN"],
    kinds: ["gitea"],
    servers: SERVER_VARIABLES.gitea,
    follows: ["setting", "loopback"],
  },
  { names: ["CODEBERG_TOKEN"], kinds: ["gitea"], servers: [], home: /^codeberg\.org$/ },
];
const JOB_TOKEN: Holder = { names: ["CI_JOB_TOKEN"], kinds: ["gitlab"], servers: ["CI_SERVER_URL"] };

const PROGRAMS: Partial<Record<ForgeKind, Program>> = {
  github: { name: "gh", print: ["auth", "token", "--hostname"] },
  gitlab: {
    name: "glab",
    print: ["config", "get", "token", "--host"],
    // A login through the browser lasts two hours. Only the host of `--repo` counts, and no such project is asked for.
    renew: ({ origin }) => ["auth", "credential-helper", "--repo", `${origin}/any/project`],
  },
};
const PROGRAM_TIMEOUT_MS = 15_000;

/** The token that is for this server, if the user has one. */
export async function findToken(server: Server, context: Context): Promise<Token | null> {
  const { env } = context;
  const token =
    inVariables(HOLDERS, server, env) ?? (await fromProgram(server, context)) ?? inVariables([JOB_TOKEN], server, env);
  // Node would quote such a value in its own complaint about the header.
  if (!token || /^[\x21-\x7e]+$/.test(token.value)) return token;
  throw new HandoffError("no-token", `${token.source} holds a space or another character that no token has.`, {
    hint: "Set it to the token alone.",
  });
}

export function holdsLoopbackToken(env: Environment): boolean {
  return HOLDERS.some(({ names, follows }) => follows?.includes("loopback") && names.some((name) => env[name]));
}

export function isJobToken(token: Token | null): boolean {
  return token?.source === JOB_TOKEN.names[0];
}

export function missingToken({ kind, web }: Server, env: Environment): HandoffError {
  const held = HOLDERS.flatMap(({ names, kinds }) => (kinds[0] === kind ? names : [])).find((name) =>
    env[name]?.trim(),
  );
  const withheld = held ? ` ${held} is set, but nothing shows that it is for this server, so it was not sent.` : "";
  return new HandoffError("no-token", `There is no token for ${FORGE_NAMES[kind]} at ${web.host}.${withheld}`, {
    hint: adviceFor(kind, web),
  });
}

function adviceFor(kind: ForgeKind, { host, origin }: URL): string {
  if (host === "github.com") return "Set GH_TOKEN or GITHUB_TOKEN, or run `gh auth login`.";
  if (host.endsWith(".ghe.com")) return `Set GH_TOKEN, or run \`gh auth login --hostname ${host}\`.`;
  if (host === "codeberg.org") return "Set CODEBERG_TOKEN.";
  if (kind === "gitea") return `Set GITEA_TOKEN together with GITEA_SERVER_URL=${origin}.`;
  return kind === "github"
    ? `Set GH_ENTERPRISE_TOKEN together with GH_HOST=${origin.replace("https://", "")}, or run \`gh auth login --hostname ${host}\`.`
    : `Set GITLAB_TOKEN together with GITLAB_HOST=${origin}, or run \`glab auth login --hostname ${host}\`.`;
}

function inVariables(holders: Holder[], server: Server, env: Environment): Token | null {
  const names = holders.filter((holder) => isFor(holder, server, env)).flatMap((holder) => holder.names);
  const tokens = names.map((source) => ({ source, value: env[source]?.trim() ?? "" }));
  return tokens.find(({ value }) => value) ?? null;
}

function isFor({ kinds, servers, home, follows = [] }: Holder, server: Server, env: Environment): boolean {
  const { kind, web, isConfigured } = server;
  if (!kinds.includes(kind)) return false;
  const named = servers.map((name) => parseUrl(env[name])).find(Boolean);
  // A bare host stands for HTTPS, so a remote with `http://` does not make a token travel in the clear.
  if (named) return isLoopback(web) ? named.host === web.host : named.origin === web.origin;
  return (
    (web.protocol === "https:" && home?.test(web.host)) ||
    (follows.includes("setting") && isConfigured) ||
    (follows.includes("loopback") && isLoopback(web))
  );
}

/** gh and glab keep a token for each host. */
async function fromProgram({ kind, web }: Server, context: Context): Promise<Token | null> {
  const program = PROGRAMS[kind];
  if (!program || (web.protocol !== "https:" && !isLoopback(web))) return null;
  const { name, print, renew } = program;
  if (renew) await outputOf(name, renew(web), context);
  const value = await outputOf(name, [...print, web.host], context);
  return value ? { value, source: `${name}'s login` } : null;
}

/** Empty if it fails. */
async function outputOf(program: string, args: string[], { env, home }: Context): Promise<string> {
  // It would pass on a variable's token, whichever host that is for.
  const withoutTokens = Object.fromEntries(Object.entries(env).filter(([name]) => !/TOKEN$/.test(name)));
  const options = { cwd: home, env: withoutTokens, timeout: PROGRAM_TIMEOUT_MS };
  const { status, stdout } = await askProgram(program, args, options);
  return status === 0 ? stdout.trim() : "";
}
