import { expect } from "vitest";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";
import { CHECK, openWorld } from "./world.ts";

/** A session that edits one file, which is then committed and handed off. */
async function work(repo, request, path, ...flags) {
  const session = new ClaudeSession(repo).user(request).edit(path).say("Done.");
  await repo.commit(`Change ${path}`, { [path]: request });
  return repo.json("export", "--session", session.id, ...flags);
}

test("the comment covers the branch's published tasks, each as its author's, and no other branch's", async ({
  sandbox,
}) => {
  const { forge, repo, pr } = await openWorld(sandbox, "github");
  const feature = new ClaudeSession(repo).user("Add retries. Never edit FROZEN.md.").edit("retry.js");
  feature.say("Done.").user("Now rename the counter variable to attempts");
  feature.bash("npm test", "# tests 1\n# pass 0\n# fail 1\n", 1);
  await repo.commit("Change retry.js", { "retry.js": "again" });
  await repo.json("export", "--session", feature.id, "--push");
  const draft = await work(repo, "A private thought", "draft.js");
  await repo.git("push", "-q", "origin", "discounts");

  const mate = await sandbox.clone(`${forge.origin}/acme/shop.git`, "mate", "--branch=discounts");
  await mate.git("config", "user.name", "Mate");
  await mate.git("switch", "-qc", "spike");
  mate.write("retry.js", "an experiment");
  // It was open while `retry.js` was committed, but came to that file only afterwards.
  let minutes = -10;
  const spike = new ClaudeSession(mate, () => new Date(Date.now() + minutes * 60_000));
  spike.user("Read the code before the spike").say("Done.");
  minutes = 1;
  await mate.json("export", "--session", spike.user("Try a spike").edit("retry.js").id, "--push");
  await mate.git("switch", "-qf", "discounts");
  await work(mate, "Fix the typo", "FROZEN.md", "--push");
  await mate.git("push", "-q", "origin", "discounts");

  const { body, notices } = JSON.parse((await pr(["--json"])).stdout);
  const [screen, first, second, strays] = body.split(/^### /m);
  expect(screen).toMatch(/❌ \*\*1 check failed.*`FROZEN.md` changed, and the user \(`Dev` in another clone\) said/s);
  expect(first).toMatch(
    /^Task 1 of 2: Add retries.*From `Dev` in another clone:\n> Add retries.*- Changed `retry.js`; commit `\w+` \(Change retry.js\)\n/s,
  );
  expect(second).toMatch(
    /^Task 2 of 2: Fix the typo.* by Mate\..*- Changed `FROZEN.md`; commit `\w+` \(Change FROZEN.md\)\n/s,
  );
  expect(strays).toMatch(/^Changes that no session accounts for.*- Changed `draft.js` and `src\/discount.js`/s);
  expect(body).not.toMatch(/private thought|spike/);
  expect(notices).toEqual([expect.stringContaining(`git handoff push ${draft.id.slice(0, 8)}`)]);
});

test("every task passes the gate, and an encrypted one leaves only the diff and the verdict", async ({ sandbox }) => {
  const { repo, pr } = await openWorld(sandbox, "github");
  const first = await work(repo, "Bill Contoso_Ltd. Never edit typo.js.", "bill.js");
  const second = await work(repo, "Fix the typo", "typo.js");
  await repo.git("push", "-q", "origin", "discounts");
  const { error } = JSON.parse((await pr(["--json"])).stdout);
  expect(error.message).toContain(`Handoffs ${first.id.slice(0, 8)}, ${second.id.slice(0, 8)} have not been published`);

  sandbox.configure({ redact: { patterns: ["Contoso_Ltd"] } });
  expect((await pr(["--dry-run"])).stdout).toContain("> Bill [REDACTED]. Never");

  await repo.handoff("run", "--", ...CHECK);
  await repo.handoff("run", "--", "node", "-e", "process.exit(1)");
  await repo.json("export", "--no-session", "--parent", second.id);
  sandbox.configure({ publish: { mode: "encrypted" } });
  const { status, stdout } = await pr(["--dry-run", "--require-current"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^<!-- git-handoff:review -->\n❌ \*\*1 check failed.*1 of 1 required check passed.*- `bill.js` \+1 −0/s,
  );
  expect(stdout).not.toMatch(/Bill|Never|Fix the|node|check\.js|Dev|Claude|discounts|Change \w/);
});
