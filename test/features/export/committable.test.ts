import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { exportHandoff } from "../../../src/features/export/export.ts";
import { openProject } from "../../../src/project/project.ts";
import { test } from "../../support/sandbox.ts";

const KEY = `age1${"q".repeat(58)}`;

test("a handoff that may not be published comes with a warning where git would commit it", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  const origin = await sandbox.remote(repo);
  repo.write(".gitignore", "/scratch.yaml\n");
  fs.symlinkSync(repo.dir, join(sandbox.root, "link"));
  const write = async (publish: object, output: string) => {
    repo.write(".handoffrc", JSON.stringify({ publish }));
    const project = await openProject(sandbox.context(sandbox.folder("repo/src").dir));
    const { outcome, notices } = await exportHandoff(project, { noSession: true, output });
    return [outcome, ...notices].join(": ");
  };

  for (const [publish, output, cause] of [
    [{ mode: "never" }, "handoff.yaml", "publish.mode is never"],
    [{ mode: "encrypted", recipients: [KEY] }, "../../link/src/handoff.yaml", "publish.mode is encrypted"],
    [{ recipients: [KEY] }, "handoff.yaml", "has publish.recipients"],
    [{ remotes: ["example.com/acme/*"] }, "handoff.yaml", "publish.remotes does not allow origin"],
  ]) {
    expect(await write(publish, output)).toMatch(new RegExp(`^written: Do not commit src/handoff.yaml: .*${cause}`));
  }
  expect(fs.readdirSync(join(repo.dir, "src"))).toEqual(["handoff.yaml"]);

  for (const output of ["../../outside.yaml", "../scratch.yaml", "../.git/kept.yaml"]) {
    expect(await write({ mode: "never" }, output)).toBe("written");
  }
  expect(await write({ mode: "open", recipients: [KEY], remotes: [origin.dir] }, "handoff.yaml")).toBe("written");
});
