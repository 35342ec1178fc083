import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openSessionFile } from "../../src/features/sessions/pick.ts";
import { test } from "../support/sandbox.ts";

test.for([
  ["cline", /\d_\w+\.json$/],
  ["cline", /\.compaction\.json$/],
  ["kimi", /state\.json$/],
  ["kiro", /\.json$/],
])("a file that describes a session of %s stands for it: %s", async ([provider, pattern], { sandbox }) => {
  const { session_id: id } = sandbox.plant(`${provider}/compact`);
  const name = fs.readdirSync(sandbox.home, { recursive: true }).find((name) => pattern.test(name));
  expect(await openSessionFile({ context: sandbox.context() }, join(sandbox.home, name))).toMatchObject({
    provider,
    id,
  });
});
