import { build } from "esbuild";

/** Imports `contents`, a module that may name files of src. Node 20 cannot import TypeScript, so it is bundled in memory. */
export async function importSources(root, contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: "esm",
    platform: "node",
    // Some of what the sources load on demand is CommonJS.
    banner: { js: `const require = (await import("node:module")).createRequire(${JSON.stringify(import.meta.url)});` },
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}
