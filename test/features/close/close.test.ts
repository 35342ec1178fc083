import { expect } from "vitest";
import { closeTask } from "../../../src/features/close/close.ts";
import { exportHandoff } from "../../../src/features/export/export.ts";
import { chooseHandoff } from "../../../src/features/find/find.ts";
import { listHandoffs } from "../../../src/features/find/list.ts";
import { showHandoff } from "../../../src/features/show/show.ts";
import { allObjects, projectOf, push, said, save, team } from "../../store/world.ts";
import { ClaudeSession } from "../../support/claude-session.ts";
import { builtTest, test } from "../../support/sandbox.ts";

const exported = async (repo, options = {}) => (await exportHandoff(await projectOf(repo), options)).handoff.bundle;
const close = async (repo, selector?) => closeTask(await projectOf(repo), { selector });
const tasks = async (repo, options = {}) =>
  (await listHandoffs(await projectOf(repo), { fetch: "always", ...options })).handoffs.map(
    ({ title, state }) => `${title}: ${state}`,
  );
const texts = (statements) => statements.map(({ text }) => text);

const ROUTES = {
  close: (repo, id) => close(repo, id),
  "export --no-session": (repo, parent) => exported(repo, { noSession: true, parent, close: true }),
  "export of its session": (repo, _id, session) => exported(repo, { session, close: true }),
};

test.for(Object.keys(ROUTES))("%s changes what no branch or commit resolves to", async (route, { sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("switch", "-qc", "topic");
  await repo.commit("Work", { "a.js": "1" });
  const session = new ClaudeSession(repo).user("Older").edit("a.js").say("Done.");
  const older = await exported(repo);
  await exported(repo, { noSession: true, statements: { objective: "Newer" } });
  await repo.git("switch", "-q", "main");
  await repo.commit("Other work", { "b.js": "1" });
  const project = await projectOf(repo);
  const resolved = () =>
    Promise.all(
      ["topic", "topic^0", "main", "HEAD", older.id].map((selector) =>
        chooseHandoff(project, { selector }).then(
          ({ entry }) => entry.title,
          ({ code }) => code,
        ),
      ),
    );
  expect(await resolved()).toEqual(["Newer", "Newer", "no-handoff", "no-handoff", "Older"]);

  await ROUTES[route](repo, older.id, session.id);

  expect(await resolved()).toEqual(["Newer", "Newer", "no-handoff", "no-handoff", "Older"]);
  expect(await tasks(repo)).toEqual(["Newer: open", "Older: done"]);
  expect(await tasks(repo, { state: "done" })).toEqual(["Older: done"]);
  expect((await chooseHandoff(project, { selector: older.id })).notices).toContain("Its task is marked done.");
  expect((await close(repo, older.id)).outcome).toBe("unchanged");
});

builtTest("a fetched task is closed from another branch, and a plain push tells the others", async ({ sandbox }) => {
  const { ann, bob, origin } = await team(sandbox);
  const theirs = await save(ann, { title: "Theirs", branch: "topic", session: "s1" });
  await push(ann, { ids: [theirs.id] });
  await save(bob, { title: "Private", branch: "secret", decisions: [said("UNPUBLISHED")] });
  await close(bob, "secret");

  const closed = await bob.json("close", "topic");
  expect(closed).toMatchObject({ outcome: "closed", task: theirs.task, branch: "topic" });
  const { bundle } = (await chooseHandoff(await projectOf(bob), { selector: closed.id })).handoff;
  expect(bundle).toMatchObject({ source: null, objective: { from: theirs.id, author: expect.any(String) } });

  expect((await push(bob)).pushed.map(({ id }) => id)).toEqual([closed.id]);
  expect(await tasks(ann)).toEqual(["Theirs: done"]);
  expect(await allObjects(origin)).not.toContain("UNPUBLISHED");
});

test("only a request made after the closing reopens a task", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo).user("Add retries").say("Done.");
  await exported(repo);
  session.user("Close the task");
  await close(repo);
  session.say("Closed.");
  expect((await exported(repo)).task.state).toBe("done");
  session.user("Add jitter too").say("Done.");
  expect((await exported(repo)).task.state).toBe("open");
});

test("--parent absorbs the task that a forgotten resume began", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  new ClaudeSession(repo).user("Add retries").say("Half done.");
  const first = await exported(repo);
  const session = new ClaudeSession(repo).user("Now the backoff").say("Done.");
  await exported(repo, { statements: { next_actions: ["Add jitter"] } });

  const joined = await exported(repo, { parent: first.id });

  expect(texts(joined.next_actions)).toEqual(["Add jitter"]);
  expect(await tasks(repo)).toEqual(["Add retries: open"]);
  expect(await tasks(repo, { all: true })).toContain("Now the backoff: done");
  session.user("And a cap").say("Done.");
  expect((await exported(repo)).task).toMatchObject({ id: first.task.id, parent: joined.id });
});

test("--resolve retires one statement for good, until it is made again", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo).user("Add retries. Do not touch the API.").say("Done.");
  await exported(repo, { statements: { next_actions: ["Add jitter", "Add jitter to logs"], blockers: ["No key"] } });
  await expect(exported(repo, { resolve: ["jitter"] })).rejects.toMatchObject({ code: "ambiguous" });
  for (const text of ["coffee", " "]) await expect(exported(repo, { resolve: [text] })).rejects.toThrow("No key");

  await exported(repo, { resolve: ["add  JITTER", "the API"] });
  await exported(repo, { noSession: true, resolve: ["key"] });
  session.user("Go on").say("Done.");
  const later = await exported(repo);
  expect([later.next_actions, later.blockers, later.constraints].map(texts)).toEqual([["Add jitter to logs"], [], []]);

  session.user("Do not touch the API.").say("Fine.");
  expect(texts((await exported(repo)).constraints)).toEqual(["Do not touch the API."]);
});

test("a brief names only the handoffs that its reader can open", async ({ sandbox }) => {
  const { ann, bob } = await team(sandbox);
  const first = await exported(ann, { noSession: true, statements: { next_actions: ["Add jitter"] } });
  new ClaudeSession(ann).user("Go on").say("Done.");
  await exported(ann, { parent: first.id });
  await push(ann);
  const brief = async (repo) => (await showHandoff(await projectOf(repo))).text;
  expect(await brief(ann)).toContain(`in handoff ${first.id.slice(0, 8)}`);
  expect(await brief(bob)).toContain("in an earlier session");
  expect(await brief(bob)).not.toContain(first.id.slice(0, 8));
});

test("an agent that exports its own session was not cut off, and one that was killed is", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo).user("Add retries").edit("a.js");
  const ending = async (options = {}) => {
    const { source, warnings } = await exported(repo, { dryRun: true, ...options });
    return [source.stop.reason, ...warnings.map(({ code }) => code)];
  };
  expect(await ending()).toEqual(["unknown", "unanswered-request"]);
  expect(await ending({ askedByAgent: true })).toEqual(["completed"]);
  session.bash("git handoff export --next 'Add jitter'");
  expect(await ending()).toEqual(["completed"]);
  session.user("One more thing");
  expect(await ending()).toEqual(["unknown", "unanswered-request"]);
});
