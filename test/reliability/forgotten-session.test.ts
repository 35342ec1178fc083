import { expect } from "vitest";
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
