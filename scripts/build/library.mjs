import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { plainYaml } from "./plain-yaml.mjs";
import { shakenZod } from "./shaken-zod.mjs";

// Bundled CommonJS dependencies expect these, and an ES module has neither.
const COMMON_JS_GLOBALS = `import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);const __filename=import.meta.filename;`;

/** Builds `git-handoff` and `git-handoff/remote` as ES modules that load their parts on use, with their types. */
export async function buildLibrary(root, outdir) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["src/index.ts", "src/remote.ts"],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: ["typescript"],
    alias: plainYaml(root),
    banner: { js: COMMON_JS_GLOBALS },
    plugins: [await shakenZod(root)],
    metafile: true,
    logLevel: "warning",
    logOverride: { "import-is-undefined": "error" },
  });
  await writeDeclarations(root, ["index", "remote"], join(outdir, "types"));
  writeFileSync(join(outdir, "types/package.json"), '{ "type": "module" }\n');
  return metafile;
}
