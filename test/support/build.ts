import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { compileModules, MODULES, ROOT } from "./modules.ts";

const STAMP = join(MODULES, "stamp");
const INPUTS = [
  "src",
  "scripts",
  "skill",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "test/support/modules.ts",
];
/** The first that any build removes, and the last that it writes. */
const OUTPUTS = ["dist/git-handoff.js", "man/man1/git-handoff.1"];

/** Tests run the built command, so it is built before them, unless the last run's build is still the right one. */
export default async function setup(project: TestProject) {
  const sources = digestOfSources();
  if (!fs.existsSync(STAMP) || fs.readFileSync(STAMP, "utf8") !== stampOf(sources)) {
    fs.rmSync(MODULES, { recursive: true, force: true });
    execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: ROOT, stdio: "inherit" });
    await compileModules();
    fs.writeFileSync(STAMP, stampOf(sources));
  }
  if (project.config.provide.hasRunners) project.provide("runnerEntry", join(MODULES, "cli/main.mjs"));
}

function digestOfSources() {
  const filesIn = (path: string): string[] =>
    fs.statSync(join(ROOT, path)).isDirectory()
      ? fs.readdirSync(join(ROOT, path)).flatMap((name) => filesIn(join(path, name)))
      : [path];
  const hash = createHash("sha256");
  for (const path of INPUTS.flatMap(filesIn).sort())
    hash.update(`\0${path}\0`).update(fs.readFileSync(join(ROOT, path)));
  return hash.digest("hex");
}

/** With the outputs' times, since `npm run build` may have run on other sources in between. */
function stampOf(sources: string) {
  return [sources, ...OUTPUTS.map((path) => fs.statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs)].join(
    " ",
  );
}
