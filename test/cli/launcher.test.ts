import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ClaudeSession } from "../support/claude-session.ts";
import { PROJECT, builtTest as test } from "../support/sandbox.ts";

test("compiled code is kept until a run needs more, and a damaged copy is replaced", async ({ sandbox }) => {
  const dist = sandbox.folder("installed").dir;
  fs.cpSync(join(PROJECT, "dist"), dist, { recursive: true, filter: (path) => !/cache$|\.(?:mjs|wasm)$/.test(path) });
  const repo = await sandbox.repo();
  new ClaudeSession(repo).user("Add a cart").settle();
  const cacheFile = () => join(dist, "cache", fs.readdirSync(join(dist, "cache"))[0]);
  const preview = async (...flags: string[]) => {
    const args = [join(dist, "git-handoff.js"), "export", "--dry-run", "--json", ...flags];
    const { status, stdout, stderr } = await repo.run(process.execPath, args);
    expect([status, JSON.parse(stdout).objective.text], stderr).toEqual([0, "Add a cart"]);
  };

  await preview("--no-session", "--objective", "Add a cart");
  const first = fs.statSync(cacheFile());
  await preview();
  const second = fs.statSync(cacheFile());
  expect(second.size).toBeGreaterThan(first.size);
  await preview();
  expect(fs.statSync(cacheFile()).mtimeMs).toBe(second.mtimeMs);

  const intact = fs.readFileSync(cacheFile());
  const middle = intact.length >> 1;
  const damagedCopies = [
    ...[0, 10, middle].map((length) => intact.subarray(0, length)),
    // V8 accepts these two, since their header and length are right.
    Buffer.from(intact).fill(0xff, middle, middle + 4096),
    Buffer.from(intact).fill(intact[middle] ^ 1, middle, middle + 1),
  ];
  for (const damaged of damagedCopies) {
    fs.writeFileSync(cacheFile(), damaged);
    await preview();
    expect(fs.readFileSync(cacheFile()).equals(damaged)).toBe(false);
    expect(fs.statSync(cacheFile()).size).toBeGreaterThan(first.size);
  }
  fs.rmSync(join(dist, "cache"), { recursive: true });
  fs.writeFileSync(join(dist, "cache"), "no folder can be made here");
  await preview();
});
