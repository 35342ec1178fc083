import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { AGENTS } from "../../../src/agents/index.ts";
import { test } from "../../support/sandbox.ts";

async function ownerOf(sandbox, path) {
  for (const agent of AGENTS) {
    const session = await (await agent.reader()).openFile(sandbox.context(), path);
    if (session) return session.provider;
  }
}

test("a database is Kilo's by its name or place, and else OpenCode's", async ({ sandbox }) => {
  sandbox.plant("kilo/limit");
  const copy = (name) => {
    fs.copyFileSync(join(sandbox.home, ".local/share/kilo/kilo.db"), join(sandbox.home, name));
    return ownerOf(sandbox, join(sandbox.home, name));
  };
  expect(await copy("kilo-beta.db")).toBe("kilo");
  expect(await copy(".local/share/kilo/backup.db")).toBe("kilo");
  expect(await copy("opencode.db")).toBe("opencode");
});
