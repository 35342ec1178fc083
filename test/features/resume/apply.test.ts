import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { fingerprint } from "../../support/fingerprint.ts";
import { type Folder, type Sandbox, test } from "../../support/sandbox.ts";
import { apply, contents, handOff, open, shell, TOKEN } from "../../workspace/support.ts";

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index}\n`).join("");

async function twoClones(sandbox: Sandbox, ...cloneFlags: string[]) {
  const sender = await sandbox.repo("sender");
  await sender.commit("Files", { text: LINES, old: "old\n", "folder/in": "in\n", ".gitignore": "*.log\n" });
  const remote = await sandbox.remote(sender);
  return { sender, receiver: await sandbox.clone(`file://${remote.dir}`, "receiver", ...cloneFlags) };
}

async function stateOf(folder: Folder) {
  const refs = await folder.git("for-each-ref", "refs/heads");
  return [contents(folder.dir, ".git"), refs, folder.read(".git/HEAD"), await folder.git("ls-files", "-s")];
}

async function expectRefusal(receiver: Folder, sent, code: string, words: string) {
  const before = await stateOf(receiver);
  await expect(apply(receiver, sent)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  expect(await stateOf(receiver)).toEqual(before);
}

test("every kind of change arrives on a new branch, and applying again changes nothing", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await sender.git("switch", "-qc", "topic/ü");
  await sender.commit("Unpushed", { committed: "1\n" });
  await shell(
    sender,
    `mv text renamed; echo more >>renamed; rm -r folder old README.md; echo file >folder; mkdir old; echo 1 >old/in
    ln -s renamed README.md; printf '\\0\\1\\377' >binary; printf 'caf\\351 \\r\\nno end' >'a "b" c'; : >empty
    echo 2 >>committed; chmod +x committed; echo x >forced.log; git add -f forced.log`,
  );
  const sent = await handOff(sender);
  await shell(receiver, "git config apply.whitespace fix; git config commit.gpgSign true");

  expect(await apply(receiver, sent)).toMatchObject({ state: "applied", switched: true, identical: true });

  expect(contents(receiver.dir, ".git")).toEqual(contents(sender.dir, ".git"));
  expect(await receiver.git("branch", "--show-current")).toBe("topic/ü");
  expect(await apply(receiver, sent)).toMatchObject({ state: "already-applied", paths: [] });
  receiver.write("mine", "1");
  expect(await apply(receiver, sent)).toMatchObject({ state: "already-applied", identical: false });
});

test("work merges with later commits, and leaves unrelated local work alone", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  sender.write("text", `top\n${LINES}`);
  await receiver.commit("Later", { text: `${LINES}bottom\n` });
  await shell(receiver, "echo mine >old; git add old; echo mine >untracked");

  expect(await apply(receiver, await handOff(sender))).toMatchObject({ paths: ["text"], identical: false });

  expect(receiver.read("text")).toBe(`top\n${LINES}bottom\n`);
  expect(await receiver.git("status", "--short")).toBe("M  old\n M text\n?? untracked");
});

test("commits that the receiver has are not applied twice, nor their left-out files undone", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await sender.commit("Unpushed", { old: "second\n", key: TOKEN });
  sender.write("old", "third\n");
  const sent = await handOff(sender);
  await receiver.git("pull", "-q", sender.dir, "main");
  expect(await apply(receiver, sent)).toMatchObject({ paths: ["old"], identical: true, left_out: [{ path: "key" }] });
});

describe("nothing changes, and the path is named, when the work meets", () => {
  const cases = {
    "a conflicting commit": ["echo mine >old; git commit -qam mine", "old"],
    "an edit": ["echo mine >old", "old"],
    "an edit that git is told to overlook": ["git update-index --assume-unchanged old; echo mine >old", "old"],
    "a deletion": ["rm old", "old"],
    "an untracked file": ["mkdir new; echo mine >new/file", "new/file"],
    "an ignored file": ["echo new >.git/info/exclude; mkdir new; echo mine >new/file", "new/file"],
    "an ignored file in a folder that it replaces": ["echo mine >folder/mine.log", "folder/mine.log"],
    "a link where it needs a folder": ["mkdir ../outside; ln -s ../outside new", ": new."],
  };
  for (const [name, [script, path]] of Object.entries(cases)) {
    test(name, async ({ sandbox }) => {
      const { sender, receiver } = await twoClones(sandbox);
      await shell(sender, "echo theirs >old; mkdir new; echo theirs >new/file; rm -r folder; echo theirs >folder");
      await shell(receiver, script);
      await expectRefusal(receiver, await handOff(sender), "conflict", path);
    });
  }
});

test("a switch is not begun when the tree is dirty, a file collides or the branch is in use", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await shell(sender, "git switch -qc topic; echo theirs >new");
  const sent = await handOff(sender);
  receiver.write("old", "mine\n");
  await expectRefusal(receiver, sent, "conflict", "takes a clean tree");
  await shell(receiver, "git checkout -q old; echo new >.git/info/exclude; echo mine >new");
  await expectRefusal(receiver, sent, "conflict", ": new.");
  await shell(receiver, "rm new; git worktree add -q ../topic");
  await expectRefusal(receiver, sent, "conflict", "is checked out in");

  expect(await apply(receiver, sent, { switchBranch: false })).toMatchObject({ branch: "main", identical: true });
});

test("a failed write undoes the files and the switch", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await shell(sender, "git switch -qc topic; rm -r folder; echo 1 | tee folder old z; mkdir deep; echo 1 >deep/new");
  const sent = await handOff(sender);
  const rename = fs.renameSync;
  const failing = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (String(to) === join(receiver.dir, "z")) throw new Error("no space left");
    rename(from, to);
  });
  await expectRefusal(receiver, sent, "write-failed", "no space left").finally(() => failing.mockRestore());
});

test("an apply that was killed halfway is finished by the next", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await shell(sender, "rm old; echo 1 | tee a z text");
  await shell(
    receiver,
    "rm old; echo 1 >a; mkdir -p .git-handoff-99999999-abcdef/new; echo 1 >.git-handoff-99999999-abcdef/new/z",
  );
  expect(await apply(receiver, await handOff(sender))).toMatchObject({ paths: ["text", "z"], identical: true });
});

test("a missing base is fetched, even into a shallow clone, and the branch catches up", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox, "--depth=1");
  await shell(sender, "git switch -qc topic; echo 1 >pushed; git add -A; git commit -qm 1; git push -q origin topic");
  sender.write("new", "1\n");
  const sent = await handOff(sender);
  await receiver.git("switch", "-qc", "topic");
  await expect(apply(receiver, sent, { fetch: false })).rejects.toMatchObject({ code: "not-published" });

  expect(await apply(receiver, sent)).toMatchObject({ switched: false, identical: true });
  expect(await receiver.git("status", "--short")).toBe("?? new");
});

test.for([
  ["gone on", "echo 2 >>work; git commit -qam Later"],
  ["been rebased", "git switch -q main; echo 2 >>old; git commit -qam Main; git rebase -q main topic"],
])("a new branch starts at the remote's if that has %s, and the brief names a lag", async ([, script], { sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await sender.git("switch", "-qc", "topic");
  const head = await sender.commit("Work", { work: "1\n" });
  await sender.git("push", "-q", "origin", "topic");
  await sender.json("export", "--no-session", "--objective", "Work", "--push");
  await receiver.git("fetch", "-q");
  await shell(sender, `${script}; git push -qf origin topic`);

  const lag = /## Check first\n- `origin\/topic` has \d commits? that this branch lacks/;
  const { stdout } = await receiver.handoff("resume", "topic", "--apply");
  expect(await receiver.git("rev-parse", "HEAD")).toBe(await sender.git("rev-parse", "HEAD"));
  expect(stdout).toContain("Your working tree differs");
  expect(stdout).not.toMatch(lag);
  await receiver.git("reset", "-q", "--hard", head);
  expect((await receiver.handoff("resume")).stdout).toMatch(lag);
});

test("a commit that the remote's branch has dropped comes back only with a warning", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await sender.git("switch", "-qc", "topic");
  await sender.commit("Work", { work: "1\n" });
  await sender.git("push", "-q", "origin", "topic");
  await sender.json("export", "--no-session", "--objective", "Work", "--push");
  await receiver.git("fetch", "-q");
  await sender.git("push", "-qf", "origin", "main:topic");
  expect((await receiver.handoff("resume", "topic", "--apply")).stdout).toMatch(
    /## Check first\n- `origin\/topic` lacks 1 commit of this branch/,
  );
  expect((await sender.handoff("resume")).stdout).not.toContain("lacks");
});

test("a handoff without a patch gives its pushed commits, and says what it lacks", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  await sender.git("switch", "-qc", "topic");
  const head = await sender.commit("Work", { work: "1\n" });
  const clean = await handOff(sender, { withChanges: false });
  await expectRefusal(receiver, clean, "not-published", `commit ${head.slice(0, 7)},`);

  await sender.git("push", "-q", "origin", "topic");
  expect(await apply(receiver, clean)).toMatchObject({ state: "applied", branch: "topic", identical: true });
  expect(await receiver.git("rev-parse", "HEAD", "@{upstream}")).toBe(`${head}\n${head}`);

  sender.write("uncommitted", "1\n");
  expect(await apply(receiver, await handOff(sender, { withChanges: false }))).toMatchObject({
    state: "nothing-carried",
    notices: [expect.stringContaining("--with-changes")],
  });
  await shell(receiver, "git reset -q --hard main; git commit -q --allow-empty -m diverged");
  await expectRefusal(receiver, clean, "conflict", "cannot be fast-forwarded");
});

test("work travels between repositories that have no commit yet", async ({ sandbox }) => {
  const [sender, receiver] = [sandbox.folder("sender"), sandbox.folder("receiver")];
  await shell(sender, `git init -q --object-format=sha256 -b first; echo 1 >"$(printf 'caf\\351')"`);
  await shell(receiver, "git init -q --object-format=sha256");
  expect(await apply(receiver, await handOff(sender))).toMatchObject({ branch: "first", identical: true });
  expect(await fingerprint(await open(receiver))).toBe(await fingerprint(await open(sender)));
});

test("a patch that is missing, altered or hostile changes nothing", async ({ sandbox }) => {
  const { sender, receiver } = await twoClones(sandbox);
  sender.write("new", "1\n");
  const sent = await handOff(sender);
  await expectRefusal(receiver, { ...sent, patch: null }, "invalid-bundle", "is missing");
  await expectRefusal(receiver, { ...sent, patch: sent.patch.subarray(1) }, "invalid-bundle", "not the one");

  const adding = (path: string, line = "x", mode = "100644") =>
    `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;
  const forged = (text: string, branch = "main") => {
    const { workspace } = structuredClone(sent.handoff.bundle);
    workspace.changes.patch_sha256 = createHash("sha256").update(text).digest("hex");
    workspace.git.branch = branch;
    return { handoff: { bundle: { ...sent.handoff.bundle, workspace } }, patch: Buffer.from(text) };
  };
  await expectRefusal(receiver, forged(adding("other")), "invalid-bundle", "does not give the tree");
  for (const text of [
    ...["../escaped", ".git/hooks/pre-commit", "folder/.GIT/config", "git~1/config"].map((path) => adding(path)),
    adding("link", "..", "120000") + adding("link/escaped"),
  ]) {
    await expectRefusal(receiver, forged(text), "invalid-bundle", "refused by git");
  }
  for (const branch of ["--orphan=x", "@{-1}", "HEAD"]) {
    await expectRefusal(receiver, forged(sent.patch.toString(), branch), "invalid-bundle", "no valid name");
  }
  expect(fs.existsSync(join(sandbox.root, "escaped"))).toBe(false);
});
