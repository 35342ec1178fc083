import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

// Bundled CommonJS dependencies expect these, and an ES module has neither.
const commonJsGlobals = `import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);const __filename=import.meta.filename;`;

rmSync(`${root}dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { "git-handoff": "src/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["typescript"],
  banner: { js: commonJsGlobals },
  logLevel: "warning",
});
chmodSync(`${root}dist/git-handoff.js`, 0o755);
// SQLite looks for this file next to the chunk that holds its code.
copyFileSync(
  createRequire(import.meta.url).resolve("@sqlite.org/sqlite-wasm/sqlite3.wasm"),
  `${root}dist/sqlite3.wasm`,
);
