import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentNamed } from "../../../src/agents/index.ts";
import { exportHandoff } from "../../../src/features/export/export.ts";
import { scanStores } from "../../../src/features/sessions/scan.ts";
import { listSessions } from "../../../src/features/sessions/sessions.ts";
import { readSession } from "../../../src/features/sessions/source.ts";
import { projectOf } from "../../store/world.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { Folder, test } from "../../support/sandbox.ts";
import { SCENARIOS } from "../../support/scenarios.ts";

test("the end of a file tells the same stop as the whole session", async ({ sandbox }) => {
  const recorded = SCENARIOS.filter((name) => /^(claude|codex)\//.test(name));
  for (const scenario of recorded) sandbox.plant(scenario);
  const project = await projectOf(sandbox.folder("elsewhere"));
  const { sessions } = await scanStores(project.context, {});
  const reasons = new Set();
  for (const session of sessions.filter(({ path, title }) => path.endsWith(".jsonl") && title !== null)) {
    const stop = await (await agentNamed(session.provider).reader()).lastStop(session);
    const { reason, resets_at } = (await readSession(project, session, 4096)).source.stop;
    expect.soft([session.path, stop?.reason, stop?.resetsAt ?? null]).toEqual([session.path, reason, resets_at]);
    reasons.add(`${session.provider} ${reason}`);
  }
  expect([...reasons]).toEqual(expect.arrayContaining(["claude usage_limit", "codex usage_limit", "codex completed"]));
});

test("each session has its state, and the files that two live ones changed are noted", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  new ClaudeSession(repo, () => new Date(Date.now() - 3_600_000)).user("killed").edit("a.js");
  new ClaudeSession(repo).user("done").edit("a.js").say("Done.");
  const open = new ClaudeSession(repo).user("open").edit("a.js").edit("b.js").say("Done.").keepOpen();
  const busy = new ClaudeSession(repo).user("busy").edit("a.js").edit("c.js");
  sandbox.plant("claude/limit", repo);

  const { sessions, overlaps } = await listSessions(await projectOf(repo));
  const states = Object.fromEntries(sessions.map(({ title, state }) => [title, state]));
  expect(states).toMatchObject({ killed: "stopped", done: "finished", open: "running", busy: "running" });
  expect(sessions.filter(({ state }) => state === "limit")).toMatchObject([{ resets_at: expect.any(String) }]);
  expect(overlaps).toMatchObject([{ sessions: [{ session_id: busy.id }, { session_id: open.id }], paths: ["a.js"] }]);
  expect((await repo.handoff("sessions")).stderr).toContain("are both live, and both changed a.js.");
});

test("an agent whose sessions are read whole has a state too", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  sandbox.plant(
    SCENARIOS.find((name) => name.startsWith("gemini/")),
    repo,
  );
  const project = await projectOf(repo);
  expect((await listSessions(project)).sessions.map(({ state }) => state)).toEqual(["finished"]);
});

test("in a monorepo, the session of the current folder comes first", async ({ sandbox }) => {
  await sandbox.repo();
  for (const folder of ["web", ".", "api"]) new ClaudeSession(sandbox.folder(`repo/${folder}`)).user(`in ${folder}/`);
  const orderIn = async (folder) => {
    const project = await projectOf(sandbox.folder(`repo/${folder}`));
    const titles = (await listSessions(project)).sessions.map(({ title }) => title);
    expect((await exportHandoff(project, { dryRun: true })).handoff.bundle.objective.text).toBe(titles[0]);
    return titles.join(" ");
  };
  expect(await orderIn(".")).toBe("in api/ in ./ in web/");
  expect(await orderIn("web")).toBe("in web/ in ./ in api/");
  expect(await orderIn("web/src")).toBe("in web/ in ./ in api/");
  expect(await orderIn("docs")).toBe("in ./ in api/ in web/");
});

test("a session that was recorded through a symbolic link is found from the real path", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const through = (name: string, target: Folder) => {
    fs.symlinkSync(target.dir, join(sandbox.root, name));
    return new ClaudeSession(new Folder(sandbox, join(sandbox.root, name)));
  };
  through("ours", repo).user("Fix the cart").edit("a.js").say("Done.");
  through("theirs", sandbox.folder("other")).user("Another project").say("Done.");

  const project = await projectOf(repo);
  expect((await listSessions(project)).sessions).toMatchObject([{ title: "Fix the cart" }]);
  const { bundle } = (await exportHandoff(project, { dryRun: true })).handoff;
  expect([bundle.objective.text, bundle.files.map(({ path }) => path)]).toEqual(["Fix the cart", ["a.js"]]);
});
