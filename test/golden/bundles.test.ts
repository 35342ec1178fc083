import fs from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, vi } from "vitest";
import { parse } from "yaml";
import { exportHandoff, showHandoff } from "../../dist/index.mjs";
import { FIXTURES, test } from "../support/sandbox.ts";
import { SCENARIOS } from "../support/scenarios.ts";
import { filesIn, sections } from "./support.ts";

/** Both are after the last record of every fixture. */
const STORES_WRITTEN = new Date("2026-12-25T23:00:00Z");
const NOW = "2026-12-26T00:00:00Z";

const FIXED_CLOCK = {
  GOLDEN_NOW: NOW,
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "clock.cjs"))}`,
};
/** A bundle names the table that it was read from, and not the file. */
const DATABASE = /(?:(?:opencode|kilo|crush|store)\.db|globalStorage.state\.vscdb)$/;
const STYLESHEET_AND_HASH = /(?<=<style>).*?(?=<\/style>)|(?<=style-src 'sha256-)[^']+/gs;
const KEEPS_STYLESHEET = "codex/limit";

beforeAll(() => void vi.setSystemTime(NOW));
afterAll(() => void vi.useRealTimers());

// A bundle holds a digest of its session's files, so they keep the paths that they were recorded with. Only `--file`
// joins such a session with a repository in another place, and only the command has it.
test.concurrent.for(SCENARIOS)("%s", async (scenario, { sandbox, expect }) => {
  sandbox.plant(scenario);
  const storeFiles = filesIn(sandbox.home);
  for (const path of storeFiles) fs.utimesSync(path, STORES_WRITTEN, STORES_WRITTEN);

  sandbox.configure({ allowedRoots: ["/tmp/demo/shop", join(sandbox.home, "shop")] });
  const { bundle: found } = await exportHandoff({ cwd: sandbox.folder("elsewhere").dir, env: sandbox.env });
  sandbox.configure({});

  const shop = await shopAfter(sandbox, scenario, found);
  const { provider, session_id } = found.source;
  const source = ["--provider", provider, "--session", session_id, "--file", fileOf(found.source, storeFiles)];
  const exported = await shop.run("git-handoff", ["export", ...source], { env: FIXED_CLOCK });
  expect(exported.status, exported.stderr).toBe(0);

  const show = async (options) => (await showHandoff({ cwd: shop.dir, env: sandbox.env, ...options })).text;
  const json = await show({ format: "json" });
  const bundle = JSON.parse(json);
  expect(bundle.source).toEqual(found.source);
  expect(parse(await show({ format: "yaml" }))).toEqual(bundle);

  const page = await show({ format: "html" });
  const differing = Object.entries(found).filter(([key, value]) => !isDeepStrictEqual(value, bundle[key]));
  await expect(
    sections({
      "show --format json": json,
      "show --view continue": await show({ view: "continue" }),
      "show --view review": await show({ view: "review" }),
      "show --view transcript": await show({ view: "transcript" }),
      "show --format html": scenario === KEEPS_STYLESHEET ? page : page.replace(STYLESHEET_AND_HASH, "…"),
      "fields that differ without --file and without git": JSON.stringify(Object.fromEntries(differing), null, 2),
    }),
  ).toMatchFileSnapshot(`bundles/${scenario}.txt`);
});

function fileOf({ session_id, parts }, storeFiles: string[]) {
  const named = storeFiles.filter((path) => DATABASE.test(path) || parts.some(({ name }) => path.endsWith(name)));
  const own = named.filter((path) => path.includes(session_id) && !/subagents|\bagent_/.test(path));
  return own.at(-1) ?? named[0];
}

/** The repository as the session left it. A file's time decides whether a test result still holds. */
async function shopAfter(sandbox, scenario: string, { files, source }) {
  const shop = await sandbox.shop();
  if (!fs.existsSync(join(FIXTURES, scenario, "workspace.patch"))) return shop;
  await shop.applyWork(scenario);
  for (const path of (await shop.git("ls-files", "--cached", "--others")).split("\n")) {
    const edited = new Date(files.find((file) => file.path === path)?.at ?? source.updated_at);
    if (fs.existsSync(join(shop.dir, path))) fs.utimesSync(join(shop.dir, path), edited, edited);
  }
  return shop;
}
