import { ok } from "node:assert/strict";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compare, type Job } from "../measure.ts";
import { COMMAND, git, handoff } from "../site.ts";
import { type Result, type Row, ratio } from "../table.ts";
import { filledStore, originOf, resetStores } from "./store.ts";

/** What a new teammate or a CI job pays, the server's work included. */
export const freshCloneRow: Row = {
  name: "fresh-clone",
  rounds: 5,
  run: (rounds): Result[] => {
    const [few, many] = [firstResume(10), firstResume(100_000)];
    const [base, cost] = compare([few.job, many.job], rounds);
    const work = "first `resume` in a fresh clone, 100,000 handoffs on the remote";
    const against = `with 10, ${few.megabytes().toFixed(2)} MB`;
    return [
      ratio(work, cost, ["with 10", base.cpu], { must: 3 }),
      { work: `${work}, received`, cost, against, value: many.megabytes(), unit: "MB", target: { must: 20 } },
    ];
  },
};

function firstResume(count: number): { job: Job; megabytes: () => number } {
  const { site, facts } = filledStore(count);
  resetStores(site, facts);
  git(originOf(site), "config", "uploadpack.allowFilter", "true");
  const [{ id, branch }] = JSON.parse(handoff(site, "list", "--no-fetch", "--json")).handoffs;
  const fresh = { ...site, cwd: join(site.root, "fresh") };
  const before = (): void => {
    rmSync(fresh.cwd, { recursive: true, force: true });
    git(site, "clone", pathToFileURL(originOf(site).cwd).href, fresh.cwd);
  };
  const check = (stdout: string): void => ok(stdout.includes(id), stdout);

  // A run of its own, so that counting adds nothing to the time.
  const megabytes = (): number => {
    before();
    const received = join(fresh.cwd, ".git", "received");
    git(fresh, "config", "remote.origin.uploadpack", `f() { git upload-pack "$1" | tee -a "${received}"; }; f`);
    check(handoff(fresh, "resume", branch));
    return statSync(received).size / 1e6;
  };
  return { job: { site: fresh, argv: [...COMMAND, "resume", branch], before, check }, megabytes };
}
