import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { shell } from "../workspace/support.ts";
import { test, windowsPath } from "./wine.ts";

test("the demo runs, and leaves nothing behind", async ({ windows }) => {
  const { stdout, stderr } = await windows.folder(".").handoff("demo");
  expect(stdout, stderr).toMatch(/Stored handoff.*# Handoff.*its last edit broke one/s);
  expect(fs.readdirSync(join(windows.home, "Temp"))).toEqual([]);
});

test("work from Linux is fresh on Windows, and comes back as it left", async ({ sandbox, windows }) => {
  const linux = await sandbox.repo();
  await linux.commit("More", { "Src/a.js": "1\n", "old.sh": "1\n", "to-lf": "1\r\n", plain: "1\n" });
  const remote = windows.folder("shop.git");
  await shell(
    linux,
    `git init -q --bare "${remote.dir}"; git remote add origin "${remote.dir}"; git push -qu origin main`,
  );
  await shell(linux, "mv README.md readme.md; mv Src src; ln -s plain link; echo 1 >new.sh; chmod +x *.sh");
  for (const [path, text] of Object.entries({ "new.bat": "1\r\n", "to-lf": "2\n", plain: "2\n" }))
    linux.write(path, text);
  await linux.json("export", "--no-session", "--objective", "Port it", "--with-changes", "--push");

  const clone = await windows.clone(windowsPath(remote.dir), "shöp");
  expect(await clone.git("config", "--get-regexp", "core.(filemode|symlinks|ignorecase)")).toBe(
    "core.filemode false\ncore.symlinks false\ncore.ignorecase true",
  );

  const { stderr } = await clone.handoff("resume", "--apply");
  expect(stderr).toContain("the tree is identical to the handoff's");
  expect(await clone.json("status")).toMatchObject({ state: "fresh", changed_paths: [] });
  expect(fs.readdirSync(clone.dir)).toContain("readme.md");
  expect([clone.read("plain"), clone.read("link")]).toEqual(["2\r\n", "plain"]);

  const file = join(windows.home, "back.yaml");
  const flags = ["--no-session", "--objective", "Back", "--with-changes", "--output", windowsPath(file)];
  const sent = await clone.handoff("export", ...flags);
  expect(sent.status, sent.stderr).toBe(0);
  const third = await sandbox.clone(remote, "third");
  expect((await third.handoff("resume", file, "--apply")).stderr).toContain("the tree is identical to the handoff's");
  expect(await third.json("status")).toMatchObject({ state: "fresh", changed_paths: [] });
});

test("init, doctor and a settings file with CRLF work", async ({ windows }) => {
  const repo = await windows.repo();
  repo.write(".handoffrc", "tests:\r\n  commands: [./verify]\r\n");
  const hook = join(repo.dir, ".git/hooks/post-commit");
  expect(await repo.handoff("init")).toMatchObject({ status: 0 });
  expect(fs.existsSync(hook)).toBe(true);
  expect(await repo.handoff("doctor")).toMatchObject({ status: 0 });
  expect(await repo.handoff("init", "--remove")).toMatchObject({ status: 0 });
  expect(fs.existsSync(hook)).toBe(false);
});
