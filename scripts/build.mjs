// Builds all that the package ships and git does not hold: dist/ and man/.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeDeclarations } from "./build/declarations.mjs";
import { leanZod } from "./build/lean-zod.mjs";
import { writeLicenses } from "./build/licenses.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

// Bundled CommonJS dependencies expect these, and an ES module has neither.
const commonJsGlobals = `import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);const __filename=import.meta.filename;`;

rmSync(dist, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { "git-handoff": "src/cli/main.ts", index: "src/index.ts", remote: "src/remote.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["typescript"],
  banner: { js: commonJsGlobals },
  plugins: [leanZod],
  metafile: true,
  logLevel: "warning",
});
chmodSync(join(dist, "git-handoff.js"), 0o755);
// SQLite looks for this file next to the chunk that holds its code.
copyFileSync(
  createRequire(import.meta.url).resolve("@sqlite.org/sqlite-wasm/sqlite3.wasm"),
  join(dist, "sqlite3.wasm"),
);
writeLicenses(root, metafile, join(dist, "THIRD-PARTY-LICENSES.txt"));
writeDeclarations(root, ["index", "remote"], join(dist, "types"));
execFileSync(process.execPath, [join(root, "scripts/manual.mjs")], { stdio: "inherit" });
