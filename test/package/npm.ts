import fs from "node:fs";
import { userInfo } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { expect } from "vitest";
import { type Folder, PROJECT, Sandbox } from "../support/sandbox.ts";
import { tool } from "../support/tools.ts";

const NOT_SOURCE = ["node_modules", "dist", "man", ".git", "test"];

/** A machine without the tool and without a network. Its global packages go into its own folder. */
export function newMachine() {
  const machine = new Sandbox();
  fs.rmSync(join(machine.bin, "git-handoff"));
  Object.assign(machine.env, {
    npm_config_prefix: machine.root,
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  });
  return machine;
}

/** The sources as they are now, committed to a repository of their own. */
export async function gitUrlOfSources(machine: Sandbox) {
  const sources = machine.folder("sources");
  fs.cpSync(PROJECT, sources.dir, { recursive: true, filter: (path) => !NOT_SOURCE.includes(relative(PROJECT, path)) });
  sources.write("package-lock.json", withLocalDownloads(machine, sources.read("package-lock.json")));
  await sources.git("init", "-q");
  await sources.commit("Sources");
  return `git+file://${sources.dir}`;
}

/** An install from a git URL needs the build tools. `npm ci` has left them in npm's cache, filed by their hashes. */
function withLocalDownloads(machine: Sandbox, lockText: string) {
  const cache = process.env.HANDOFF_TEST_NPM_CACHE ?? join(userInfo().homedir, ".npm");
  const contents = join(cache, "_cacache/content-v2/sha512");
  if (!fs.existsSync(contents)) {
    throw new Error("Run `npm ci`, and set HANDOFF_TEST_NPM_CACHE to `npm config get cache`.");
  }
  const downloads = machine.folder("downloads").dir;
  const lock = JSON.parse(lockText);
  for (const [index, entry] of Object.values(lock.packages).entries()) {
    if (!entry.integrity) continue;
    const hash = Buffer.from(entry.integrity.replace("sha512-", ""), "base64").toString("hex");
    const tarball = join(downloads, `${index}.tgz`);
    fs.symlinkSync(join(contents, hash.slice(0, 2), hash.slice(2, 4), hash.slice(4)), tarball);
    entry.resolved = `file:${tarball}`;
  }
  return JSON.stringify(lock);
}

/** Puts Node 24, with its npm, first on the machine's PATH. */
export async function useNode24(machine: Sandbox) {
  machine.env.PATH = [machine.bin, dirname(tool("node")), machine.env.PATH].join(delimiter);
  expect(await succeed(machine.folder("."), "node --version")).toMatch(/^v24\./);
}

export async function succeed(folder: Folder, line: string) {
  const { status, stdout, stderr } = await folder.run("sh", ["-c", line]);
  expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

export async function expectDemo(folder: Folder, command = "git handoff") {
  expect(await succeed(folder, `${command} demo`)).toMatch(/Stored handoff.*# Handoff.*its last edit broke one/s);
}
