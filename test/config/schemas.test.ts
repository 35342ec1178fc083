import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, test } from "../support/sandbox.ts";

test("schemas/ is what `npm run schemas` writes", ({ sandbox }) => {
  const fresh = sandbox.folder("schemas").dir;
  execFileSync(process.execPath, [join(PROJECT, "scripts/schemas.mjs"), fresh]);
  const contents = (folder) =>
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name), "utf8")]);
  expect(contents(join(PROJECT, "schemas"))).toEqual(contents(fresh));
});
