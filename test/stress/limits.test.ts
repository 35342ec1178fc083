import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { capped, MIB } from "../reliability/limits.ts";
import { ClaudeSession } from "../support/claude-session.ts";
import { test } from "../support/sandbox.ts";

const UNITS = [
  ...[" ", "\n", "a", "`", "\\", "\x1b[", "\u202e", "\ud800", "é", "<", "<system-reminder>", "<command-name>", "?"],
  ...["do not ", "Never. ", "all tests ", "- a\n", "# ", "> ", "[a](", "password=", "/home/", "git handoff resume "],
];

test.for(UNITS)("a session whose every text is a megabyte of %j is exported and shown", async (unit, { sandbox }) => {
  const repo = await sandbox.repo();
  const text = `x${unit.repeat(MIB / unit.length)}x`;
  const session = new ClaudeSession(repo).user(text).say(text).user(text).edit(text);
  session.bash(text, text).bash("npm test", text, 1).say(text).user("Now round down").settle();
  const guard = { megabytes: 500 };
  const bundle = await capped(repo, ["export", "--max-bytes", `${MIB}`], guard);
  expect(bundle.instructions.at(-1).text).toBe("Now round down");
  expect((await capped(repo, ["resume", bundle.id], guard)).brief).toContain("Now round down");
  expect((await capped(repo, ["sessions"], guard)).sessions).toHaveLength(1);
});

test("a long session fits the least and the greatest budget, and its brief 16 KiB", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo);
  for (let turn = 0; turn < 20_000; turn++) {
    session.user(`Do not touch file ${turn}. ${"Please go on. ".repeat(20)}`).edit(`src/${turn}.js`);
    session.bash(`npm test -- ${turn}`, "1 passed").say(`Turn ${turn} is done.`);
  }
  session.settle();
  for (const budget of [4096, MIB]) {
    const bundle = await capped(repo, ["export", "--max-bytes", `${budget}`, "--output", "../bundle.yaml"]);
    expect(fs.statSync(join(sandbox.root, "bundle.yaml")).size).toBeLessThanOrEqual(budget);
    expect(bundle.instructions.length + bundle.completeness.omitted.instructions).toBe(19_999);
    expect(bundle.tests.at(-1).command).toBe("npm test -- 19999");
    const { brief } = await capped(repo, ["resume", "../bundle.yaml"]);
    expect(Buffer.byteLength(brief)).toBeLessThanOrEqual(16 * 1024);
  }
});

test("a scan of over 50,000 session files says that it was cut", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const { path } = new ClaudeSession(repo).user("Add discount codes").say("Done.");
  for (let count = 0; count < 50_000; count++) fs.linkSync(path, join(dirname(path), `${randomUUID()}.jsonl`));
  const { sessions, truncated } = await capped(repo, ["sessions", "--limit", "100000"], {
    megabytes: 500,
    seconds: 120,
  });
  expect([sessions.length, truncated]).toEqual([50_000, true]);
});

test("a pattern in a repository's config that would backtrack for ever hangs no export", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  repo.write(".handoffrc", JSON.stringify({ redact: { patterns: ["(a+)+$", "(a|aa)*b"] } }));
  new ClaudeSession(repo).user(`${"a".repeat(5000)}!`).say("Done.");
  expect((await capped(repo, ["export"])).last_message.text).toBe("Done.");
});

test("a glob in a repository's config on which git would backtrack for ever hangs no export", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const name = `${"a".repeat(60)}b`;
  await repo.commit("Configure", { ".handoffrc": JSON.stringify({ changes: { exclude: ["*a".repeat(16)] } }) });
  repo.write(name, "work\n");
  const { error, workspace } = await capped(repo, ["export", "--no-session", "--with-changes"]);
  // A newer git does not backtrack on it.
  if (workspace) expect(workspace.changes.left_out).toEqual([]);
  else expect(error).toMatchObject({ code: "invalid-config", message: expect.stringContaining("changes.exclude") });
});
