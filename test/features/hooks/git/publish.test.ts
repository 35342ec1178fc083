import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { readHookLog } from "../../../../src/features/hooks/log.ts";
import { test } from "../../../support/sandbox.ts";
import { HAS_KEYGEN, makeKey, signWith } from "../../../support/ssh-keys.ts";
import {
  backgroundEnded,
  commitEdit,
  handoffsIn,
  init,
  publishedIn,
  repositoryOf,
  startSession,
  writeScript,
} from "./support.ts";

async function setUp(sandbox, ...flags) {
  const repo = await sandbox.repo();
  const origin = await sandbox.remote(repo);
  await init(repo, ...flags);
  await repo.git("switch", "-qc", "cart");
  const session = startSession(repo);
  await commitEdit(repo, session, "a.js");
  const push = async (...args) => {
    const { status } = await repo.run("git", ["push", ...args]);
    await backgroundEnded(repo);
    return status;
  };
  return { repo, origin, session, push };
}

test("without --publish a push publishes nothing, even through a hook that calls the tool", async ({ sandbox }) => {
  const { repo, origin, push } = await setUp(sandbox);
  expect(fs.existsSync(join(repo.dir, ".git/hooks/pre-push"))).toBe(false);
  writeScript(repo, ".git/hooks/pre-push", '#!/bin/sh\ngit handoff hook pre-push "$@"\n');
  expect(await push("origin", "cart")).toBe(0);
  expect(await publishedIn(origin)).toEqual([]);

  await init(repo, "--publish");
  await repo.commit("More");
  await push("origin", "HEAD");
  expect(await publishedIn(origin)).toHaveLength(1);
});

test("a push of a teammate's rewritten branch attaches her handoff to the new commit", async ({ sandbox }) => {
  const { origin, push } = await setUp(sandbox, "--publish");
  await push("origin", "cart");
  const [id] = await publishedIn(origin);
  const bob = await sandbox.clone(origin, "bob");
  await init(bob, "--publish");
  await bob.git("switch", "-q", "cart");
  await bob.git("commit", "-q", "--amend", "-m", "Reworded");
  await bob.git("push", "-qf", "origin", "cart");
  await backgroundEnded(bob);
  expect(await origin.git("notes", "--ref=handoff", "show", "cart")).toContain(id);
  expect(await publishedIn(origin)).toEqual([id]);
});

test("only a push that arrives at the handoff remote publishes, and only that branch's newest", async ({ sandbox }) => {
  const { repo, origin, session, push } = await setUp(sandbox, "--publish");
  const fork = await sandbox.remote(repo, "fork");
  await commitEdit(repo, session, "b.js");
  const [, newest] = await handoffsIn(repo);

  expect(await push("--dry-run", "origin", "cart")).toBe(0);
  expect(await push("-u", "fork", "cart")).toBe(0);
  expect(await push("origin", "cart~1:refs/tags/v1")).toBe(0);
  writeScript(origin, "hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/cart ]\n');
  expect(await push("origin", "cart")).toBe(1);
  // A tracking ref that is already there proves nothing.
  await repo.git("update-ref", "refs/remotes/origin/cart", "cart");
  expect(await push("origin", "cart")).toBe(1);
  expect([await publishedIn(origin), await publishedIn(fork)]).toEqual([[], []]);

  fs.rmSync(join(origin.dir, "hooks/update"));
  await repo.git("switch", "-qc", "private", "main");
  await commitEdit(repo, startSession(repo, "A private experiment"), "c.js");
  expect(await push("origin", "cart")).toBe(0);
  expect([await publishedIn(origin), await publishedIn(fork)]).toEqual([[newest.id], []]);
});

test("the user's own pre-push keeps its input and its veto", async ({ sandbox }) => {
  const { repo, origin, push } = await setUp(sandbox);
  writeScript(repo, ".git/hooks/pre-push", "#!/bin/sh\ncat > ../input\nexit 1\n");
  await init(repo, "--publish");
  expect(await push("origin", "cart")).toBe(1);
  expect(repo.read("../input")).toMatch(/^refs\/heads\/cart \w+ refs\/heads\/cart 0+\n$/);
  await push("origin", "main");
  expect([repo.read("../input"), await publishedIn(origin)]).toEqual(["", []]);
});

test("a network that dies holds up no push, and the failure is logged", async ({ sandbox }) => {
  const { repo, origin } = await setUp(sandbox, "--publish");
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const connected = new Promise<import("node:net").Socket>((resolve) => server.once("connection", resolve));
  await repo.git("remote", "set-url", "origin", `git://127.0.0.1:${server.address().port}/x.git`);
  await repo.git("remote", "set-url", "--push", "origin", origin.dir);
  await repo.git("push", "-q", "origin", "cart");

  // The push has returned, and the publisher is still waiting for an answer.
  (await connected).destroy();
  server.close();
  await backgroundEnded(repo);
  expect(readHookLog(await repositoryOf(repo))).toMatchObject([{ event: "pushed", code: "remote-unreachable" }]);
});

test("a push to origin publishes to the private remote alone, and asks for no code there", async ({ sandbox }) => {
  const { repo, origin, push } = await setUp(sandbox);
  const team = sandbox.folder("team.git");
  await team.git("init", "-q", "--bare");
  await repo.git("remote", "add", "team", team.dir);
  await init(repo, "--publish", "--remote", "team");
  expect(await push("origin", "cart")).toBe(0);
  const [{ id }] = await handoffsIn(repo);
  expect([await publishedIn(origin), await publishedIn(team)]).toEqual([[], [id]]);

  const warnings = async () => (await repo.handoff("export", "--no-session", "--push")).stderr;
  expect(await warnings()).not.toContain("is not on");
  await repo.commit("More");
  expect(await warnings()).toContain("is not on origin: commit");
});

test.for([
  ["publish: {mode: never}", "publish.mode is never in .handoffrc"],
  ["publish: {mood: never}", ".handoffrc, line 1"],
])("with %s the code is pushed, and the user is told that no handoff is", async ([config, cause], { sandbox }) => {
  const { repo, origin } = await setUp(sandbox, "--publish");
  await handoffsIn(repo);
  repo.write(".handoffrc", config);
  expect(await repo.run("git", ["push", "-q", "origin", "cart"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(cause),
  });
  await backgroundEnded(repo);
  expect(await origin.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/cart\nrefs/heads/main");
});

test.skipIf(!HAS_KEYGEN)(
  "the hook signs, and says at once that a key with a passphrase cannot",
  async ({ sandbox }) => {
    const { repo, origin, push } = await setUp(sandbox, "--publish");
    await signWith(repo, makeKey(sandbox, "locked", { passphrase: "open sesame" }).path);
    expect(await repo.run("git", ["push", "origin", "cart"])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("has a passphrase, and nobody is here to type it"),
    });
    await backgroundEnded(repo);
    expect(await publishedIn(origin)).toEqual([]);

    await signWith(repo, makeKey(sandbox, "open").path);
    await repo.commit("More");
    await push("origin", "cart");
    expect(await origin.git("ls-tree", "-r", "--name-only", "refs/handoff/store:signatures")).toMatch(/^\S+$/);
  },
);
