import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Downloads are kept here between runs. */
const TOOLS = resolve(process.env.HANDOFF_TEST_INSTALLS ?? join(tmpdir(), "git-handoff-installs"));

export const BUN = join(TOOLS, "bun/bin/bun");
export const nodeFolder = (major: number) => join(TOOLS, `node${major}/bin`);
export const npmFolder = (major: number) => join(TOOLS, `npm${major}/node_modules/.bin`);

/** npm 12 does not run on Node 20. */
export const VERSIONS = [
  { node: 20, npm: 11 },
  { node: 26, npm: 11 },
  { node: 26, npm: 12 },
];

/** Runs before the tests lose the environment, in which a mirror may be named. */
export default function download() {
  const get = (path: string, program: string, ...args: string[]) =>
    fs.existsSync(path) || execFileSync(program, args, { stdio: "inherit" });
  const conda = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
  get(BUN, "micromamba", ...conda, join(TOOLS, "bun"), "bun");
  for (const { node, npm } of VERSIONS) {
    get(nodeFolder(node), "micromamba", ...conda, join(TOOLS, `node${node}`), `nodejs=${node}`);
    get(npmFolder(npm), "npm", "install", "--no-audit", "--prefix", join(TOOLS, `npm${npm}`), `npm@${npm}`);
  }
}
