import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, test } from "../support/sandbox.ts";

const SCRIPT = 'require("node:fs").writeFileSync("ran", ""); module.exports = {};';
const LIMIT = "maxBytes: 8192\n";

/** Each is a way in which plain cosmiconfig runs a cloned repository's code. */
const WAYS = {
  "a script as the config": { "handoff.config.cjs": SCRIPT },
  "$import of a script": { ".handoffrc": "$import: ./x.cjs", "x.cjs": SCRIPT },
  "$import in package.json": { "package.json": '{"handoff": {"$import": "./x.cjs"}}', "x.cjs": SCRIPT },
  "cosmiconfig's own config as a script": { ".handoffrc": LIMIT, ".config/config.cjs": SCRIPT },
  "search places from cosmiconfig's own config": {
    ".handoffrc": LIMIT,
    ".config/config.yaml": "cosmiconfig:\n  searchPlaces: [x.cjs]",
    "x.cjs": SCRIPT,
  },
};

test.for(Object.entries(WAYS))("%s is not run", async ([, files], { sandbox }) => {
  const repo = await sandbox.repo();
  for (const [path, content] of Object.entries(files)) repo.write(path, content);
  const result = await repo.json("list");
  expect(fs.existsSync(join(repo.dir, "ran"))).toBe(false);
  const imports = JSON.stringify(files).includes("$import");
  expect(result).toMatchObject(imports ? { error: { code: "invalid-config" } } : { handoffs: [] });

  // The same files do run without our guards, so the check above can fail.
  const plain = `require(${JSON.stringify(join(PROJECT, "node_modules/cosmiconfig"))}).cosmiconfig("handoff").search()`;
  execFileSync(process.execPath, ["-e", plain], { cwd: repo.dir, env: sandbox.env });
  expect(fs.existsSync(join(repo.dir, "ran"))).toBe(true);
});

test("$import reads no file outside the repository", async ({ sandbox }) => {
  const repo = await sandbox.repo();
  sandbox.folder("outside").write("private.yaml", "privateWord: 1");
  repo.write(".handoffrc", "$import: ../outside/private.yaml");
  const { error } = await repo.json("list");
  expect(error).toMatchObject({ code: "invalid-config", message: ".handoffrc, line 1: $import is not supported." });
});
