import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { analyzeCommand, readCommits } from "../../../src/core/checks/analyze.ts";

test("reads what git prints for a root commit, an amend and a detached HEAD", () => {
  const cwd = mkdtempSync(join(tmpdir(), "commits-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
  const run = (command) => execFileSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });
  run("git init -q && git config user.name Dev && git config user.email dev@example.com");

  for (const [command, subject] of [
    ["git commit --allow-empty -m 'Start [cart]'", "Start [cart]"],
    ["git commit --allow-empty --amend -m Again", "Again"],
    ["git checkout -q --detach && git commit --allow-empty -m Adrift", "Adrift"],
  ]) {
    expect(readCommits(analyzeCommand(command, []), run(command))).toEqual([
      { id: run("git rev-parse --short HEAD").trim(), subject },
    ]);
  }
});

test("finds none in a command that made none", () => {
  expect(readCommits(analyzeCommand("cat old.log", []), "[main 1a2b3c4] Earlier")).toEqual([]);
  expect(readCommits(analyzeCommand("git commit -m x", []), "nothing to commit, working tree clean")).toEqual([]);
});
