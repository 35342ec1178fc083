import { memoize } from "../../base/memoize.ts";
import { isWithin, relativeTo } from "../../base/paths.ts";
import type { Worktree } from "../checks/conditions/here.ts";
import { judgeLocation } from "../checks/judge.ts";
import { EDITED_PATHS, type HistoryRun } from "./test-runs.ts";

/** What the disk adds to a session's account of its runs. */
export interface Surroundings {
  /** Folders that stand for the repository's root in the session's paths, longest first. */
  roots: readonly string[];
  worktree: Worktree;
  /** Files with the time of their last change: they give away edits that the session does not name. */
  touched: readonly { path: string; at: string }[];
  redact(text: string): string;
}

const WHOLE_SECOND = /:\d\d(?:\.0+)?Z$/;

/** Gives a session's runs their folder in this worktree, and all the files that are known to have changed since. */
export function placeRuns(runs: readonly HistoryRun[], sessionEnd: string | null, around: Surroundings): HistoryRun[] {
  const { roots, worktree } = around;
  // Each run names all the files that changed after it, so the same paths come again and again.
  const ownPath = memoize((path: string) => {
    const root = roots.find((folder) => isWithin(folder, path));
    const own = root !== undefined && worktree(root).isInside ? relativeTo(root, path) : undefined;
    return own === undefined || /^\.git(?:\/|$)/.test(own) ? undefined : own;
  });
  const touched = around.touched.map(({ path, at }) => ({ path, time: Date.parse(at) }));
  // Recorded and inherited runs are redacted already, and a check must have one name in all three.
  const redact = memoize(around.redact);
  const mostTouched = Math.max(EDITED_PATHS.total / runs.length, EDITED_PATHS.least);

  return runs.map((run) => {
    const recorded = new Set(run.test.edited_after.map(ownPath).filter((path) => path !== undefined));
    const end = run.goesOnUnseen ? Date.parse(run.startedAt ?? run.test.at ?? "") : endOf(run, sessionEnd);
    const noticed = touched.filter(({ path, time }) => time > end && !recorded.has(path));
    const listed = noticed.slice(0, mostTouched).map(({ path }) => path);
    const more = (run.test.more_edited ?? 0) + noticed.length - listed.length;

    const { command, check, followed_by } = run.test;
    const test = {
      ...run.test,
      command: redact(command),
      check: check && redact(check),
      ...judgeLocation(run.test, run.location, worktree),
      edited_after: [...recorded, ...listed],
      ...(more > 0 && { more_edited: more }),
      followed_by: recorded.size + listed.length > 0 ? undefined : followed_by,
    };
    return { ...run, test };
  });
}

/** The last moment, in milliseconds, at which a run may itself have written a file. NaN in a store without times. */
function endOf({ test, startedAt = test.at, endedAt, nextCommandAt }: HistoryRun, sessionEnd: string | null): number {
  // Some stores give a call and its result one time, which is then no sure end.
  const hasOwnEnd = endedAt !== undefined && Date.parse(endedAt) > Date.parse(startedAt ?? "");
  const end = (hasOwnEnd ? endedAt : (nextCommandAt ?? sessionEnd)) ?? "";
  return Date.parse(end) + (WHOLE_SECOND.test(end) ? 999 : 0);
}
