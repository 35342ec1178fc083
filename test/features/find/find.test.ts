import { createServer } from "node:net";
import { describe, expect } from "vitest";
import { chooseHandoff } from "../../../src/features/find/find.ts";
import { pushHandoffs } from "../../../src/features/sync/push.ts";
import { patchIdOf } from "../../../src/git/history.ts";
import { handoff, projectOf, save, team } from "../../store/world.ts";
import { test } from "../../support/sandbox.ts";

async function choose(folder, selector?, { now, ...options } = {}) {
  const { handoff, how, notices } = await chooseHandoff(await projectOf(folder, now && { now }), {
    selector,
    ...options,
  });
  return { id: handoff.bundle.id, how, said: notices.join("\n") };
}
const publish = async (folder, ids?) => pushHandoffs(await projectOf(folder), { ids });
const inMinutes = (minutes: number) => () => new Date(Date.now() + minutes * 60_000);

test("a file is read as people save it, also outside a repository", async ({ sandbox }) => {
  const folder = sandbox.folder("plain");
  const { text, bundle } = handoff({ title: "Two lines,\nwith ü" });
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const files = {
    "a.yaml": text,
    "b.YML": windows,
    "c.yaml": Buffer.from(windows, "utf16le"),
    "d.yaml": Buffer.from(windows, "utf16le").swap16(),
  };
  for (const [name, content] of Object.entries(files)) {
    folder.write(name, content);
    expect(await choose(folder, name)).toEqual({ id: bundle.id, how: "file", said: "" });
  }
  folder.write("edited.yaml", text.replace("Two", "Six"));
  folder.write("huge.yaml", " ".repeat(4 << 20));
  const codes = {
    "edited.yaml": "invalid-bundle",
    "huge.yaml": "too-large",
    "absent.yaml": "no-handoff",
    main: "no-repository",
  };
  for (const [name, code] of Object.entries(codes)) await expect(choose(folder, name)).rejects.toMatchObject({ code });
});

test("a name is a branch before it is an id, and an id before it is a revision", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const first = await save(repo);
  const prefix = first.id.slice(0, 6);
  await repo.git("tag", prefix);
  await save(repo, { branch: "ci.yaml" });
  expect(await choose(repo, prefix.toUpperCase())).toMatchObject({ id: first.id, how: "id" });
  expect(await choose(repo, prefix)).toMatchObject({ id: first.id, how: "id" });
  const onBranch = await save(repo, { branch: prefix });
  expect(await choose(repo, prefix)).toMatchObject({ id: onBranch.id, how: "branch" });
  expect(await choose(repo, "ci.yaml")).toMatchObject({ how: "branch" });
  for (const name of ["nothing", "--all", "--output=x", "a\nb"]) {
    await expect(choose(repo, name)).rejects.toMatchObject({ code: "no-handoff" });
  }
});

test("with no name: this branch, then HEAD, then the only open task, else the candidates", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await expect(choose(repo)).rejects.toMatchObject({ code: "no-handoff" });
  const one = await save(repo, { branch: "one", title: "Task one" });
  expect(await choose(repo)).toMatchObject({ id: one.id, how: "commit" });
  const two = await save(repo, { branch: "two", title: "Task two" });
  await expect(choose(repo)).rejects.toMatchObject({
    code: "ambiguous",
    message: expect.stringMatching(/two {2}Task two\n.*one {2}Task one/),
  });
  const closed = await save(repo, { branch: "two", after: two, state: "done" });
  expect(await choose(repo)).toMatchObject({
    id: one.id,
    how: "only-open-task",
    said: expect.stringContaining("only open task"),
  });
  await repo.git("switch", "-q", "--detach");
  expect(await choose(repo)).toMatchObject({ id: closed.id, how: "commit" });
  await repo.git("switch", "-qc", "one");
  expect(await choose(repo)).toMatchObject({ id: one.id, how: "current-branch" });
});

describe("the newest", () => {
  test("is the chain's tip, though its machine's clock was behind", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const parent = await save(repo, { created_at: "2026-05-01T12:00:00Z" });
    const tip = await save(repo, { created_at: "2026-05-01T11:00:00Z", after: parent });
    expect((await choose(repo)).id).toBe(tip.id);
    expect((await choose(repo, parent.id)).said).toBe(`Its task has a newer handoff, ${tip.id.slice(0, 8)}.`);
    const rival = await save(repo, { created_at: "2026-05-01T11:30:00Z" });
    expect((await choose(repo)).id).toBe(rival.id);
  });

  test("is told from a fork, though the handoffs between two pushes stay at home", async ({ sandbox }) => {
    const { ann, bob } = await team(sandbox);
    const first = await save(ann);
    await publish(ann);
    const third = await save(ann, { after: await save(ann, { after: first }) });
    await publish(ann);
    expect(await choose(bob)).toMatchObject({ id: third.id, said: expect.not.stringContaining("fork") });
    const fork = await save(bob, { after: first });
    expect(await choose(bob)).toMatchObject({
      id: fork.id,
      said: expect.stringContaining(`ends in 2 handoffs: ${fork.id.slice(0, 8)}, ${third.id.slice(0, 8)}`),
    });
    await bob.json("close");
    expect((await choose(bob)).said).not.toContain("fork");
    await bob.json("forget", fork.id, "--yes");
    expect((await bob.json("show", fork.id.slice(0, 8))).error.message).toMatch(/^Handoff \w{8} was forgotten/);
  });
});

test("a revision finds its handoff after a squash, a cherry-pick and further commits, and says how", async ({
  sandbox,
}) => {
  const repo = await sandbox.repo();
  const base = await repo.git("rev-parse", "HEAD");
  await repo.git("switch", "-qc", "topic");
  await repo.commit("One", { "one.js": "1\n" });
  const head = await repo.commit("Two", { "two.js": "2\n" });
  const patch_id = await patchIdOf((await projectOf(repo)).repository, base, head);
  const { id } = await save(repo, { branch: "topic", git: { base, patch_id } });
  expect(await choose(repo, "HEAD")).toMatchObject({ id, how: "commit" });

  await repo.commit("Three", { "three.js": "3\n" });
  await repo.commit("Four", { "four.js": "4\n" });
  expect(await choose(repo, "HEAD")).toMatchObject({
    id,
    how: "ancestor",
    said: expect.stringContaining("2 commits before"),
  });

  const squash = async () => {
    await repo.git("merge", "--squash", head);
    await repo.commit("Squashed");
  };
  await repo.git("switch", "-q", "--detach", base);
  await squash();
  expect(await choose(repo, "HEAD")).toMatchObject({ id, how: "tree", said: expect.stringContaining("same tree") });

  await repo.git("switch", "-q", "--detach", base);
  const moved = await repo.commit("Unrelated", { "other.js": "0\n" });
  await expect(choose(repo, "HEAD")).rejects.toMatchObject({ code: "no-handoff" });
  await squash();
  expect(await choose(repo, "HEAD")).toMatchObject({
    id,
    how: "patch-id",
    said: expect.stringContaining("same patch id"),
  });

  await repo.git("switch", "-q", "--detach", moved);
  await repo.git("cherry-pick", head);
  expect(await choose(repo, "HEAD")).toMatchObject({ id, how: "patch-id" });
});

describe("fetching", () => {
  test("happens when nothing matches or the last fetch is old, and never with fetch: false", async ({ sandbox }) => {
    const { ann, bob } = await team(sandbox);
    const first = await save(ann);
    await publish(ann);
    await expect(choose(bob, undefined, { fetch: false })).rejects.toMatchObject({ code: "no-handoff" });
    expect((await choose(bob)).id).toBe(first.id);

    const second = await save(ann, { after: first });
    await publish(ann);
    expect((await choose(bob, undefined, { now: inMinutes(4) })).id).toBe(first.id);
    expect((await choose(bob, undefined, { now: inMinutes(6) })).id).toBe(second.id);

    const third = await save(ann, { branch: "never-pushed" });
    await publish(ann, [third.id]);
    expect(await choose(bob, "origin/never-pushed")).toMatchObject({ id: third.id, how: "branch" });
  });

  test("offline, says how old the knowledge is", async ({ sandbox }) => {
    const { ann, bob } = await team(sandbox);
    const { id } = await save(ann);
    await publish(ann);
    await choose(bob);
    await bob.git("remote", "set-url", "origin", `${sandbox.root}/gone.git`);
    expect(await choose(bob, undefined, { now: inMinutes(125) })).toMatchObject({
      id,
      said: expect.stringMatching(/Cannot fetch.*last fetched 2 h ago/),
    });
    await expect(choose(bob, "other")).rejects.toMatchObject({
      code: "no-handoff",
      message: expect.stringContaining("Cannot fetch"),
    });
  });

  test("asks for no password, and gives up on a server that says nothing", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const { id } = await save(repo);
    let reply =
      'HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm="x"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n';
    const server = createServer((socket) => socket.on("error", () => {}).on("data", () => reply && socket.end(reply)));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    await repo.git("remote", "add", "origin", `http://127.0.0.1:${server.address().port}/x.git`);
    repo.write("askpass", `#!/bin/sh\ntouch ${repo.dir}/asked\n`);
    await repo.run("chmod", ["+x", "askpass"]);
    await repo.git("config", "core.askPass", `${repo.dir}/askpass`);

    expect(await choose(repo)).toMatchObject({ id, said: expect.stringContaining("terminal prompts disabled") });
    expect(() => repo.read("asked")).toThrow();
    reply = "";
    expect(await choose(repo)).toMatchObject({ id, said: expect.stringContaining("did not answer in time") });
    // This waits for the connection to end, which it does only if git's helper was stopped too.
    await new Promise((resolve) => server.close(resolve));
  });
});
