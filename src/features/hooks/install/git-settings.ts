import { join } from "node:path";
import * as z from "zod/mini";
import { removeFile } from "../../../base/files.ts";
import { parseJson } from "../../../base/json.ts";
import { ownPath } from "../../../git/own-files.ts";
import type { Repository } from "../../../git/repository.ts";
import { askGit, git } from "../../../git/run.ts";
import type { Change } from "./changes.ts";
import { readBytes, replaceFile } from "./files.ts";

// git rewrites its config all the time, so it is restored value by value, never from a copy.

export interface GitSetting {
  key: string;
  value: string;
  what: string;
  /** The key holds a list, to which the value is added. */
  isList?: boolean;
}

const Added = z.array(
  z.object({ key: z.string(), value: z.string(), what: z.string(), previous: z.nullable(z.string()) }),
);

type Added = z.output<typeof Added>;

/** The values of a key in this clone's own config. */
export async function localValues(repository: Repository, key: string): Promise<string[]> {
  return (await askGit(repository, ["config", "--local", "-z", "--get-all", key]))?.split("\0").slice(0, -1) ?? [];
}

export async function addSettings(repository: Repository, settings: readonly GitSetting[]): Promise<Change[]> {
  const changed = new Set<string>();
  for (const { key, value, what, isList } of settings) {
    const values = await localValues(repository, key);
    if (isList ? values.includes(value) : values.at(-1) === value) continue;
    const added = readAdded(repository);
    const earlier = added.find((setting) => setting.key === key && (!isList || setting.value === value));
    const previous = earlier ? earlier.previous : isList ? null : (values.at(-1) ?? null);
    const others = added.filter((setting) => setting !== earlier);
    replaceFile(memoryPath(repository), JSON.stringify([...others, { key, value, what, previous }]));
    await git(repository, ["config", "--local", isList ? "--add" : "--replace-all", key, value]);
    changed.add(what);
  }
  return [...changed].map((what) => ({ path: join(repository.commonDir, "config"), action: "updated", what }));
}

/** Takes back every setting, or those with the given keys, that still has the value that it was given. */
export async function revertSettings(repository: Repository, keys?: readonly string[]): Promise<Change[]> {
  const changed = new Set<string>();
  const added = readAdded(repository);
  const kept = added.filter(({ key }) => keys && !keys.includes(key));
  for (const { key, value, what, previous } of added.filter((setting) => !kept.includes(setting)).toReversed()) {
    for (const holder of await keysHolding(repository, key, value)) {
      const edit = previous === null ? ["--unset-all", holder, value] : ["--replace-all", holder, previous, value];
      await git(repository, ["config", "--local", "--fixed-value", ...edit]);
      changed.add(what);
    }
  }
  if (kept.length > 0) replaceFile(memoryPath(repository), JSON.stringify(kept));
  else removeFile(memoryPath(repository));
  return [...changed].map((what) => ({ path: join(repository.commonDir, "config"), action: "restored", what }));
}

async function keysHolding(repository: Repository, key: string, value: string): Promise<string[]> {
  if (!key.startsWith("remote.")) return (await localValues(repository, key)).includes(value) ? [key] : [];
  // `git remote rename` takes a refspec along to another key.
  const args = ["config", "--local", "--name-only", "--fixed-value", "--get-regexp", "^remote\\..*\\.fetch$", value];
  return [...new Set((await askGit(repository, args))?.split("\n"))];
}

function readAdded(repository: Repository): Added {
  return Added.safeParse(parseJson(readBytes(memoryPath(repository))?.toString() ?? "")).data ?? [];
}

function memoryPath(repository: Repository): string {
  return ownPath(repository, "added-settings.json");
}

export async function refspecsOf(repository: Repository, remote: string): Promise<string[]> {
  return (await askGit(repository, ["config", "--get-all", `remote.${remote}.fetch`]))?.split("\n") ?? [];
}

/** The refspec that fetches onto a local ref, so that `git fetch --prune` deletes that ref when the remote lacks it. */
export function refspecOnto(refspecs: readonly string[], ref: string): string | undefined {
  if (refspecs.includes(`^${ref}`)) return undefined;
  return refspecs.find((refspec) => {
    const [start = "", end] = (refspec.split(":")[1] ?? "").split("*");
    return end === undefined ? start === ref : ref.startsWith(start) && ref.endsWith(end);
  });
}
