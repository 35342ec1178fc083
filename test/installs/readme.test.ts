import fs from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitUrlOfSources, newMachine, succeed } from "../package/npm.ts";
import { PROJECT } from "../support/sandbox.ts";
import { nodeFolder, npmFolder, VERSIONS } from "./tools.ts";

const section = /^## Install$(.*?)^## /ms.exec(fs.readFileSync(join(PROJECT, "README.md"), "utf8"))[1];
const lines = [...section.matchAll(/^np[mx] .*|(?<=`)np[mx] [^`]*git\+URL(?=`)/gm)].map(([line]) => line);

test("the README has its four ways to install", () => {
  expect(lines).toHaveLength(4);
});

describe.for(VERSIONS)("Node $node with npm $npm", ({ node, npm }) => {
  test.for(lines)("%s", async (line, { onTestFinished }) => {
    const machine = newMachine();
    onTestFinished(() => machine.remove());
    machine.env.PATH = [machine.bin, npmFolder(npm), nodeFolder(node), machine.env.PATH].join(delimiter);
    const url = await gitUrlOfSources(machine);
    const folder = machine.folder(line.includes("git+URL") ? "elsewhere" : "sources");
    expect(await succeed(folder, "node --version; npm --version")).toMatch(new RegExp(`^v${node}\\..*\n${npm}\\.`));
    const typed = line.replace("git+URL", url);

    if (line.startsWith("npx")) {
      expect(await succeed(folder, `${typed} help`)).toContain("Usage: git handoff");
    } else if (line.includes("--global")) {
      await succeed(folder, typed);
      expect(await succeed(folder, "git handoff help")).toContain("Usage: git handoff");
      const pages = npm < 12 ? "" : 'MANPATH="$(npm root --global)/git-handoff/man:"';
      expect(await succeed(folder, `${pages} git handoff --help`)).toContain("GIT-HANDOFF(1)");
    } else {
      folder.write("package.json", "{}");
      await succeed(folder, typed);
      expect(await succeed(folder, "node_modules/.bin/git-handoff help")).toContain("Usage: git handoff");
    }
  });
});
