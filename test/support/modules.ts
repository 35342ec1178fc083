import fs from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";

// Vitest turns each use of an import into the call of a getter, which slows the product's loops down. So src is compiled
// file by file, and Node itself loads it.

export const ROOT = join(import.meta.dirname, "../..");
const SOURCES = join(ROOT, "src");
/** Vitest leaves all in node_modules to Node. */
export const MODULES = join(ROOT, "node_modules/.cache/git-handoff-src");

const compiled = (path: string) => path.replace(/\.ts$/, ".mjs");

export function compileModules() {
  const names = fs
    .readdirSync(SOURCES, { recursive: true, encoding: "utf8" })
    .filter((name) => /(?<!\.d)\.ts$/.test(name));
  const apart = {
    name: "apart",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, kind }) =>
        kind === "entry-point" ? undefined : { path: compiled(path), external: true },
      ),
  };
  return build({
    entryPoints: names.map((name) => join(SOURCES, name)),
    outdir: MODULES,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    packages: "external",
    // Only a bundler can load its ES module.
    alias: { "jsonc-parser/lib/esm/main.js": "jsonc-parser" },
    plugins: [apart],
    format: "esm",
    platform: "node",
    target: "node20",
    sourcemap: true,
    logLevel: "error",
  });
}

/** A Vite plugin that answers a test's import of a source file with its compiled module. */
export const compiledModules = {
  name: "compiled-modules",
  enforce: "pre",
  resolveId(specifier: string, importer?: string) {
    if (!importer || !/^\..*\.ts$/.test(specifier)) return null;
    const name = relative(SOURCES, resolve(importer, "..", specifier));
    return name.startsWith("..") ? null : join(MODULES, compiled(name)).replaceAll("\\", "/");
  },
} as const;
