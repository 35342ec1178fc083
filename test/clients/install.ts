import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

const PACKAGES = [
  process.env.HANDOFF_TEST_CLAUDE_PACKAGE ?? "@anthropic-ai/claude-code@2.1.358",
  process.env.HANDOFF_TEST_CODEX_PACKAGE ?? "@openai/codex@0.177.3",
];

export const CACHE = process.env.HANDOFF_TEST_CLIENTS ?? join(tmpdir(), `git-handoff-clients-${userInfo().uid}`);

/** The clients' programs, from npm. They are large, so they stay in a cache folder between runs. */
export function installClients() {
  install(CACHE, PACKAGES);
  return {
    claude: join(CACHE, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    codex: join(CACHE, "node_modules/@openai/codex/bin/codex.js"),
  };
}

/** The `node_modules` of one more client, which only the tests that need it install. */
export function installClient(name: string, npmPackage: string) {
  return join(install(join(CACHE, name), [npmPackage]), "node_modules");
}

function install(cache: string, packages: string[]) {
  const receipt = join(cache, "installed");
  if (!fs.existsSync(receipt) || fs.readFileSync(receipt, "utf8") !== packages.join()) {
    installPackages(cache, packages);
    fs.writeFileSync(receipt, packages.join());
  }
  return cache;
}

export function installPackages(folder: string, packages: string[]) {
  const registry = process.env.HANDOFF_TEST_REGISTRY ? ["--registry", process.env.HANDOFF_TEST_REGISTRY] : [];
  const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", ...registry];
  fs.mkdirSync(folder, { recursive: true });
  // Tests have no npm settings, so a mirror's certificate can only be known to the system's own store.
  const env = { ...process.env, NODE_OPTIONS: "--use-openssl-ca" };
  execFileSync("npm", ["install", "--fetch-retries=0", ...flags, ...packages], { cwd: folder, env });
}
