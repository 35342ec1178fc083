// Builds all that the package ships and git does not hold: dist/ and man/.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildCommand } from "./build/command.mjs";
import { buildLibrary } from "./build/library.mjs";
import { writeLicenses } from "./build/licenses.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

rmSync(dist, { recursive: true, force: true });
const metafiles = (await Promise.all([buildCommand(root, dist), buildLibrary(root, dist)])).flat();
// SQLite looks for this file next to the chunk that holds its code.
copyFileSync(
  createRequire(import.meta.url).resolve("@sqlite.org/sqlite-wasm/sqlite3.wasm"),
  join(dist, "sqlite3.wasm"),
);
writeLicenses(root, metafiles, join(dist, "THIRD-PARTY-LICENSES.txt"));
execFileSync(process.execPath, [join(root, "scripts/manual.mjs")], { stdio: "inherit" });
