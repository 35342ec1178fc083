import { join } from "node:path";
import { expect } from "vitest";
import { COMMAND, test } from "../support/sandbox.ts";
import { BUN, nodeFolder } from "./tools.ts";

test.for([
  ["Bun", BUN],
  ["Node 26", join(nodeFolder(26), "node")],
])("under %s, `run` passes on and records a failure, and the demo runs", async ([, runtime], { sandbox }) => {
  const repo = await sandbox.repo();
  const ran = await repo.run(runtime, [COMMAND, "run", "--", "sh", "-c", "echo out; echo err >&2; exit 3"]);
  expect(ran).toEqual({ status: 3, stdout: "out\n", stderr: "err\n" });
  const bundle = await repo.json("export", "--no-session", "--objective", "Check");
  expect(bundle.tests).toMatchObject([{ outcome: "failed", exit_code: 3 }]);

  const { stdout, stderr } = await repo.run(runtime, [COMMAND, "demo"]);
  expect(stdout, stderr).toMatch(/Stored handoff.*# Handoff.*its last edit broke one/s);
});
