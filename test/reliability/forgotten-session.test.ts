import { expect } from "vitest";
import * as api from "../../src/index.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { test } from "../support/sandbox.ts";

test("a forgotten session's words do not return through the session that took it over", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const first = new ClaudeSession(repo).user("Use the canary database").say("Done.").settle();
  await repo.json("forget", (await repo.json("export")).id);
  const { stdout } = await repo.handoff("resume", "--session", first.id);
  const second = new ClaudeSession(repo).user("Carry on").bash("git handoff resume", stdout).say("Done.");
  const bundle = await repo.json("export", "--session", second.id);
  expect(bundle.completeness.notes).toEqual([expect.stringContaining("was forgotten")]);
  expect(JSON.stringify(bundle)).not.toContain("canary");
});

test("the text that an agent gave to forget is not exported with its commands", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  new ClaudeSession(repo)
    .user("Clean up")
    .bash("git handoff forget --grep canary --yes")
    .bash("git handoff forget --push --grep='two birds' --yes")
    .bash("git handoff list --grep discounts");
  expect((await repo.json("export")).commands.map(({ command }) => command)).toEqual([
    "git handoff forget --grep [REDACTED] --yes",
    "git handoff forget --push --grep='[REDACTED]' --yes",
    "git handoff list --grep discounts",
  ]);
});

test("what a teammate forgot is not published again from its session, until a handoff is named", async ({
  sandbox,
}) => {
  const ann = await sandbox.repo();
  const remote = await sandbox.remote(ann);
  const bob = await sandbox.clone(remote, "bob");
  const here = { cwd: ann.dir, env: sandbox.env };
  const published = async () => (await remote.run("git", ["grep", "-h", "door code", "refs/handoff/store"])).stdout;
  const session = new ClaudeSession(ann).user("The door code is (canary+").say("Noted.");
  await api.exportHandoff(here);
  await api.pushHandoffs(here);
  const { stdout: report } = await bob.handoff("forget", "--grep", "canary", "--push", "--yes");

  // Ann has not fetched since, so only the push can find out.
  session.user("Now add the lock").say("Added.");
  const refused = await ann.handoff("export", "--push", "--yes");
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("may repeat what was forgotten")]);
  await expect(api.pushHandoffs(here)).rejects.toMatchObject({ code: "policy-refused" });

  const other = (await api.exportHandoff({ ...here, session: false, statements: { objective: "Another task" } }))
    .bundle;
  expect(await api.pushHandoffs(here)).toMatchObject({
    pushed: [{ id: other.id }],
    notices: expect.arrayContaining([expect.stringContaining("It stays here")]),
  });
  expect(await published()).toBe("");

  await ann.run("sh", ["-c", report.match(/`(git config .*)`/)[1].replace("TEXT", "(canary+")]);
  const { bundle, notices } = await api.exportHandoff(here);
  expect(notices).toContainEqual(expect.stringContaining("A handoff of this session was forgotten"));
  await api.pushHandoffs({ ...here, ids: [bundle.id] });
  expect(await published()).toContain("door code is [REDACTED]");
  expect(await published()).not.toContain("canary");
});
