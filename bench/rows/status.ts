import { equal, ok } from "node:assert/strict";
import { compare, type Job } from "../measure.ts";
import { COMMAND, git, handoff, prepare, run, type Site, writeIn } from "../site.ts";
import { type Row, ratio } from "../table.ts";

const FILES = 100_000;

/** Start-up is what the same command costs in a repository of 50 files. */
export const statusRow: Row = {
  name: "status",
  rounds: 7,
  run: (rounds) => {
    const small = prepare("status-small", exportWorkspace).site;
    const large = prepare("status-large", (site) => {
      addFiles(site);
      exportWorkspace(site);
    }).site;
    const gitStatus = { site: large, argv: ["git", "status"], check: (text: string) => ok(text.includes("file-50")) };
    const [startUp, base, cost] = compare([statusJob(small), gitStatus, statusJob(large)], rounds);
    const result = ratio("`status`, 100,000 files, less start-up", cost, ["`git status`", base.cpu], { must: 2 });
    return [{ ...result, value: (cost.cpu - startUp.cpu) / base.cpu }];
  },
};

function statusJob(site: Site): Job {
  return { site, argv: [...COMMAND, "status", "--json"], check: (stdout) => equal(JSON.parse(stdout).state, "fresh") };
}

function addFiles(site: Site): void {
  for (let number = 0; number < FILES; number++) {
    writeIn(
      site.cwd,
      `packages/${number % 50}/${number % 2000}/module-${number}.ts`,
      `export default ${number % 500};\n`,
    );
  }
  // git reads a file again and again if it is no older than the index.
  run(site, ["sleep", "1"]);
  git(site, "add", "packages");
  git(site, "commit", "--quiet", "--message=Add packages");
}

function exportWorkspace(site: Site): void {
  handoff(site, "export", "--no-session", "--objective", "Add discount codes");
}
