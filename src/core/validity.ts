import type { TestRun } from "./bundle.ts";

export type Validity = "current" | "stale" | "unverified";

/** Whether a result still holds. Only a fingerprint can make it current; any known change makes it stale. */
export function validityOf(test: TestRun, fingerprintNow: string | null, treeChangedSinceHandoff: boolean): Validity {
  if (test.fingerprint && fingerprintNow) return test.fingerprint === fingerprintNow ? "current" : "stale";
  return test.edited_after.length > 0 || treeChangedSinceHandoff ? "stale" : "unverified";
}

/** What makes two runs runs of the same check. */
export function checkOf(test: Pick<TestRun, "cwd" | "check" | "command">): string {
  return `${test.cwd}\n${test.check ?? test.command}`;
}

/** The latest run of each check, oldest first. */
export function latestRuns<Run extends Pick<TestRun, "cwd" | "check" | "command">>(tests: readonly Run[]): Run[] {
  const latest = new Set(new Map(tests.map((test) => [checkOf(test), test])).values());
  return tests.filter((test) => latest.has(test));
}
