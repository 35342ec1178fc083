import fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import {
  backgroundEnded,
  commitEdit,
  filesUnder,
  headsIn,
  init,
  publishedIn,
  startSession,
  writeScript,
} from "../features/hooks/git/support.ts";
import { PROJECT, type Sandbox, test } from "../support/sandbox.ts";
import { tool } from "../support/tools.ts";

/** Puts conda-forge's git in front of the system's, and gives a function that takes it away again. */
function useNewGit(sandbox: Sandbox) {
  const { PATH } = sandbox.env;
  const { dir } = sandbox.folder("new-git");
  fs.symlinkSync(tool("git"), join(dir, "git"));
  sandbox.env.PATH = [dir, PATH].join(delimiter);
  return () => Object.assign(sandbox.env, { PATH });
}

test("a new git gets config hooks, which need no hook file and work in a new worktree beside husky", async ({
  sandbox,
}) => {
  useNewGit(sandbox);
  const repo = await sandbox.repo();
  const origin = await sandbox.remote(repo);
  await repo.run(process.execPath, [join(PROJECT, "node_modules/husky/bin.js")]);
  await repo.commit("Add husky", { ".husky/pre-push": "cat > ../input\n" });
  const before = filesUnder(repo.dir);
  await init(repo, "--publish");
  expect(filesUnder(repo.dir)).toEqual({ ...before, ".git/config": expect.stringContaining("handoff-post-commit") });
  expect([(await init(repo)).changes, (await repo.json("doctor")).ok]).toEqual([[], true]);

  await repo.git("worktree", "add", "-q", "../side");
  const side = sandbox.folder("side");
  const head = await commitEdit(side, startSession(side), "a.js");
  await side.git("commit", "-q", "--amend", "-m", "Reworded");
  expect(await headsIn(side)).toEqual([head]);
  await side.git("-c", "sequence.editor=true", "rebase", "-qi", "--force-rebase", "--reset-author-date", "main");
  expect(await headsIn(side)).toEqual([head]);
  expect(await side.git("notes", "--ref=handoff", "show")).toContain("Add a cart");

  await repo.git("push", "-q", "--dry-run", "origin", "side");
  await backgroundEnded(repo);
  expect(await publishedIn(origin)).toEqual([]);
  await repo.git("push", "-q", "origin", "side");
  await backgroundEnded(repo);
  expect(await publishedIn(origin)).toHaveLength(1);
  expect(repo.read("../input")).toContain("refs/heads/side");

  fs.rmSync(join(repo.dir, ".git/handoff/run"));
  expect(await repo.run("git", ["push", "-q", "origin", "main"])).toEqual({ status: 0, stdout: "", stderr: "" });
  await init(repo, "--remove");
  expect(filesUnder(repo.dir)).toEqual(before);
});

test("a push that both a config hook and a teammate's hook file announce is answered once", async ({ sandbox }) => {
  useNewGit(sandbox);
  const repo = await sandbox.repo();
  await sandbox.remote(repo);
  await init(repo, "--publish");
  const block = fs.readFileSync(join(PROJECT, "hooks/block-with-input"), "utf8").replaceAll("@EVENT@", "pre-push");
  writeScript(repo, ".githooks/pre-push", `#!/bin/sh\n${block}`);
  await repo.git("config", "core.hooksPath", ".githooks");
  await commitEdit(repo, startSession(repo), "a.js");
  await headsIn(repo);
  await repo.git("config", "handoff.publish.mode", "never");
  for (const flags of [["--dry-run"], []]) {
    const { stderr } = await repo.run("git", ["push", "-q", ...flags]);
    expect(stderr.match(/no handoff is published/g)).toHaveLength(1);
  }
});

test("with two gits on one clone, doctor tells the older one what it lacks, and a commit gets one handoff", async ({
  sandbox,
}) => {
  const useSystemGit = useNewGit(sandbox);
  const newPath = sandbox.env.PATH;
  const repo = await sandbox.repo("repo", "--object-format=sha256");
  await init(repo);
  useSystemGit();
  const knowsConfigHooks = (await repo.run("git", ["hook", "list", "post-commit"])).status === 0;
  expect((await repo.json("doctor")).ok).toBe(knowsConfigHooks);
  await init(repo);
  const session = startSession(repo);
  const heads = [await commitEdit(repo, session, "a.js")];
  sandbox.env.PATH = newPath;
  heads.push(await commitEdit(repo, session, "b.js"));
  expect(await headsIn(repo)).toEqual(heads);
});

test("reftable and core.hooksPath=/dev/null do not keep config hooks from working", async ({ sandbox }) => {
  useNewGit(sandbox);
  const repo = await sandbox.repo("repo", "--ref-format=reftable");
  await repo.git("config", "core.hooksPath", "/dev/null");
  await init(repo);
  const head = await commitEdit(repo, startSession(repo), "a.js");
  expect(await headsIn(repo)).toEqual([head]);
  expect((await repo.json("doctor")).ok).toBe(true);
});

test("init --global serves every clone beside its own hooks, once, and publishes nothing", async ({ sandbox }) => {
  useNewGit(sandbox);
  const repo = await sandbox.repo();
  const origin = await sandbox.remote(repo);
  writeScript(repo, ".git/hooks/post-commit", "#!/bin/sh\necho own >>../own.log\n");
  await init(sandbox.folder("home"), "--global");
  const session = startSession(repo);
  const heads = [await commitEdit(repo, session, "a.js")];
  await repo.git("push", "-q");
  await backgroundEnded(repo);
  expect([await headsIn(repo), await publishedIn(origin), repo.read("../own.log")]).toEqual([heads, [], "own\n"]);

  await repo.git("config", "hook.handoff.enabled", "false");
  await commitEdit(repo, session, "b.js");
  expect(await headsIn(repo)).toEqual(heads);
  await repo.git("config", "hook.handoff.enabled", "true");

  // From here on, the run scripts only say who called.
  const callsOfCommit = async (...flags: string[]) => {
    await init(repo, ...flags);
    for (const script of [".git/handoff/run", "../home/.local/share/git/handoff/run"]) {
      if (fs.existsSync(join(repo.dir, script))) repo.write(script, `#!/bin/sh\necho ${script} >&2\n`);
    }
    return (await repo.run("git", ["commit", "-q", "--allow-empty", "-m", "More"])).stderr;
  };
  expect(await callsOfCommit()).toBe(".git/handoff/run\n");
  expect(await callsOfCommit("--hook-files")).toBe(".git/handoff/run\n");
  expect(repo.read(".git/hooks/post-commit")).toContain(">>> git handoff");
  expect(await callsOfCommit("--remove")).toBe("../home/.local/share/git/handoff/run\n");
  expect(await callsOfCommit("--global", "--remove")).toBe("");
});

test("the user's config hooks do not fire on our temporary index", async ({ sandbox }) => {
  useNewGit(sandbox);
  const repo = await sandbox.repo();
  await repo.git("config", "hook.My.watcher.command", "echo fired >>../fired; :");
  await repo.git("config", "hook.My.watcher.event", "post-index-change");
  repo.write("new.js", "1\n");
  expect((await repo.handoff("export", "--no-session", "--objective", "Go on", "--with-changes")).status).toBe(0);
  expect(fs.existsSync(join(sandbox.root, "fired"))).toBe(false);
  await repo.git("add", "new.js");
  expect(repo.read("../fired")).toBe("fired\n");
});
