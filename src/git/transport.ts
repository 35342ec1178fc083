import { HandoffError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { mentionsLock, outwaitRefLocks, type RefMove } from "./refs.ts";
import { type Remote, withoutCredentials } from "./remotes.ts";
import type { Repository } from "./repository.ts";
import { type GitResult, tryGit, writeFailure } from "./run.ts";
import { runUnattended } from "./unattended.ts";

export interface FetchRequest {
  /** Patterns, because git fails on an exact name that the remote lacks. */
  refspecs: readonly string[];
  /** The refs that they are meant to write. */
  targets: readonly string[];
  /** Never prompt, and give up soon. */
  unattended: boolean;
  /** How long an unattended fetch may take once the remote has answered, if not the usual time. */
  totalMs?: number | undefined;
  /** An address to ask in place of the remote's own. */
  url?: string | undefined;
}

export interface PushFailure {
  /** The remote's own words. */
  reason: string;
  /** True if a ref on the remote was locked, or moved meanwhile. */
  contended: boolean;
}

/** A fetch that does nothing but what it was asked for. The remote's own refspecs are for the project's branches. */
export const PLAIN_FETCH = [
  ...["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph"],
  "--refmap=",
];
// So is a partial clone's filter.
const FETCH_FLAGS = [...PLAIN_FETCH, "--no-filter", "--prune"];
// The pre-push hook is for the project's branches too, and may be the one that started this push.
const PUSH_FLAGS = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
const FETCH_ATTEMPTS = 10;
const LOCAL_CONTENTION = /cannot lock ref|unable to update local ref|incorrect old value|reference already exists/;
const REMOTE_CONTENTION = /cannot lock ref|failed to (?:lock|update ref)|fetch first|stale info|incorrect old value/;

export async function fetchRefs(repository: Repository, remote: Remote, request: FetchRequest): Promise<void> {
  const { refspecs, targets, unattended, totalMs, url = remote.name } = request;
  const flags = [...FETCH_FLAGS, unattended ? "--progress" : "--no-progress"];
  const args = ["-c", "fetch.pruneTags=false", "fetch", ...flags, "--", url, ...refspecs];
  for (let attempt = 1; ; attempt++) {
    const result = await (unattended ? runUnattended(repository, args, { totalMs }) : tryGit(repository, args));
    if (result.status === 0) return;
    const failure = fetchFailure(repository, remote, result);
    const isContended = failure.code !== "write-failed" && LOCAL_CONTENTION.test(result.stderr);
    if (!isContended || attempt === FETCH_ATTEMPTS) throw failure;
    if (mentionsLock(result.stderr)) await outwaitRefLocks(repository.commonDir, targets);
  }
}

/** The remote was given up on, so asking it again would be another wait. */
export class NoAnswerError extends HandoffError {}

export function fetchFailure(repository: Repository, { name }: Remote, { status, stderr }: GitResult): HandoffError {
  const [Failure, reason] =
    status === null ? [NoAnswerError, "it did not answer in time"] : [HandoffError, gist(stderr)];
  return (
    writeFailure(repository, stderr) ??
    new Failure("remote-unreachable", `Cannot fetch handoffs from ${name}: ${reason}`, {
      hint: `Check the network and your access with \`git ls-remote ${name}\`. Nothing in this clone was lost.`,
    })
  );
}

/**
 * Moves all of the remote's refs or none, and resolves to null if it did. A move with `from` may rewrite history, but
 * only while the remote's ref still holds that value; any other has to be a fast-forward.
 */
export async function pushRefs(
  repository: Repository,
  remote: Remote,
  moves: readonly RefMove[],
): Promise<PushFailure | null> {
  // In a mirror, git would refuse the refspecs, or copy the pushed commits onto our own refs of the same names.
  const settings = ["mirror=false", ...moves.map(({ ref }) => `fetch=^${ref}`)];
  const { status, stdout, stderr } = await tryGit(repository, [
    ...settings.flatMap((setting) => ["-c", `remote.${remote.name}.${setting}`]),
    "push",
    ...PUSH_FLAGS,
    ...(moves.length > 1 ? ["--atomic"] : []),
    ...moves.flatMap(({ ref, from }) => (from ? [`--force-with-lease=${ref}:${from}`] : [])),
    "--",
    remote.name,
    ...moves.map(({ ref, to }) => `${to}:${ref}`),
  ]);
  if (status === 0) return null;
  const rejections = stdout
    .toString()
    .split("\n")
    .flatMap((line) => (line.startsWith("!") ? line.split("\t").slice(2) : []));
  const report = [...rejections, stderr].join("\n");
  return { reason: gist(report), contended: REMOTE_CONTENTION.test(report) || mentionsLock(report) };
}

/** git's report as one line, without its progress, its trace and its advice. */
function gist(report: string): string {
  const noise =
    /^(?:hint:|error: failed to push|Please make sure|and the repository exists|From )|\d% \(|objects: \d| packet: /;
  const lines = report
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !noise.test(line))
    .map((line) => line.replace(/^(?:remote: )?(?:fatal: |error: )?/, "").trim());
  return oneLine(withoutCredentials([...new Set(lines)].join("; ")), 500) || "git gave no reason";
}
