import { ok } from "node:assert/strict";
import { ClaudeRecorder } from "../inputs/claude.ts";
import { Random } from "../inputs/random.ts";
import type { Turn } from "../inputs/work.ts";
import { compare, type Job } from "../measure.ts";
import { freshSite, git, handoff, run, type Site, writeIn } from "../site.ts";
import { milliseconds, type Row } from "../table.ts";

const EDITED = "src/file-1.ts";
const PATIENCE = 60_000;

/** The handoff is made in the background, so what counts is how long the user waits. */
export const commitRow: Row = {
  name: "commit",
  rounds: 15,
  run: (rounds) => {
    const plain = freshSite("commit-plain");
    const hooked = freshSite("commit-hooked");
    handoff(hooked, "init");
    const checkCommitted = (stdout: string): void => ok(stdout.includes("1 file changed"), stdout);
    const [base, cost] = compare(
      [commitJob(plain, checkCommitted), commitJob(hooked, () => awaitNote(hooked))],
      rounds,
    );
    const against = `without, ${milliseconds(base.wall)}`;
    const work = "`git commit` with hooks, added wall time";
    return [{ work, cost, against, value: cost.wall - base.wall, unit: "ms", target: { must: 15 } }];
  },
};

/** Each commit follows a new session's edit, so that the hook has a handoff to make. */
function commitJob(site: Site, check: Job["check"]): Job {
  const random = new Random(1);
  const before = (): void => {
    const after = random.hex(16);
    const action = { kind: "edit", path: EDITED, original: "", before: "old", after } as const;
    const turn: Turn = { prompt: `Write ${after}.`, steps: [{ action }], answer: "Done." };
    const recorder = new ClaudeRecorder(random, { id: random.uuid(), cwd: site.cwd, start: Date.now() });
    writeIn(site.home, recorder.path, recorder.turn(turn));
    writeIn(site.cwd, EDITED, after);
  };
  return { site, argv: ["git", "commit", "--all", "--message=Go on"], before, check };
}

function awaitNote(site: Site): void {
  const [head, deadline] = [git(site, "rev-parse", "HEAD"), Date.now() + PATIENCE];
  do {
    ok(Date.now() < deadline, `The commit in ${site.cwd} got no handoff.`);
    run(site, ["sleep", "0.3"]);
  } while (!git(site, "notes", "--ref=handoff", "list").includes(head));
}
