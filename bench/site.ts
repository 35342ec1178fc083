import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Random } from "./inputs/random.ts";
import { code } from "./inputs/text.ts";

/** A throwaway home and a repository, in which commands run with nothing of this machine's environment but PATH. */
export interface Site {
  root: string;
  home: string;
  cwd: string;
  env: Record<string, string>;
}

// npm runs a script from the root of its package.
export const COMMAND = [process.execPath, resolve("dist/git-handoff.js")];
export const CACHE = join(realpathSync(tmpdir()), `git-handoff-bench-${digest(resolve())}`);

/** Makes a site with its inputs, or finds the one that the same generators made earlier. */
export function prepare<Facts>(name: string, fill: (site: Site) => Facts): { site: Site; facts: Facts } {
  const root = join(CACHE, name);
  const home = join(root, "home");
  const env = { PATH: process.env.PATH ?? "", HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const site = { root, home, cwd: join(root, "shop"), env };
  const marker = join(root, `${generatorVersion()}.json`);
  if (!existsSync(marker)) {
    console.error(`Generating ${name}…`);
    discard(name);
    createRepository(site);
    writeFileSync(marker, JSON.stringify({ facts: fill(site) }));
  }
  return { site, facts: JSON.parse(readFileSync(marker, "utf8")).facts };
}

/** A site with only the repository, for a row that changes it. */
export function freshSite(name: string): Site {
  discard(name);
  return prepare(name, () => null).site;
}

function discard(name: string): void {
  rmSync(join(CACHE, name), { recursive: true, force: true });
}

export function run({ cwd, env }: Site, [program = "", ...args]: readonly string[], input = ""): string {
  return execFileSync(program, args, { cwd, env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
}

export const git = (site: Site, ...args: string[]): string => run(site, ["git", ...args]);
export const handoff = (site: Site, ...args: string[]): string => run(site, [...COMMAND, ...args]);

export function writeIn(folder: string, path: string, content: string | Buffer): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
}

/** Work in progress: a branch with a commit of its own, a changed file and a new one. */
function createRepository(site: Site): void {
  const random = new Random(1);
  const write = (number: number): void => writeIn(site.cwd, `src/file-${number}.ts`, code(random, 3000));
  writeIn(site.home, ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n");
  for (let number = 0; number < 50; number++) write(number);
  git(site, "init", "--initial-branch=main");
  git(site, "add", ".");
  git(site, "commit", "--message=Start");
  git(site, "switch", "--create", "discounts");
  write(0);
  git(site, "commit", "--all", "--message=Begin the work");
  write(1);
  write(50);
}

function generatorVersion(): string {
  return digest(
    readdirSync("bench/inputs")
      .map((name) => readFileSync(join("bench/inputs", name), "utf8"))
      .join(""),
  );
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}
