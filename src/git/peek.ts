import { HandoffError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { hasCommit } from "./history.ts";
import { withoutCredentials } from "./remotes.ts";
import { type GitResult, tryGit } from "./run.ts";
import { type Scratch, withConfig } from "./scratch.ts";

/** A repository to read from: a remote of this clone, or another URL. */
export type Source = { label: string } & ({ remote: string } | { url: string });

const PASSING_REMOTE = "handoff-peek";
const FETCH_FLAGS = [
  ...["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"],
  ...["--no-auto-gc", "--no-write-commit-graph", "--refmap="],
];

/** The commit that a ref holds there, fetched into the scratch area. No ref of this clone changes. */
export async function peekAtRef(scratch: Scratch, source: Source, ref: string): Promise<string | null> {
  const listing = await reach(scratch, source, ["ls-remote"], ref);
  if (listing.status !== 0) throw unreachable(source, listing);
  const rows = listing.stdout
    .toString()
    .split("\n")
    .map((line) => line.split("\t"));
  const commit = rows.find(([, name]) => name === ref)?.[0];
  if (commit) await peekAtCommit(scratch, source, commit);
  return commit ?? null;
}

/** `ref` leads to the commit, for a server that hands out nothing by its id. */
export async function peekAtCommit(scratch: Scratch, source: Source, commit: string, ref?: string): Promise<void> {
  if (await hasCommit(scratch, commit)) return;
  const result = await reach(scratch, source, ["fetch", ...FETCH_FLAGS], commit);
  if (result.status !== 0 && ref) await reach(scratch, source, ["fetch", ...FETCH_FLAGS], ref);
  if (!(await hasCommit(scratch, commit))) throw unreachable(source, result);
}

function reach(scratch: Scratch, source: Source, command: string[], wanted: string): Promise<GitResult> {
  if ("remote" in source) return tryGit(scratch, [...command, "--", source.remote, wanted]);
  // Through the environment, because the URL may hold a password, and every user of a machine can see arguments.
  const env = withConfig(scratch.env, { [`remote.${PASSING_REMOTE}.url`]: source.url });
  return tryGit(scratch, [...command, "--", PASSING_REMOTE, wanted], { env });
}

function unreachable({ label }: Source, { stderr }: GitResult): HandoffError {
  const reason = oneLine(withoutCredentials(stderr), 400) || "it lacks the commit";
  return new HandoffError("remote-unreachable", `Cannot fetch from ${label}: ${reason}`, {
    hint: "Check the network, and that git may read that repository: it uses its own credentials, not the forge's token.",
  });
}
