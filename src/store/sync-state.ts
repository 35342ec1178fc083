import { existsSync, promises as fs } from "node:fs";
import { dirname, join } from "node:path";
import { asTime } from "../base/json.ts";
import { ownPath } from "../git/own-files.ts";
import type { Remote } from "../git/remotes.ts";
import type { Repository } from "../git/repository.ts";
import { areaOf } from "./partial/copies.ts";

// What this clone remembers of each remote. Losing it costs one more fetch, notice or question, so no failure matters.

export async function lastFetch(repository: Repository, remote: Remote): Promise<string | undefined> {
  return asTime(await recall(repository, remote, "fetched"));
}

export function recordFetch(repository: Repository, remote: Remote, now: Date): Promise<void> {
  return remember(repository, remote, "fetched", now.toISOString());
}

/** A remote that was pointed at another address has other readers, and counts as new. */
export async function hasPushedTo(repository: Repository, remote: Remote): Promise<boolean> {
  return (await recall(repository, remote, "pushed")) === remote.url;
}

export function recordPush(repository: Repository, remote: Remote): Promise<void> {
  return remember(repository, remote, "pushed", remote.url);
}

/** The keys that the user last agreed to encrypt for; undefined if they never have. */
export async function confirmedRecipients(repository: Repository, remote: Remote): Promise<string[] | undefined> {
  return (await recall(repository, remote, "recipients"))?.split("\n");
}

export function recordRecipients(repository: Repository, remote: Remote, keys: readonly string[]): Promise<void> {
  return remember(repository, remote, "recipients", keys.join("\n"));
}

type Fact = "fetched" | "pushed" | "recipients";

function recall(repository: Repository, remote: Remote, fact: Fact): Promise<string | undefined> {
  return fs.readFile(pathOf(repository, remote, fact), "utf8").catch(() => undefined);
}

async function remember(repository: Repository, remote: Remote, fact: Fact, value: string): Promise<void> {
  const path = pathOf(repository, remote, fact);
  await fs
    .mkdir(dirname(path), { recursive: true })
    .then(() => fs.writeFile(path, value))
    .catch(() => {});
}

function pathOf(repository: Repository, remote: Remote, fact: Fact): string {
  // The time of a partial fetch goes when its copy goes, and must not keep an earlier release from fetching.
  const { folder } = areaOf(repository, remote);
  if (fact === "fetched" && existsSync(folder)) return join(folder, fact);
  return join(ownPath(repository, "remotes"), `${encodeURIComponent(remote.name)}.${fact}`);
}
