import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { askProgram, findProgram, spawnProgramSync } from "../../src/base/programs.ts";
import { COMMAND, type Folder, test } from "../support/sandbox.ts";

function install(folder: Folder, path: string, script: string) {
  folder.write(path, `#!/bin/sh\n${script}\n`);
  fs.chmodSync(join(folder.dir, path), 0o755);
}

test.for([".", "", "bin", "./bin", "../repo"])("the entry %j of PATH is passed over", async (entry, { sandbox }) => {
  const repo = sandbox.folder("repo");
  for (const path of ["tool", "bin/tool", "inner", "bin/inner"]) install(repo, path, "echo planted");
  const place = { cwd: repo.dir, env: { PATH: `${entry}:${sandbox.bin}` } };
  expect(findProgram("tool", place)).toBeNull();
  expect(spawnProgramSync("tool", [], place).error).toMatchObject({ code: "ENOENT" });

  install(sandbox.folder("bin"), "tool", "inner");
  install(sandbox.folder("bin"), "inner", "echo installed");
  expect(await askProgram("tool", [], place)).toEqual({ status: 0, stdout: "installed\n" });
  const alone = { cwd: repo.dir, env: { PATH: entry } };
  expect(await askProgram(join(sandbox.bin, "tool"), [], alone)).toEqual({ status: 127, stdout: "" });
});

test("a folder, or a file that cannot be run, does not hide a later program", ({ sandbox }) => {
  sandbox.folder("first/tool");
  sandbox.folder("second").write("tool", "");
  install(sandbox.folder("third"), "tool", "");
  const PATH = ["first", "second", "second/tool", "third"].map((name) => join(sandbox.root, name)).join(":");
  expect(findProgram("tool", { env: { PATH } })).toBe(join(sandbox.root, "third/tool"));
});

test("a program that hangs is given up, though its child holds the output", async ({ sandbox }) => {
  install(sandbox.folder("bin"), "tool", "while echo; do sleep 0.1; done & wait");
  expect((await askProgram("tool", [], { env: sandbox.env, timeout: 200 })).status).toBeNull();
});

test("`run` takes a repository's program only by its path, and leaves the check's PATH alone", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  for (const name of ["git", "mkfifo"]) install(repo, name, `: >${sandbox.root}/planted`);
  install(repo, "verify", 'echo "$PATH"');
  const env = { PATH: `.:${sandbox.env.PATH}` };
  const run = (program: string) => repo.run(process.execPath, [COMMAND, "run", "--", program], { env });
  expect(await run("verify")).toMatchObject({ status: 127, stderr: expect.stringContaining("write ./verify.") });
  expect(await run("./verify")).toEqual({ status: 0, stdout: `${env.PATH}\n`, stderr: "" });
  expect(fs.existsSync(join(sandbox.root, "planted"))).toBe(false);
});
