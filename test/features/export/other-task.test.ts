import { expect } from "vitest";
import * as api from "../../../src/index.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

test("a session that did not resume is told how to join the branch's open task", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("switch", "-qc", "topic");
  const here = { cwd: repo.dir, env: sandbox.env };
  const start = (request) => new ClaudeSession(repo).user(request).say("Done.").id;
  const exported = async (session, options = {}) => {
    const { bundle, notices } = await api.exportHandoff({ ...here, session, ...options });
    return { bundle, offered: notices.join("\n").match(/another open task.*--parent (\w+)/)?.[1] };
  };

  const first = await exported(start("Add codes. Never edit the tests."));
  expect(first.offered).toBeUndefined();
  const second = start("Reject expired codes");
  const { offered } = await exported(second);
  expect(offered).toBe(first.bundle.id.slice(0, 8));
  // The branch now names the session's own handoff.
  expect((await exported(second, { parent: "topic" })).offered).toBe(offered);

  const joined = await exported(second, { parent: offered });
  expect([joined.bundle.task.id, joined.offered]).toEqual([first.bundle.task.id, undefined]);
  expect((await exported(start("Try another way"), { newTask: true, close: true })).offered).toBeUndefined();
  expect((await exported(start("Go on with the codes"))).offered).toBe(joined.bundle.id.slice(0, 8));

  await repo.git("switch", "-qc", "finished");
  await exported(start("Write the guide"), { close: true });
  expect((await exported(start("Something new"))).offered).toBeUndefined();
});
