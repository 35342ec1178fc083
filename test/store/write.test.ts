import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { findEntries } from "../../src/store/find.ts";
import { readCarriedFile, readHandoff } from "../../src/store/read.ts";
import { linkCommits, writeHandoff, writeHandoffs } from "../../src/store/write.ts";
import { test } from "../support/sandbox.ts";
import { handoff, ids, pathsIn, said, save, storeOf, team } from "./world.ts";

const oid = (digit: string) => digit.repeat(40);

test("the layout is the frozen one", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const made = handoff({
    created_at: "2026-12-25T10:22:07.12+01:00",
    task: { id: "7be2d04c583f9c1a", parent: null, state: "open" },
    branch: "discounts",
    session: "s1",
    git: { head: oid("a"), fingerprint: oid("b"), patch_id: oid("c") },
  });
  const { id } = await writeHandoff(await storeOf(repo), made, { patch: Buffer.from("patch") });
  const name = `20261225T092207120Z-${id}`;
  expect(await pathsIn(repo)).toEqual([
    "LAYOUT",
    "README.md",
    `bundles/2026-12/25/${name}.patch`,
    `bundles/2026-12/25/${name}.yaml`,
    `by-branch/fe/8/fe83c08b1263d1fc/2026-12/25/${name}`,
    `by-commit/aa/a/${oid("a")}-${name}`,
    `by-id/${id.slice(0, 2)}/${id[2]}/${id}-${name}`,
    `by-patch/cc/c/cccccccccccccccc-${name}`,
    `by-session/e8/b/e8bc163c82eee187-${name}`,
    `by-task/7b/e/7be2d04c583f9c1a-${name}`,
    `by-time/2026-12/25/${name}`,
    `by-tree/bb/b/bbbbbbbbbbbbbbbb-${name}`,
  ]);
  expect(JSON.parse(await repo.git("show", `refs/handoff/store:by-time/2026-12/25/${name}`))).toEqual({
    format: 1,
    id,
    task: "7be2d04c583f9c1a",
    parent: null,
    ancestors: [],
    state: "open",
    created_at: "2026-12-25T10:22:07.12+01:00",
    trigger: "manual",
    branch: "discounts",
    head: oid("a"),
    head_tree: null,
    fingerprint: oid("b"),
    patch_id: oid("c"),
    provider: "codex",
    session_id: "s1",
    title: "Add discount codes",
    blob: await repo.git("rev-parse", `refs/handoff/store:bundles/2026-12/25/${name}.yaml`),
  });
  expect(await repo.git("log", "--format=%s", "refs/handoff/store")).toBe(
    `discounts: Add discount codes (${id.slice(0, 8)})`,
  );
});

test("a handoff is found under each of its keys, and read back with its patch", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const [commit, tree] = (await repo.git("rev-parse", "HEAD", "HEAD^{tree}")).split("\n");
  const store = await storeOf(repo);
  const made = handoff({ session: "s1", git: { head: commit, fingerprint: oid("b"), patch_id: oid("c") } });
  const patch = Buffer.from([0, 255, 10, 13]);
  const entry = await writeHandoff(store, made, { patch });
  const other = await writeHandoff(store, handoff({ branch: "other", session: "s2" }));

  const session = { provider: "codex", id: "s1" };
  const keys = [{ task: entry.task }, { session }, { branch: "main" }, { commit }, { tree }, { tree: oid("b") }];
  for (const key of [...keys, { patchId: oid("c") }, { idPrefix: entry.id.slice(0, 7) }]) {
    expect(await findEntries(store, key)).toEqual([entry]);
  }
  expect(await findEntries(store, { session: { provider: "claude", id: "s1" } })).toEqual([]);
  expect(await findEntries(store, { tree: `${"b".repeat(39)}0` })).toEqual([]);
  expect((await readHandoff(store, entry)).text).toBe(made.text);
  expect([await readCarriedFile(store, entry, "patch"), await readCarriedFile(store, other, "patch")]).toEqual([
    patch,
    null,
  ]);

  await writeHandoff(store, made, { patch });
  expect(await repo.git("rev-list", "--count", "refs/handoff/store")).toBe("2");
});

test("git log shows one line for each handoff, also on the commit that replaced theirs", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const first = await save(repo, { title: "First", session: "s1" });
  const second = await save(repo, { title: "Second" });
  const note = `${first.id} ${first.path} codex First\n${second.id} ${second.path} none Second\n`;
  expect(await repo.git("log", "-1", "--notes=handoff", "--format=%N")).toBe(note);

  await repo.git("commit", "--amend", "-qm", "Reworded");
  const pairs = [{ from: first.head, to: await repo.git("rev-parse", "HEAD") }];
  const store = await storeOf(repo);
  expect([await linkCommits(store, pairs), await linkCommits(store, pairs)]).toEqual([2, 0]);
  expect(await repo.git("log", "-1", "--notes=handoff", "--format=%N")).toBe(note);
  expect(ids(await findEntries(store, { commit: pairs[0].to }))).toEqual([first.id, second.id]);
});

test("no branch name is a path, an option or a command", async ({ sandbox }) => {
  const store = await storeOf(await sandbox.repo());
  for (const branch of ["a", "a/b", "A", "--upload-pack=x", "../../x", 'é日本"$(x)']) {
    const { id } = await writeHandoff(store, handoff({ branch }));
    expect(ids(await findEntries(store, { branch }))).toEqual([id]);
  }
  expect(await findEntries(store, { all: true })).toHaveLength(6);
});

test("it needs no identity, signs nothing, and touches no index or file", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  sandbox.folder("home").write(".gitconfig", "[user]\nuseConfigOnly\n[commit]\ngpgSign\n[gpg]\nprogram = false\n");
  const index = fs.readFileSync(join(repo.dir, ".git/index"));
  await save(repo);
  expect(fs.readFileSync(join(repo.dir, ".git/index"))).toEqual(index);
  expect(await repo.git("for-each-ref", "--format=%(refname)")).toBe(
    "refs/handoff/store\nrefs/heads/main\nrefs/notes/handoff",
  );
});

test("a local ref that is no store is left alone", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  await repo.git("update-ref", "refs/handoff/store", "HEAD");
  await expect(save(repo)).rejects.toMatchObject({ code: "unreadable-store" });
  expect(await pathsIn(repo)).toEqual(["README.md"]);
});

describe("writers at once", () => {
  for (const locked of [true, false]) {
    test(`lose nothing ${locked ? "taking turns" : "where the lock cannot be made"}`, async ({ sandbox }) => {
      const repo = await sandbox.repo();
      if (!locked) repo.write(".git/handoff", "a file in the folder's place");
      await repo.git("worktree", "add", "-q", "../linked");
      const folders = [repo, sandbox.folder("linked")];
      const saved = await Promise.all(Array.from({ length: 6 }, (_, index) => save(folders[index % 2])));
      expect(ids(await findEntries(await storeOf(repo), { all: true })).sort()).toEqual(ids(saved).sort());
      expect((await repo.git("notes", "--ref=handoff", "show")).split("\n")).toHaveLength(6);
    });
  }
});

test("the locks of a killed process need no repair", async ({ sandbox }) => {
  const { ann, origin, bob } = await team(sandbox);
  const longAgo = new Date(Date.now() - 60_000);
  const leaveLock = (folder, path) => {
    folder.write(path, "");
    fs.utimesSync(join(folder.dir, path), longAgo, longAgo);
  };
  ann.write(".git/handoff/store.lock", `${spawnSync("true").pid} ${hostname()}`);
  for (const ref of ["handoff/store", "notes/handoff", "handoff-remotes/origin/store"]) {
    for (const clone of [ann, bob]) leaveLock(clone, `.git/refs/${ref}.lock`);
  }
  leaveLock(origin, "refs/handoff/store.lock");

  const { id } = await save(ann);
  expect(await ann.json("push")).toMatchObject({ pushed: [{ id }], notices: [] });
  expect(ids((await bob.json("list")).handoffs)).toEqual([id]);
});

describe("a write that fails leaves nothing", () => {
  /** Runs real git with a limit on the size of files, or has it report what it does on a read-only mount. */
  function wrapGit(sandbox, script) {
    const real = spawnSync("sh", ["-c", "command -v git"]).stdout.toString().trim();
    fs.writeFileSync(
      join(sandbox.bin, "git"),
      `#!/bin/sh\ncase "$*" in *fast-import*) ${script};; esac\nexec ${real} "$@"\n`,
      { mode: 0o755 },
    );
  }

  test("when there is no space", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    const kept = await save(repo);
    wrapGit(sandbox, "trap '' XFSZ; ulimit -f 1");
    await expect(save(repo)).rejects.toMatchObject({
      code: "write-failed",
      message: expect.stringContaining("no space"),
    });
    expect(ids(await findEntries(await storeOf(repo), { all: true }))).toEqual([kept.id]);
    expect(fs.readdirSync(join(repo.dir, ".git")).filter((name) => name.includes("crash"))).toEqual([]);
    await repo.git("fsck", "--strict");
  });

  test("when .git is read-only, and the hint names the way out of Codex's sandbox", async ({ sandbox }) => {
    const repo = await sandbox.repo();
    // Permissions do not stop root, as which CI may run.
    if (process.getuid() === 0)
      wrapGit(sandbox, `echo "fatal: Unable to create temporary file 'x': Read-only file system" >&2; exit 128`);
    else await repo.run("chmod", ["-R", "a-w", ".git"]);
    const error = await save(repo).catch((thrown) => thrown);
    await repo.run("chmod", ["-R", "u+w", ".git"]);
    expect(error).toMatchObject({ code: "write-failed", hint: expect.stringContaining(`--add-dir ${repo.dir}/.git`) });
    expect(await repo.git("for-each-ref", "refs/handoff", "refs/notes")).toBe("");
  });
});

test("a bundle is parsed once for all who ask, and only a few are kept", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const store = await storeOf(repo);
  const handoffs = Array.from({ length: 12 }, (_, index) => handoff({ objective: said(`Task ${index}`) }));
  await writeHandoffs(
    store,
    handoffs.map((each) => ({ handoff: each, commits: [] })),
  );
  for (const entry of await findEntries(store, { all: true })) {
    const first = await readHandoff(store, entry);
    expect(first.bundle.id).toBe(entry.id);
    expect(await readHandoff({ ...store, localOnly: true }, entry)).toBe(first);
  }
  expect(store.parsed.size).toBeGreaterThan(0);
  expect(store.parsed.size).toBeLessThan(handoffs.length);
});
