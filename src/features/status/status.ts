import { HandoffError } from "../../base/errors.ts";
import { relativeTo } from "../../base/paths.ts";
import { shortId } from "../../base/text.ts";
import type { Handoff } from "../../core/bundle/handoff.ts";
import type { Bundle } from "../../core/bundle/schema.ts";
import type { Signature } from "../../core/bundle/signature.ts";
import type { Status } from "../../core/bundle/status.ts";
import { standingOf, standingOfRuns } from "../../core/checks/standing.ts";
import type { Repository } from "../../git/repository.ts";
import type { Project } from "../../project/project.ts";
import { signatureOf } from "../../project/signatures.ts";
import { readCarriedPatch } from "../../store/carried-patch.ts";
import { ancestorsOf } from "../../store/chains.ts";
import { findTips } from "../../store/newest.ts";
import { withNotFetched } from "../../store/partial/not-fetched.ts";
import { openStore, type Store } from "../../store/store.ts";
import { compareHeads, differencesFromHandoff, NO_DIFFERENCES } from "../../workspace/differences.ts";
import { runsSince } from "../../workspace/observed-runs.ts";
import { readWorktree, type WorktreeState } from "../../workspace/workspace.ts";
import { type ChooseOptions, chooseHandoff } from "../find/find.ts";
import { findWriters } from "../sessions/writers.ts";

interface CheckResult {
  handoff: Handoff;
  status: Status;
  /** The absolute path of the handoff's file, if it came from one. */
  file: string | null;
  notices: string[];
}

/** Chooses a handoff, and compares it with the workspace as it is now. */
export async function checkHandoff(project: Project, options: ChooseOptions = {}): Promise<CheckResult> {
  if (!project.repository && !options.selector) {
    const message = `Status is unavailable: ${project.context.cwd} is not in a git repository, or git is not installed.`;
    throw new HandoffError("no-repository", message, {
      hint: "Run it in your project's clone, or name a bundle file.",
    });
  }
  const { repository, settings } = project;
  const { handoff, store: chosenFrom, file, signature, notices } = await chooseHandoff(project, options);
  const store =
    chosenFrom ?? (repository && (await openStore(repository, settings, { mayFetch: options.fetch !== false })));
  const status = await compareWithWorkspace(project, handoff, store, file, signature);
  return {
    handoff,
    status,
    file,
    notices: [...withNotFetched(notices, store), ...bundleFileNotices(project, file, status)],
  };
}

/** A bundle that lies in the worktree is part of the fingerprint, like any other file. */
export function bundleFileNotices({ repository }: Project, file: string | null, { changed_paths }: Status): string[] {
  const path = file && repository?.root && relativeTo(repository.root, file);
  if (!path || !changed_paths.includes(path)) return [];
  return [
    `The bundle file ${path} itself counts as a change. Move it out of the worktree, with its patch if it has one.`,
  ];
}

/** `store` or `file` is where the handoff came from, if it is kept anywhere. No newer one is fetched, and nothing changes. */
export async function compareWithWorkspace(
  project: Project,
  handoff: Handoff,
  store: Store | null,
  file: string | null = null,
  signature?: Signature,
): Promise<Status> {
  const { repository, settings } = project;
  const { bundle } = handoff;
  const [now, writers, superseded_by] = await Promise.all([
    repository?.root ? readWorktree(repository) : null,
    findWriters(project),
    repository ? successorsOf(bundle, store ?? openStore(repository, settings)) : [],
  ]);
  const then = bundle.workspace.git;
  const reason = whyUnavailable(project, bundle, now);
  const freshness = then?.fingerprint === now?.fingerprint ? "fresh" : "stale";
  const state = reason ? "unavailable" : freshness;
  const readPatch = () => readCarriedPatch({ handoff, store, file });
  const [head, differences] =
    repository && then && now
      ? await Promise.all([
          compareHeads(repository, then, now),
          state === "stale" ? differencesFromHandoff(repository, bundle, { then, now, readPatch }) : NO_DIFFERENCES,
        ])
      : [null, NO_DIFFERENCES];
  return {
    id: bundle.id,
    state,
    reason,
    head,
    changed_paths: differences.paths,
    possibly_changed_paths: differences.possible,
    paths_incomplete: differences.gap,
    only_untracked: differences.onlyUntracked,
    ...compareRuns(repository, bundle, now),
    writers,
    superseded_by,
    signature: signature ?? (await signatureOf(project, { handoff, store, file })),
  };
}

function whyUnavailable(
  { repository }: Project,
  { workspace, trigger }: Bundle,
  now: WorktreeState | null,
): string | null {
  if (!repository) return "This folder is not in a git repository, or git is not installed.";
  if (!now) return "This repository has no working tree here.";
  if (trigger === "backfill") return "The handoff was made after its session, and knows no working tree.";
  if (!workspace.git) return "The handoff was made outside a git repository.";
  return workspace.git.fingerprint ? now.problem : "The handoff has no fingerprint.";
}

async function successorsOf({ id, task, created_at }: Bundle, store: Store | Promise<Store>): Promise<string[]> {
  const tips = await findTips(await store, task.id);
  if (tips.some((tip) => tip.id === id)) return [];
  const descendants = tips.filter((tip) => ancestorsOf(tip).includes(shortId(id)));
  // An entry names only so many ancestors, and a handoff in a file may be in no chain.
  const later = tips.filter((tip) => Date.parse(tip.created_at) > Date.parse(created_at));
  return (descendants.length > 0 ? descendants : later).map((tip) => tip.id);
}

function compareRuns(
  repository: Repository | null,
  bundle: Bundle,
  now: WorktreeState | null,
): Pick<Status, "tests" | "failures" | "unlisted_failures" | "later_runs"> {
  const tree = now?.fingerprint ?? null;
  const { runs, unlisted } = standingOf(bundle, tree);
  const recorded = repository && now ? runsSince(repository, bundle.created_at, now) : [];
  const since = standingOf({ ...bundle, tests: recorded }, tree);
  // Only a pass of this very tree is surely no earlier than the handoff's failures.
  const later = since.runs.filter((run) => run.validity === "current" || since.failures.includes(run));
  const { failures, latest } = standingOfRuns([...runs, ...later]);
  return {
    tests: [...runs],
    ...(failures.length > 0 && { failures }),
    ...(unlisted > 0 && { unlisted_failures: unlisted }),
    later_runs: latest
      .filter((run) => run.validity === "current" && later.includes(run))
      .map(({ command, cwd, outcome, summary }) => ({ command, cwd, outcome, summary })),
  };
}
