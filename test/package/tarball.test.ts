import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Folder, PROJECT } from "../support/sandbox.ts";
import { expectDemo, newMachine, succeed, useNode24 } from "./npm.ts";

const packer = newMachine();
let tarball: string;
let paths: string[];

beforeAll(async () => {
  const [packed] = JSON.parse(
    await succeed(new Folder(packer, PROJECT), `npm pack --json --pack-destination "${packer.root}"`),
  );
  tarball = join(packer.root, packed.filename);
  paths = packed.files.map(({ path }) => path);
});
afterAll(() => packer.remove());

test("it holds only what runs", () => {
  const tops = new Set(paths.map((path) => path.split("/")[0]).filter((name) => name !== "README.md"));
  expect([...tops].sort()).toEqual([
    ".claude-plugin",
    "LICENSE",
    "demo",
    "dist",
    "hooks",
    "man",
    "package.json",
    "plugin",
    "schemas",
    "skill",
  ]);
  const built = paths.filter((path) => path.startsWith("dist/") && !/\.(?:m?js|d\.ts)$/.test(path));
  expect(built.sort()).toEqual(
    ["THIRD-PARTY-LICENSES.txt", "agent-gate.cjs", "package.json", "sqlite3.wasm", "types/package.json"].map(
      (name) => `dist/${name}`,
    ),
  );
});

test.concurrent.for(["this Node", "Node 24"])(
  "a global install with an empty cache and no scripts runs the demo on %s",
  async (node, { onTestFinished }) => {
    const machine = newMachine();
    onTestFinished(() => machine.remove());
    if (node === "Node 24") await useNode24(machine);
    const folder = machine.folder("elsewhere");
    await succeed(folder, `npm install --global --ignore-scripts "${tarball}"`);
    await expectDemo(folder);
  },
);

test("a project with only this package can import it and type-check", async () => {
  const project = packer.folder("project");
  project.write("package.json", '{ "type": "module" }');
  await succeed(project, `npm install "${tarball}"`);
  expect(fs.readdirSync(join(project.dir, "node_modules")).filter((name) => !name.startsWith("."))).toEqual([
    "git-handoff",
  ]);
  const { scripts } = JSON.parse(project.read("node_modules/git-handoff/package.json"));
  expect(Object.keys(scripts).filter((name) => name.endsWith("install"))).toEqual([]);
  const licenses = project.read("node_modules/git-handoff/dist/THIRD-PARTY-LICENSES.txt");
  for (const name of ["zod", "isomorphic-git", "pako", "@modelcontextprotocol/server", "@sqlite.org/sqlite-wasm"]) {
    expect(licenses).toContain(`\n${name} `);
  }

  project.write(
    "use.ts",
    `import { type Bundle, exportHandoff, HandoffError, listHandoffs } from "git-handoff";
    import { showRemoteHandoff } from "git-handoff/remote";
    const bundle: Bundle = (await exportHandoff({ session: false, statements: { objective: "Ship it" } })).bundle;
    if (bundle.objective?.text !== "Ship it") throw new Error("The objective was lost.");
    const codeOf = (error: unknown) => error instanceof HandoffError && error.code;
    if ((await listHandoffs().catch(codeOf)) !== "no-repository") throw new Error("It found a repository.");
    // @ts-expect-error
    if ((await showRemoteHandoff({ url: 7 }).catch(codeOf)) !== "usage") throw new Error("It took a number.");
    // @ts-expect-error
    bundle.objective?.words;`,
  );
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    module: "nodenext",
    lib: ["es2022"],
    types: [],
  };
  project.write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["use.ts"] }));
  await succeed(project, `"${PROJECT}/node_modules/.bin/tsc" && node use.js`);
});
