import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../../base/context.ts";
import { HandoffError, reasonOf } from "../../base/errors.ts";
import { DOCUMENT } from "../../base/limits.ts";
import { noHooksConfig, withConfig } from "../config.ts";
import { openObjects } from "../objects.ts";
import { withoutCredentials } from "../remotes.ts";
import { withoutGitLocation } from "../repository.ts";
import { askGit, type GitContext, git } from "../run.ts";
import { allocationLimit, fetchWithin } from "../unattended.ts";
import { accessDenied, type Download, type Downloaded, tooLarge, unreachable } from "./download.ts";
import { basicAuthorization, type Login } from "./location.ts";

const TIP = "refs/tip";
const DENIED = /Authentication failed|could not read (?:Username|Password)|returned error: 40[13]/;
const FETCH = [
  ...["fetch", "--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"],
  // Only a carried patch can be larger than a bundle, and no reader needs one.
  `--filter=blob:limit=${DOCUMENT.bytes + 1}`,
];

/** Lends out a download that git made into a temporary repository: null if the repository lacks the ref. */
export async function withGitDownload<Result>(
  env: Environment,
  download: Download,
  login: Login | null,
  use: (downloaded: Downloaded | null) => Promise<Result>,
): Promise<Result> {
  const folder = makeFolder(env);
  try {
    const withoutHooks = withConfig(env, await noHooksConfig({ cwd: folder, env: withoutGitLocation(env) }));
    const attempt = (format: string) =>
      fetchInto(placeIn(join(folder, format), withoutHooks, download, login), format, download);
    // A fetch cannot learn the hash from the remote, and asking first would cost every reader a second connection.
    let outcome = await attempt("sha1");
    if (typeof outcome === "string" && /mismatched (?:algorithms|object format)/.test(outcome))
      outcome = await attempt("sha256");
    if (typeof outcome === "string") throw failure(download, outcome, login !== null);
    return await use(outcome);
  } finally {
    // On Windows the reader holds its files until it has been idle for a moment.
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** A string is git's report of its failure. */
async function fetchInto(context: GitContext, format: string, download: Download): Promise<Downloaded | null | string> {
  fs.mkdirSync(context.cwd);
  await git(context, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
  const config = fs.readFileSync(join(context.cwd, "config"));
  const { location, ref, maxBytes, signal } = download;
  const bounds = { objects: join(context.cwd, "objects"), maxBytes, signal };
  const result = await fetchWithin(context, [...FETCH, "--", "source", `+${ref}:${TIP}`], bounds);
  if (result === "too-large") throw tooLarge(location, maxBytes);
  if (result.status !== 0) return result.stderr.includes("couldn't find remote ref") ? null : result.stderr;
  // The filter made this a partial clone, which would fetch what was left out, past every limit.
  fs.writeFileSync(join(context.cwd, "config"), config);
  const tip = await askGit(context, ["rev-parse", "--verify", "--quiet", TIP]);
  return tip ? { tip, objects: openObjects(context) } : null;
}

function placeIn(gitDir: string, env: Environment, { location, maxBytes }: Download, login: Login | null): GitContext {
  const { GIT_OBJECT_DIRECTORY, GIT_ALTERNATE_OBJECT_DIRECTORIES, GIT_QUARANTINE_PATH, ...own } =
    withoutGitLocation(env);
  const config = {
    // As a setting, the URL can never be taken for an option.
    "remote.source.url": location.url,
    "protocol.ext.allow": "never",
    // git would send the header on to wherever it was redirected.
    ...(login && {
      [`http.${location.url}.extraHeader`]: `Authorization: ${basicAuthorization(login)}`,
      [`http.${location.url}.followRedirects`]: "false",
    }),
  };
  return { cwd: gitDir, env: withConfig({ ...own, ...allocationLimit(maxBytes), GIT_DIR: gitDir }, config) };
}

function failure({ location }: Download, report: string, hadLogin: boolean): HandoffError {
  if (location.web && DENIED.test(report)) return accessDenied(location, hadLogin);
  // What follows the first fatal line is git's general advice.
  const [cause = ""] = report.split(/(?<=^fatal: .{0,2000})\n/m);
  return unreachable(location, withoutCredentials(cause).replace(/^(?:fatal|error): /gm, "") || "git gave no reason.");
}

function makeFolder(env: Environment): string {
  const parent = resolve(env.TMPDIR || tmpdir());
  try {
    return fs.mkdtempSync(join(parent, "git-handoff-"));
  } catch (cause) {
    const message = `Cannot make a temporary repository in ${parent} (${reasonOf(cause)}).`;
    throw new HandoffError("write-failed", message, { hint: "Set TMPDIR to a folder that you can write to.", cause });
  }
}
