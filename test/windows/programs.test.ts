import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { NODE, test, windowsPath } from "./wine.ts";

test("no program comes from the repository, nor the node that an agent's launcher asks for", async ({ windows }) => {
  const repo = await windows.repo();
  await repo.json("export", "--no-session", "--objective", "Ship it");
  for (const name of ["claude", "node", "git"]) repo.write(`${name}.cmd`, "@echo planted\r\n");
  // Started in place of git or cmd.exe, Node would refuse their arguments.
  for (const name of ["git.exe", "cmd.exe"]) fs.symlinkSync(NODE, join(repo.dir, name));
  repo.write(".git/info/exclude", "*.exe\n");
  const env = { Path: `.;${windows.env.Path}`, ComSpec: undefined };

  const missing = await repo.handoffWith({ env }, "resume", "--in", "claude");
  expect(missing).toMatchObject({ status: 1, stderr: expect.stringContaining("is not installed") });

  // npm installs both, and the first is for Git Bash.
  fs.writeFileSync(join(windows.bin, "claude"), "#!/bin/sh\n");
  fs.writeFileSync(join(windows.bin, "claude.cmd"), "@echo installed %NoDefaultCurrentDirectoryInExePath% %PATH%\r\n");
  const { status, stdout, stderr } = await repo.handoffWith({ env }, "resume", "--in", "claude");
  // Wine's cmd.exe ignores this variable, so only its arrival can be seen.
  expect([status, stdout.trim()], stderr).toEqual([0, `installed 1 ${windows.env.Path}`]);
});

test("`run` starts npm, and a script of the repository only by its path", async ({ windows }) => {
  const repo = await windows.repo();
  repo.write("package.json", '{ "scripts": { "test": "node --version" } }\r\n');
  // Wine's cmd.exe gives up in the middle of npm's own launcher.
  const npm = windowsPath(join(NODE, "../node_modules/npm/bin/npm-cli.js"));
  fs.writeFileSync(join(windows.bin, "npm.cmd"), `@"${windowsPath(NODE)}" "${npm}" %*\r\n`);
  repo.write("verify.cmd", "@exit /b 3\r\n");

  expect(await repo.handoff("run", "--", "npm", "test")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^v\d+\./m),
  });
  expect(await repo.handoff("run", "--", "verify")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("write ./verify."),
  });
  expect(await repo.handoff("run", "--", "./verify")).toMatchObject({ status: 3 });
  const bundle = await repo.json("export", "--no-session", "--objective", "Check");
  expect(bundle.tests).toMatchObject([
    { command: "npm test", exit_code: 0 },
    { command: "./verify", outcome: "failed" },
  ]);
});

test("`run` warns of an argument that Git Bash has rewritten", async ({ windows }) => {
  const repo = await windows.repo();
  const { stderr } = await repo.handoffWith({ env: { MSYSTEM: "MINGW64" } }, "run", "--", "node", "-e", "0", "C:/");
  expect(stderr).toContain("Git Bash may have rewritten /c as C:/.");
});
