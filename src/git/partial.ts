import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { removeFile, unlessGone } from "../base/files.ts";
import { withConfig } from "./config.ts";
import type { ObjectReader } from "./object-format.ts";
import { openObjects } from "./objects.ts";
import type { RefMove } from "./refs.ts";
import { type Remote, tipInListing } from "./remotes.ts";
import type { Repository } from "./repository.ts";
import { askGit, git, gitText } from "./run.ts";
import { fetchFailure, PLAIN_FETCH, type PushFailure, pushRefs } from "./transport.ts";
import { runUnattended } from "./unattended.ts";

// Part of a remote's history, in a bare repository of ours that has no refs. To reach the remote, git runs in the
// user's repository, so that its credentials and its settings apply. But `fetch --depth` would make that repository
// shallow, and `fetch --filter` partial, so both facts are told to one process at a time.

export interface PartialArea {
  readonly repository: Repository;
  readonly remote: Remote;
  readonly folder: string;
}

/** The only filters that the large forges allow. An object that is asked for by its id passes either. */
export type Filter = "tree:0" | "blob:none";

const CAN_FILTER = /< fetch=.*\bfilter\b/;
const PASSING_REMOTE = "handoff-partial";

/** What these refs hold on the remote. Null if its server cannot leave objects out, and would send them all. */
export async function listFilterable(
  repository: Repository,
  remote: Remote,
  refs: readonly string[],
): Promise<(string | null)[] | null> {
  let report = "";
  // Only git's trace tells what a server can do, before the download has begun.
  const result = await runUnattended(
    { cwd: repository.cwd, env: { ...repository.env, GIT_TRACE_PACKET: "2" } },
    ["ls-remote", "--", remote.name, ...refs],
    { onReport: (text) => (report += report.length < 64_000 ? text : "") },
  );
  if (result.status !== 0) throw fetchFailure(repository, remote, result);
  return CAN_FILTER.test(report) ? refs.map((ref) => tipInListing(result.stdout.toString(), ref)) : null;
}

export async function makeArea(area: PartialArea): Promise<void> {
  if (hasArea(area)) return;
  await fs.promises.mkdir(area.folder, { recursive: true });
  const format = `--object-format=${area.repository.objectFormat}`;
  await git(within(area), ["init", "--quiet", "--bare", "--template=", format]);
}

export function hasArea({ folder }: PartialArea): boolean {
  return fs.existsSync(join(folder, "objects"));
}

/** Fetches trees and blobs. */
export function fetchObjects(
  area: PartialArea,
  ids: readonly string[],
  filter: Filter,
  totalMs?: number,
): Promise<void> {
  return fetchInto(area, fromRepository(area), ids, filter, totalMs);
}

/** Fetches commits without their parents or trees. */
export function fetchCommits(area: PartialArea, ids: readonly string[]): Promise<void> {
  return cutAt(area, fromRepository(area), ids, (place) => fetchInto(area, place, ids, "tree:0"));
}

async function fetchInto(
  area: PartialArea,
  place: Repository,
  ids: readonly string[],
  filter: Filter,
  totalMs?: number,
): Promise<void> {
  if (ids.length === 0) return;
  const { name } = area.remote;
  const env = withConfig(place.env, {
    // Finding these two, git does not write them into the repository's config.
    [`remote.${name}.promisor`]: "true",
    [`remote.${name}.partialCloneFilter`]: filter,
    "fetch.negotiationAlgorithm": "noop",
    // A bundle would leave refs in the repository.
    "fetch.bundleURI": "",
  });
  const args = ["fetch", ...PLAIN_FETCH, "--progress", `--filter=${filter}`, "--stdin", "--", name];
  const result = await runUnattended({ cwd: place.cwd, env }, args, { input: `${ids.join("\n")}\n`, totalMs });
  if (result.status !== 0) throw fetchFailure(area.repository, area.remote, result);
}

/** False in a partial clone, where git would fetch one by one the trees that the area lacks. */
export async function canPushFrom({ repository }: PartialArea): Promise<boolean> {
  const keys = String.raw`^(extensions\.partialclone|remote\..*\.(promisor|partialclonefilter))$`;
  return (await askGit(repository, ["config", "--get-regexp", keys])) === null;
}

/** As `pushRefs`, for commits that were written to the area on top of `bases`. */
export async function pushFrom(
  area: PartialArea,
  bases: readonly string[],
  moves: readonly RefMove[],
): Promise<PushFailure | null> {
  // After a push, git would follow the remote's refspecs, and point refs of the repository into the area.
  const prefix = `remote.${area.remote.name}.`;
  const settings = (await gitText(area.repository, ["config", "-z", "--get-regexp", "^remote\\."]))
    .split("\0")
    .filter((record) => record.startsWith(prefix))
    .map((record) => record.slice(prefix.length).split("\n"))
    .filter(([key = ""]) => /^(?:url|pushurl|receivepack|proxy|proxyauthmethod|vcs|serveroption)$/.test(key))
    .map(([key, value = ""]) => [`remote.${PASSING_REMOTE}.${key}`, value]);
  return cutAt(area, fromRepository(area), bases, (place) =>
    pushRefs(
      { ...place, env: withConfig(place.env, Object.fromEntries(settings)) },
      { ...area.remote, name: PASSING_REMOTE },
      moves,
    ),
  );
}

/** Reads the objects of the area and of the repository, also after another process has replaced it by a whole fetch. */
export function readArea(area: PartialArea): ObjectReader {
  const [both, repository] = [openObjects(within(area)), openObjects(area.repository)];
  return { read: (id, maxBytes) => (hasArea(area) ? both : repository).read(id, maxBytes) };
}

/** Those that neither the area nor the repository has. */
export async function absentFrom(area: PartialArea, ids: readonly string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const input = `${[...new Set(ids)].join("\n")}\n`;
  const answers = await gitText(within(area), ["cat-file", "--batch-check=%(objectname)"], { input });
  return answers.split("\n").flatMap((line) => /^(\w+) missing$/.exec(line)?.[1] ?? []);
}

/** Each fetch leaves a pack. */
export function packsIn({ folder }: PartialArea): string[] {
  const files = unlessGone(() => fs.readdirSync(join(folder, "objects", "pack"))) ?? [];
  return files.flatMap((file) => /^(pack-\w+)\.idx$/.exec(file)?.[1] ?? []);
}

/** Replaces the packs and the loose objects by one pack, with only what these commits hold. */
export async function repack(area: PartialArea, tips: readonly string[]): Promise<void> {
  const objects = join(area.folder, "objects");
  const folder = join(objects, "pack");
  const earlier = packsIn(area);
  const loose = fs
    .readdirSync(objects)
    .filter((name) => /^[0-9a-f]{2}$/.test(name))
    .flatMap((name) => fs.readdirSync(join(objects, name)).map((file) => join(objects, name, file)));
  const kept = await cutAt(area, within(area), tips, async (place) => {
    const input = await git(place, ["rev-list", "--objects", "--missing=allow-any", ...tips, "--"]);
    return gitText(place, ["pack-objects", "--quiet", "--local", "--window=0", join(folder, "pack")], { input });
  });
  const outdated = new Set(earlier.filter((pack) => !kept.includes(pack.slice("pack-".length))));
  const files = fs.readdirSync(folder).filter((file) => outdated.has(file.replace(/\..*/, "")));
  // On Windows, a pack that another process reads stays until the next time.
  await Promise.allSettled([...loose, ...files.map((file) => join(folder, file))].map((path) => fs.promises.rm(path)));
}

/** The area by itself, for work that needs no remote. In a partial clone, git would fetch whatever it missed. */
export function within(area: PartialArea): Repository {
  const { GIT_WORK_TREE, ...env } = fromRepository(area).env;
  const { folder } = area;
  return { ...area.repository, root: null, gitDir: folder, commonDir: folder, env: { ...env, GIT_DIR: folder } };
}

/** The repository, with new objects going to the area. No ref may be moved there. */
function fromRepository({ repository, folder }: PartialArea): Repository {
  const { env, commonDir } = repository;
  // Quoted, because the path may hold the list's separator.
  const own = JSON.stringify(env.GIT_OBJECT_DIRECTORY ?? join(commonDir, "objects"));
  const location = {
    GIT_OBJECT_DIRECTORY: join(folder, "objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: [own, env.GIT_ALTERNATE_OBJECT_DIRECTORIES].filter(Boolean).join(delimiter),
  };
  return { ...repository, env: { ...env, ...location } };
}

/** Lends out a place as a shallow clone, whose history ends at these commits. */
async function cutAt<Result>(
  area: PartialArea,
  place: Repository,
  commits: readonly string[],
  use: (place: Repository) => Promise<Result>,
): Promise<Result> {
  const own = unlessGone(() => fs.readFileSync(join(area.repository.commonDir, "shallow"), "utf8")) ?? "";
  const path = join(area.folder, `shallow-${randomUUID()}`);
  fs.writeFileSync(path, own + commits.map((commit) => `${commit}\n`).join(""));
  try {
    return await use({ ...place, env: { ...place.env, GIT_SHALLOW_FILE: path } });
  } finally {
    removeFile(path);
  }
}
