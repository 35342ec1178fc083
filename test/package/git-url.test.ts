import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/sandbox.ts";
import { expectDemo, gitUrlOfSources, newMachine, succeed, useNode24 } from "./npm.ts";

const route = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const machine = newMachine();
    await use({ machine, url: await gitUrlOfSources(machine), folder: machine.folder("elsewhere") });
    await machine.remove();
  },
});

route.concurrent("as a dependency", async ({ world: { url, folder } }) => {
  folder.write("package.json", "{}");
  await succeed(folder, `npm install --allow-git=all "${url}"`);
  await expectDemo(folder, "npx --no git-handoff");
});

route.concurrent("through npx, on Node 24", async ({ world: { machine, url, folder } }) => {
  await useNode24(machine);
  await expectDemo(folder, `npx --yes --allow-git=all "${url}"`);
});

route.concurrent("globally, by the command that a direct attempt names", async ({ world: { url, folder } }) => {
  const { status, stderr } = await folder.run("npm", ["install", "--global", url]);
  const command = /npm pack .*git\+URL.*/.exec(stderr)?.[0];
  expect([status, command], stderr).toEqual([1, expect.any(String)]);
  expect(fs.readFileSync(join(PROJECT, "README.md"), "utf8")).toContain(command);
  await succeed(folder, command.replace("git+URL", url));
  await expectDemo(folder);
});
