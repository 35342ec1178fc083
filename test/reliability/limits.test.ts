import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ClaudeSession } from "../support/claude-session.ts";
import { test } from "../support/sandbox.ts";
import { capped, MIB } from "./limits.ts";

/** A file of zeros, which takes no room on the disk. */
function hollow(folder, name: string, bytes: number) {
  folder.write(name, "");
  fs.truncateSync(join(folder.dir, name), bytes);
}

const DOCUMENTS = [
  ["bundle.yaml", ["show", "bundle.yaml"]],
  ["summary.yaml", ["export", "--no-session", "--summary", "summary.yaml"]],
  [".handoffrc", ["list"]],
];

test.for(DOCUMENTS)("%s is refused when too large, too deep or full of aliases", async ([name, args], { sandbox }) => {
  const repo = await sandbox.repo();
  const refusal = async () => (await capped(repo, args)).error;
  hollow(repo, name, 3000 * MIB);
  expect(await refusal()).toMatchObject({ code: "too-large", message: expect.stringContaining(name) });
  repo.write(name, `a:\n${"- ".repeat(400_000)}x\n`);
  expect((await refusal()).message).toMatch(/64 levels/);
  repo.write(
    name,
    `a0: &a0 x\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`,
  );
  expect((await refusal()).message).toMatch(/alias/);
});

test("a session over 512 MiB, most of it one record, loses only that record", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const session = new ClaudeSession(repo).user("Add discount codes").say("Started.");
  fs.appendFileSync(session.path, '{"type":"user","message":{"content":"');
  fs.truncateSync(session.path, 520 * MIB);
  fs.appendFileSync(session.path, '"}}\n');
  session.user("Round down").say("Done.");
  expect(await capped(repo, ["export"])).toMatchObject({
    objective: { text: "Add discount codes" },
    instructions: [{ text: "Round down" }],
    completeness: { unreadable_records: 1 },
  });
});

test("carried work leaves out a file over 10 MiB, and is refused over 50 MiB in all", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const args = ["export", "--no-session", "--objective", "Carry", "--with-changes"];
  hollow(repo, "large", 10 * MIB + 1);
  expect((await capped(repo, args)).workspace.changes.left_out).toEqual([{ path: "large", reason: "too-large" }]);
  for (const part of "abcdef") hollow(repo, part, 9 * MIB);
  expect((await capped(repo, args)).error.code).toBe("too-large");
});
