import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { HandoffError } from "../../../../src/base/errors.ts";
import { installRunScript, runScriptTarget } from "../../../../src/features/hooks/install/run-script.ts";
import { HOOK_LOG_BYTES, hookLogPath, logHookError, readHookLog } from "../../../../src/features/hooks/log.ts";
import { COMMAND, test } from "../../../support/sandbox.ts";
import { onPath } from "../../../support/tools.ts";
import { handoffsIn, headsIn, hookedRepo, repositoryOf, startSession, writeScript } from "./support.ts";

const SILENT = { status: 0, stdout: "", stderr: "" };

async function commitWith(repo, env = {}) {
  startSession(repo).edit("README.md");
  fs.appendFileSync(join(repo.dir, "README.md"), "more\n");
  return repo.run("git", ["commit", "-qam", "Edit"], { env });
}

test("hooks work with no node on PATH, and rest with HANDOFF=0 or when the tool is gone", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const { dir: PATH } = sandbox.folder("few-programs");
  for (const name of ["git", "mkdir", "cat"]) fs.symlinkSync(onPath(name), join(PATH, name));
  expect(await commitWith(repo, { PATH })).toEqual(SILENT);
  const head = await repo.git("rev-parse", "HEAD");
  expect(await headsIn(repo)).toEqual([head]);

  expect(await commitWith(repo, { HANDOFF: "0" })).toEqual(SILENT);
  const repository = await repositoryOf(repo);
  const gone = { node: join(sandbox.root, "it's gone/$& node"), program: COMMAND };
  installRunScript(repository, gone);
  expect(runScriptTarget(repository)).toEqual(gone);
  expect(await commitWith(repo, { PATH })).toEqual(SILENT);
  // A node in the repository is not taken in its place.
  writeScript(repo, "tools/node", "#!/bin/sh\n");
  expect(await commitWith(repo, { PATH: `tools:${PATH}` })).toEqual(SILENT);
  repo.write(".git/handoff/run", repo.read(".git/handoff/run").replace(COMMAND, `${COMMAND}.gone`));
  expect(await commitWith(repo, { PATH })).toEqual(SILENT);
  // The repository's own copy is not taken in its place.
  writeScript(repo, "tools/git-handoff", "#!/bin/sh\n");
  expect(await commitWith(repo, { PATH: `tools:${PATH}` })).toEqual(SILENT);
  expect(await headsIn(repo)).toEqual([head]);
  expect(fs.readdirSync(join(repo.dir, ".git/handoff/queue"))).toEqual([]);

  // As after `nvm uninstall`: both paths are gone, and the tool is installed anew elsewhere.
  expect(await commitWith(repo)).toEqual(SILENT);
  expect(await headsIn(repo)).toEqual([head, await repo.git("rev-parse", "HEAD")]);
});

test("a damaged store and a broken config fail no commit, and doctor shows the errors", async ({ sandbox }) => {
  const repo = await hookedRepo(sandbox);
  await repo.git("update-ref", "refs/handoff/store", "HEAD");
  expect(await commitWith(repo)).toEqual(SILENT);
  await handoffsIn(repo);
  repo.write(".handoffrc", "maxBytes: [private words\n");
  expect(await commitWith(repo)).toEqual(SILENT);
  await handoffsIn(repo);

  const { findings } = await repo.json("doctor");
  const shown = findings.filter(({ area }) => area === "hook log").map(({ text }) => text);
  expect(shown.slice(1)).toEqual([
    expect.stringMatching(/post-commit: unreadable-store: .* is not a handoff store/),
    expect.stringMatching(/post-commit: invalid-config$/),
  ]);
});

test("hook exits with 0 whatever it is given, and works when it is called by hand", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (const args of [[], ["no-such-event", "--no-such-flag"], ["pre-push"], ["pushed"], ["post-rewrite", "amend"]]) {
    expect(await repo.run("git", ["handoff", "hook", ...args], { input: "junk\n" })).toEqual(SILENT);
  }
  expect(await sandbox.folder("plain").handoff("hook", "post-commit")).toEqual(SILENT);
  await commitWith(repo);
  expect(await repo.handoff("hook", "post-commit")).toEqual(SILENT);
  expect(await repo.git("notes", "--ref=handoff", "show")).toContain("Add a cart");
});

test("the log is bounded, keeps the newest errors, and holds no message that may quote a session", ({ sandbox }) => {
  const clone = { commonDir: sandbox.root };
  const failure = (code, message) => new HandoffError(code, message, { hint: "" });
  for (let count = 0; count < 300; count++) logHookError(clone, "pushed", failure("git-failed", "x ".repeat(5000)));
  logHookError(clone, "post-commit", new SyntaxError('Unexpected token in "my private prompt"'));
  logHookError(clone, "post-commit", failure("ambiguous", "Several sessions: my private prompt"));
  logHookError(clone, "pushed", failure("remote-refused", "https://me:private@example.com/x refused"));
  const text = fs.readFileSync(hookLogPath(clone), "utf8");
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(HOOK_LOG_BYTES);
  expect(text).not.toContain("private");
  expect(
    readHookLog(clone)
      .slice(-3)
      .map(({ code }) => code),
  ).toEqual(["internal", "ambiguous", "remote-refused"]);
});

test.for([
  ["setsid", "sh"],
  ["bash alone", "bash"],
])("with %s, a commit's handoff outlives the process group of git", async ([, shell], { sandbox }) => {
  const repo = await hookedRepo(sandbox);
  const { dir: PATH } = sandbox.folder("few-programs");
  for (const name of ["git", "mkdir", ...(shell === "sh" ? ["setsid"] : [])]) {
    const program = onPath(name);
    if (program) fs.symlinkSync(program, join(PATH, name));
  }
  repo.write(".git/handoff/run", repo.read(".git/handoff/run").replace("/bin/sh", onPath(shell)));
  startSession(repo).edit("README.md");
  repo.write("README.md", "more\n");
  // As a terminal does when it closes. The shell leads a group of its own, so nothing else is in it.
  const options = { cwd: repo.dir, env: { ...sandbox.env, PATH }, detached: true };
  await once(spawn("/bin/sh", ["-c", "git commit -qam Edit; kill -HUP 0"], options), "close");
  expect(await headsIn(repo)).toEqual([await repo.git("rev-parse", "HEAD")]);
});
