import fs from "node:fs";
import { expect } from "vitest";
import { formatMarker } from "../../../src/core/bundle/resume-marker.ts";
import { offerHandoff } from "../../../src/features/hooks/agent/offer.ts";
import * as api from "../../../src/index.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { test } from "../../support/sandbox.ts";

const HOUR = 3_600_000;
const NOW = Math.floor(Date.now() / 1000) * 1000;
const at = (hoursAgo) => new Date(NOW - hoursAgo * HOUR);
const place = (repo) => ({ cwd: repo.dir, env: repo.sandbox.env });
const past = (repo, hoursAgo, request) => new ClaudeSession(repo, () => at(hoursAgo)).user(request);
const resuming = ({ id }) => formatMarker({ provider: "claude", session: id });
const exportAll = (repo, options = {}) => api.exportAllSessions({ ...place(repo), ...options });
const show = async (repo, handoff?) => (await api.showHandoff({ ...place(repo), handoff, fetch: false })).bundle;

async function commitAt(repo, hoursAgo, subject, session?, flags = "") {
  const date = at(hoursAgo).toISOString();
  repo.write(`${subject}.txt`, subject);
  await repo.git("add", ".");
  const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const { stdout } = await repo.run("sh", ["-c", `git commit ${flags} -m "${subject}"`], { env });
  session?.edit(`${subject}.txt`).bash(`git commit ${flags} -m "${subject}"`, stdout);
  return repo.git("rev-parse", "HEAD");
}

test("a past session is dated by its end, and tied to its commits and to nothing of today", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = past(repo, 48, "Add retries");
  const made = [await commitAt(repo, 48, "Loud", session), await commitAt(repo, 48, "Quiet", session, "-q")];
  session.bash("npm test", "Tests  3 passed (3)").say("Done.");
  const byHand = await commitAt(repo, 48, "Loud too");
  repo.write("today.txt", "uncommitted");
  await repo.handoff("run", "--", "true");

  const { stdout, stderr } = await repo.handoff("export", "--all");
  expect(stdout).toMatch(/Claude Code {2}Add retries\nStored 1 handoff\.\n$/);
  expect(stderr).toContain("Sessions: 1 of 1");
  const bundle = await show(repo, made[0]);
  expect(bundle).toMatchObject({
    created_at: at(48).toISOString(),
    trigger: "backfill",
    workspace: { git: { head: made[1], branch: null, fingerprint: null, dirty: [] } },
  });
  expect((await show(repo, made[1])).id).toBe(bundle.id);
  await expect(show(repo, byHand)).rejects.toMatchObject({ code: "no-handoff" });
  const { status } = await api.checkHandoff({ ...place(repo), handoff: bundle.id });
  expect(status.tests.map(({ command, validity }) => [command, validity])).toEqual([["npm test", "unverified"]]);

  const tip = await repo.git("rev-parse", "refs/handoff/store");
  expect(await exportAll(repo)).toMatchObject({ handoffs: [], skipped: { exported: 1 } });
  expect(await repo.git("rev-parse", "refs/handoff/store")).toBe(tip);

  const listed = async (state?) => (await api.listHandoffs({ ...place(repo), state })).handoffs;
  expect(await listed()).toMatchObject([{ id: bundle.id, past: true }]);
  expect(await listed("open")).toEqual([]);
  expect((await repo.handoff("list")).stdout).toMatch(/^\w{8} +\w{8} +past /m);

  const later = await api.exportHandoff({ ...place(repo), session: session.id });
  expect((await listed("open")).map(({ id, past }) => [id, past])).toEqual([[later.bundle.id, undefined]]);
  expect(later.bundle.task).toEqual({ id: bundle.task.id, parent: bundle.id, state: "open" });
  expect((await show(repo)).id).toBe(later.bundle.id);
});

test("nothing picks or publishes it unasked, on a branch or on its very commit", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const remote = await sandbox.remote(repo);
  const session = past(repo, 2, "An old private prompt");
  await commitAt(repo, 2, "Old", session);
  const [{ id }] = (await exportAll(repo)).handoffs;
  const newcomer = { session: { provider: "claude", id: "new" }, cwd: repo.dir, moment: { kind: "start" } };

  for (const checkout of ["main", "--detach"]) {
    await repo.git("switch", "-q", checkout);
    await expect(show(repo)).rejects.toThrow("only handoffs of past sessions");
    expect(await offerHandoff(sandbox.context(repo.dir), newcomer)).toBeUndefined();
    await repo.handoff("push", "--yes");
  }
  await repo.handoff("close", id);
  await repo.handoff("push", "--yes");
  expect(await remote.git("for-each-ref", "refs/handoff", "refs/notes")).toBe("");

  await api.pushHandoffs({ ...place(repo), ids: [id] });
  expect(await remote.git("grep", "-l", "An old private prompt", "refs/handoff/store", "--", "bundles")).toContain(id);
});

test("sessions that resumed each other form one task, in whatever order they ended", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const first = past(repo, 30, "Build the importer").say("Half done.");
  const second = past(repo, 40, resuming(first)).say("Went on.");
  past(repo, 3, resuming(second)).say("Finished.");
  past(repo, 50, "Something else").say("Yes.");

  const { handoffs } = await exportAll(repo, { since: "1d" });
  expect(handoffs.map(({ title, task }) => [title, task])).toEqual(
    Array(3).fill(["Build the importer", handoffs[0].task]),
  );
  const list = await api.listHandoffs(place(repo));
  expect([list.handoffs.map(({ id }) => id), list.notices]).toEqual([[handoffs[2].id], []]);
});

test("a task that has a handoff is neither forked nor moved", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const first = past(repo, 30, "Build the importer").say("Half done.");
  const second = past(repo, 20, resuming(first)).say("Went on.");
  const { bundle } = await api.exportHandoff({ ...place(repo), session: second.id });
  new ClaudeSession(repo).user(formatMarker({ handoff: bundle.id, task: bundle.task.id })).say("Looked.");

  expect((await exportAll(repo)).handoffs.map(({ task }) => task)).toEqual([bundle.task.id, bundle.task.id]);
  const list = await api.listHandoffs(place(repo));
  expect([list.handoffs.map(({ id }) => id), list.notices]).toEqual([[bundle.id], []]);
});

test("forgotten, running and unreadable sessions are passed over, and the rest go on", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const [secret, expired] = [past(repo, 5, "A secret"), past(repo, 4, "Expired")];
  await exportAll(repo);
  await api.forgetHandoffs({ ...place(repo), session: secret.id });
  await api.exportHandoff({ ...place(repo), session: expired.id });
  await api.forgetHandoffs({ ...place(repo), olderThan: "0s" });
  expired.say("It went on.");
  past(repo, 3, "Still open").keepOpen();
  const broken = new ClaudeSession(repo);
  fs.writeFileSync(broken.path, "not a session\n");
  const good = past(repo, 1, "Keep this");

  expect((await exportAll(repo, { dryRun: true })).handoffs).toMatchObject([{ id: null, session_id: good.id }]);
  expect(await exportAll(repo, { omit: ["commands"] })).toMatchObject({
    handoffs: [{ session_id: good.id }],
    skipped: { exported: 0, forgotten: 2, running: 1, empty: 0 },
    problems: [{ path: broken.path }],
  });
  const [{ id }] = (await api.listHandoffs(place(repo))).handoffs;
  expect((await show(repo, id)).completeness.withheld).toEqual(["commands"]);
});

test("flags that make no sense with it are refused", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (const [args, message] of [
    [["--all", "--push"], "--all cannot be combined with --push."],
    [["--all", "--no-session"], "--all cannot be combined with --no-session."],
    [["--all", "--with-changes"], "--all cannot be combined with --with-changes."],
    [["--since", "1d"], "--since chooses among the sessions of --all."],
    [["--no-fetch"], "--no-fetch goes with --all."],
  ]) {
    expect(await repo.handoff("export", ...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
  await expect(exportAll(repo, { since: "soon" })).rejects.toMatchObject({ code: "usage" });
});
