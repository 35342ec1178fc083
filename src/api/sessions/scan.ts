import { existsSync } from "node:fs";
import type { Context } from "../../core/context.ts";
import { HandoffError } from "../../core/errors.ts";
import type { Provider, ScanProblem, Session, SessionQuery } from "../../providers/provider.ts";
import { problemOf } from "../../providers/records/scan.ts";
import { PROVIDERS } from "../../providers/registry.ts";
import { isAuthorized, type Scope } from "./scope.ts";

export interface StoreProblem extends ScanProblem {
  provider: string;
}

export interface Scan {
  /** Newest first. */
  sessions: Session[];
  problems: StoreProblem[];
  truncated: boolean;
}

export function providerNamed(name: string): Provider {
  const provider = PROVIDERS.find((candidate) => candidate.name === name);
  if (provider) return provider;
  throw new HandoffError("usage", `There is no provider "${name}".`, {
    hint: `Choose one of ${PROVIDERS.map((candidate) => candidate.name).join(", ")}.`,
  });
}

/** Looks through every store that exists. One that cannot be read is a problem, and hides no other. */
export async function scanStores(context: Context, query: SessionQuery, providerName?: string): Promise<Scan> {
  const scan: Scan = { sessions: [], problems: [], truncated: false };
  for (const provider of providerName ? [providerNamed(providerName)] : PROVIDERS) {
    const store = provider.stores(context).find((path) => existsSync(path));
    if (!store) continue;
    try {
      const found = await (await provider.load()).list(context, query);
      scan.sessions = scan.sessions.concat(found.sessions);
      scan.problems = scan.problems.concat(found.problems.map((problem) => ({ provider: provider.name, ...problem })));
      scan.truncated ||= found.truncated;
    } catch (error) {
      scan.problems.push({ provider: provider.name, ...problemOf(store, error) });
    }
  }
  scan.sessions.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt) || (a.id < b.id ? 1 : -1));
  return scan;
}

/** The sessions that may be read from here. */
export async function scanScope(context: Context, scope: Scope, providerName?: string): Promise<Scan> {
  const scan = await scanStores(context, { roots: scope.searchRoots }, providerName);
  const directories = [...new Set(scan.sessions.map(({ cwd }) => cwd))];
  const authorized = new Set(directories.filter((directory) => isAuthorized(scope, directory)));
  return { ...scan, sessions: scan.sessions.filter(({ cwd }) => authorized.has(cwd)) };
}

/** The sessions that are running this very command. An agent started by another one inherits its variables. */
export function callingSessions({ env }: Context): { provider: string; id: string }[] {
  return PROVIDERS.flatMap((provider) => {
    const id = provider.callerSessionId?.(env);
    return id ? [{ provider: provider.name, id }] : [];
  });
}

export function isAmong(session: Session, others: readonly { provider: string; id: string }[]): boolean {
  return others.some(({ provider, id }) => provider === session.provider && id === session.id);
}
