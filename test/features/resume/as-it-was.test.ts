import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { digestOf } from "../../../src/base/digest.ts";
import { forgetHandoffs } from "../../../src/features/forget/forget.ts";
import { pushHandoffs } from "../../../src/features/sync/push.ts";
import { parseCommit } from "../../../src/git/commit-objects.ts";
import { remediesFor } from "../../../src/views/left-out.ts";
import { readCommitsFile, writeCommitsFile } from "../../../src/workspace/carry/commits-file.ts";
import { test } from "../../support/sandbox.ts";
import { hop, roundTrips, stateOf, store, twoClones } from "../../workspace/round-trips.ts";
import { apply, carry, handOff, open, projectIn, shell, TOKEN } from "../../workspace/support.ts";

test("commits, index and files are the sender's, there and back", { timeout: 120_000 }, async () => {
  await fc.assert(roundTrips(3), { seed: 1, numRuns: 2, endOnFailure: true });
});

test("a merge and a signed commit keep their ids, without carrying what others pushed", async ({ sandbox }) => {
  const { laptop, desktop } = await twoClones(sandbox);
  await desktop.commit("Theirs", { theirs: TOKEN, more: "1\n" });
  await desktop.git("push", "-q");
  await laptop.commit("Mine", { a: "2\n" });
  await shell(laptop, "git fetch -q; git merge -q --no-edit origin/main");
  const signature = `gpgsig -----BEGIN SSH SIGNATURE-----\n ${TOKEN.slice(4).repeat(2)}\n -----END SSH SIGNATURE-----`;
  const signed = (await laptop.git("cat-file", "commit", "HEAD")).replace("\n\n", `\n${signature}\n\n`);
  const { stdout } = await laptop.run("git", ["hash-object", "-w", "-t", "commit", "--stdin"], { input: signed });
  await laptop.git("reset", "-q", stdout.trim());

  const sent = await handOff(laptop);
  await apply(desktop, sent);

  expect(await stateOf(desktop)).toEqual(await stateOf(laptop));
  expect(String(sent.commits)).not.toContain(TOKEN);
  await desktop.git("fsck", "--strict");
});

describe("the commits fall back to the patch, with the reason, for", () => {
  test.for([
    ["a secret in a message", `git commit -qam "Use ${TOKEN}"`, { reason: "message" }],
    [
      "a secret that is gone again",
      `echo ${TOKEN} >b; git commit -qam 1; echo 1 >b; git commit -qam 2`,
      { reason: "secret", path: "b" },
    ],
    [
      "an excluded file",
      "echo 1 >x.dump; git add -A; git commit -qm 1; rm x.dump",
      { reason: "excluded", path: "x.dump" },
    ],
  ])("%s", async ([, script, obstacle], { sandbox }) => {
    const { laptop } = await twoClones(sandbox);
    await shell(laptop, `echo 2 >a; ${script}`);
    const { commits, patch, changes } = await carry(laptop, { exclude: ["*.dump"] });
    expect([commits, changes.commits]).toEqual([undefined, undefined]);
    expect(changes.commits_left_out).toMatchObject(obstacle);
    expect(String(patch).match(/^\+\w.*/gm)).toEqual(["+2"]);
    expect(remediesFor(changes)).toHaveLength(1);
  });
});

test("a secret that is only staged keeps back the index, and not the commits", async ({ sandbox }) => {
  const { laptop } = await twoClones(sandbox);
  await shell(laptop, `echo 2 >a; git commit -qam 2; echo ${TOKEN} >b; git add b; echo 1 >b`);
  const { commits, changes } = await carry(laptop);
  expect(changes).toMatchObject({ commits: { count: 1 }, staged_left_out: { reason: "secret", path: "b" } });
  expect(String(commits)).not.toContain(TOKEN);
});

test("the gate screens commits under today's settings, a dry run shows them, and forget removes them", async ({
  sandbox,
}) => {
  const { laptop } = await twoClones(sandbox);
  await laptop.commit("Try Falcon", { "draft.txt": "Osprey\n" });
  await shell(laptop, "git rm -q draft.txt; echo 2 >a; git commit -qam Done");
  await store(laptop);
  const preview = async (settings) => {
    sandbox.configure(settings);
    const { readable, notices } = await pushHandoffs(await projectIn(laptop), { dryRun: true });
    return { files: readable.flatMap(({ files }) => files), notices: notices.join("\n") };
  };

  expect((await preview({})).files.find(({ path }) => path.startsWith("commits/"))).toMatchObject({
    content: expect.stringMatching(/dev@example.com.*Falcon.*Osprey/s),
    patched_files: ["draft.txt", "a"],
  });
  for (const [settings, cause] of [
    [{ redact: { patterns: ["Falcon"] } }, "its message"],
    [{ redact: { patterns: ["Osprey"] } }, "draft.txt seems to hold a secret"],
    [{ redact: { personal: true } }, "its author"],
    [{ changes: { exclude: ["draft.txt"] } }, "draft.txt is excluded"],
    [{ omit: ["conversation"] }, "`omit` is in force"],
  ]) {
    const { files, notices } = await preview(settings);
    expect(JSON.stringify(files)).not.toMatch(/Falcon|Osprey|dev@example.com/);
    expect(files.find(({ path }) => path.endsWith(".patch")).patched_files).toEqual(["a"]);
    expect(notices).toContain(cause);
  }

  await forgetHandoffs(await projectIn(laptop), { grep: "osprey" });
  expect(await laptop.git("ls-tree", "-r", "--name-only", "refs/handoff/store")).not.toMatch(/commits|bundles/);
});

test("coming back, commits that stayed here are no conflict, and a file that stayed is untouched", async ({
  sandbox,
}) => {
  const { laptop, desktop } = await twoClones(sandbox);
  const head = await laptop.commit("Work", { a: "2\n", key: TOKEN });
  await shell(laptop, `echo 1 >dropped; echo ${TOKEN} >.env`);
  const first = await hop(laptop, desktop);
  expect(first.applied.notices.join("\n")).toContain(`in commit ${head.slice(0, 7)}, key seems to hold a secret`);
  await shell(desktop, "echo 3 >a; rm dropped");

  laptop.write("dropped", "edited since\n");
  desktop.write("dropped", "2\n");
  await expect(hop(desktop, laptop, first.id)).rejects.toMatchObject({
    message: expect.stringContaining(": dropped."),
  });
  laptop.write("dropped", "1\n");
  await shell(desktop, "rm dropped");
  await hop(desktop, laptop, first.id);

  expect([await laptop.git("rev-parse", "HEAD"), await laptop.git("status", "-s")]).toEqual([head, " M a\n?? .env"]);
  expect([laptop.read("a"), laptop.read("key")]).toEqual(["3\n", TOKEN]);
});

test("a branch follows a rewrite of the commits that it handed over, and no other", async ({ sandbox }) => {
  const { laptop, desktop } = await twoClones(sandbox);
  const old = await laptop.commit("Work", { a: "2\n" });
  const first = await hop(laptop, desktop);
  await shell(desktop, "echo 3 >a; git commit -qa --amend -m Better");
  const own = await laptop.commit("Never handed over", { b: "2\n" });

  const second = await hop(desktop, laptop, first.id);
  expect([await laptop.git("rev-parse", "HEAD"), laptop.read("a"), laptop.read("b")]).toEqual([own, "3\n", "2\n"]);
  expect(second.applied.notices.join("\n")).toContain("came as uncommitted changes");

  await laptop.git("reset", "-q", "--hard", old);
  await hop(desktop, laptop, second.id);
  expect(await stateOf(laptop)).toEqual(await stateOf(desktop));
  expect(await laptop.git("for-each-ref", "--format=%(objectname)", "refs/handoff-kept")).toBe(old);
});

test("a file of commits that is altered or forged changes nothing, and a missing one leaves the patch", async ({
  sandbox,
}) => {
  const { laptop, desktop } = await twoClones(sandbox);
  await laptop.commit("Work", { new: "1\n" });
  const [sent, before, repository] = [await handOff(laptop), await stateOf(desktop), await open(laptop)];
  const [step] = readCommitsFile(repository, sent.commits).steps;
  const forged = (change, staged = "") => {
    const steps = [{ ...step, ...change }];
    const commits = writeCommitsFile({ steps, staged: Buffer.from(staged) });
    const bundle = structuredClone(sent.handoff.bundle);
    Object.assign(bundle.workspace.changes.commits, { digest: digestOf(commits), head: steps[0].commit.id });
    return { ...sent, handoff: { bundle }, commits };
  };
  const patchOf = (path) => String(step.patch).replaceAll("/new", `/${path}`);
  const malformed = parseCommit(repository, Buffer.from(String(step.commit.bytes).replace("<dev@", "dev@")));

  for (const [hostile, words] of [
    [{ ...sent, commits: sent.commits.subarray(1) }, "not the one"],
    [forged({ commit: { ...step.commit, id: "1".repeat(40) } }), "is malformed"],
    [forged({ commit: malformed }), "git finds malformed"],
    [forged({ patch: Buffer.from(patchOf("other")) }), "does not give the tree"],
    [forged({ patch: Buffer.from(patchOf(".git/hooks/x")) }), "refused by git"],
    [forged({}, patchOf("../escaped")), "refused by git"],
  ]) {
    await expect(apply(desktop, hostile)).rejects.toMatchObject({
      code: "invalid-bundle",
      message: expect.stringContaining(words),
    });
  }
  expect(await stateOf(desktop)).toEqual(before);
  expect((await apply(desktop, { ...sent, commits: null })).notices.join("\n")).toContain("file of commits is missing");
  expect(await desktop.git("status", "-s")).toBe("?? new");
  await apply(desktop, sent);
  expect(await stateOf(desktop)).toEqual(await stateOf(laptop));
});

test("a detached commit is not left behind, and a sparse clone keeps a deletion, attributes and modes", async ({
  sandbox,
}) => {
  const files = { "in/private": "1\n", "in/run": "1\n", "out/old": "1\n", ".gitattributes": "*.md text\n" };
  const { laptop, desktop } = await twoClones(sandbox, files);
  await shell(
    laptop,
    "rm out/old; echo 2 >in/private; chmod +x in/run; echo '*.bat eol=crlf' >>.gitattributes; echo 1 >in/x.bat",
  );
  const sent = await handOff(laptop);
  await shell(
    desktop,
    "git sparse-checkout set in; git config core.fileMode false; chmod 600 in/private; git switch -q --detach",
  );
  const lone = await desktop.commit("Detached");
  await expect(apply(desktop, sent)).rejects.toMatchObject({
    code: "conflict",
    message: expect.stringContaining(`Commit ${lone.slice(0, 7)} is`),
  });

  await desktop.git("branch", "kept");
  expect(await apply(desktop, sent)).toMatchObject({ identical: true });

  expect(await desktop.git("status", "-s")).toBe(
    " M .gitattributes\n M in/private\nM  in/run\nD  out/old\n?? in/x.bat",
  );
  expect([desktop.read("in/x.bat"), fs.statSync(join(desktop.dir, "in/private")).mode & 0o777]).toEqual([
    "1\r\n",
    0o600,
  ]);
});

test("uncommitted work in a submodule is named, to the receiver too", async ({ sandbox }) => {
  const { laptop, desktop } = await twoClones(sandbox);
  await shell(
    laptop,
    "git clone -q ../desktop lib; git add lib 2>/dev/null; git commit -qm lib; git push -q origin topic",
  );
  await shell(laptop, "echo 2 >lib/a; echo 1 >lib/new");
  const { changes } = await carry(laptop);
  expect(changes.left_out).toEqual(["lib/a", "lib/new"].map((path) => ({ path, reason: "submodule" })));
  const { identical, notices } = await apply(desktop, await handOff(laptop));
  expect(identical).toBe(true);
  expect(notices).toContain("The sender left out lib/a (submodule).");
});

test("a large text file travels as a binary patch, and is still screened", async ({ sandbox }) => {
  const { laptop, desktop } = await twoClones(sandbox);
  const lines = "\n".repeat(2 ** 21 + 1);
  for (const [path, text] of Object.entries({ a: "2\n", many: lines, secret: lines + TOKEN })) laptop.write(path, text);
  const sent = await handOff(laptop);
  expect(String(sent.patch).match(/^\+2$|^GIT binary patch$/gm)).toEqual(["+2", "GIT binary patch"]);
  expect(await apply(desktop, sent)).toMatchObject({ left_out: [{ path: "secret", reason: "secret" }] });
  expect(desktop.read("many") === lines).toBe(true);
});
