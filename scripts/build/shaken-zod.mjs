import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** esbuild shakes nothing out of a module that is loaded lazily, so the parts of zod in use are bundled beforehand. */
export async function shakenZod(root) {
  const sources = readdirSync(join(root, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => readFileSync(join(root, "src", name), "utf8"))
    .filter((text) => text.includes('"zod/mini"'));
  const offered = await import("zod/mini");
  const named = new Set(sources.join("").match(/(?<=\bz\.)\w+/g));
  // `core` is all of zod's insides, of which only types are used.
  const used = [...named].filter((name) => name in offered && name !== "core");
  const stdin = { contents: `export { ${used.join(", ")} } from "zod/mini";`, resolveDir: root };
  const [{ text }] = (await build({ stdin, bundle: true, format: "esm", write: false })).outputFiles;
  return {
    name: "shaken-zod",
    setup(bundler) {
      bundler.onResolve({ filter: /^zod\/mini$/ }, ({ path }) => ({ path, namespace: "shaken" }));
      bundler.onLoad({ filter: /.*/, namespace: "shaken" }, () => ({ contents: text }));
    },
  };
}
