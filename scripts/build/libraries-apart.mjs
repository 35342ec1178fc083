import { isBuiltin } from "node:module";

/** A plain export needs these, and only the program's own code is kept compiled. */
const INLINED = new Set([
  "zod/mini",
  "canonicalize",
  "commander",
  "cross-spawn",
  "@exodus/bytes/encoding-lite.js",
  "acorn",
  "yaml",
]);

/** The full zod is there for the MCP SDK, and must be the same copy as the SDK's. */
const chunkOf = (specifier) =>
  /^(?:zod|@modelcontextprotocol)\b/.test(specifier) ? "mcp" : /^@?([^/]+)/.exec(specifier)[1];

/** Turns each import of a library into a `require` of its chunk, and notes in `chunks` what each must hold. */
export function librariesApart(chunks) {
  return {
    name: "libraries-apart",
    setup(bundler) {
      bundler.onResolve({ filter: /.*/, namespace: "library" }, ({ path }) => ({ path, namespace: "chunk" }));
      bundler.onResolve({ filter: /.*/, namespace: "chunk" }, ({ path }) => ({ path, external: true }));
      bundler.onResolve({ filter: /^[@a-z]/, namespace: "file" }, ({ path, kind, importer }) => {
        if (kind === "entry-point" || isBuiltin(path) || INLINED.has(path) || importer.includes("node_modules"))
          return undefined;
        chunks.set(chunkOf(path), new Set(chunks.get(chunkOf(path))).add(path));
        return { path, namespace: "library" };
      });
      // The step in between gives `import x from` the default export of an ES module, and the whole of any other.
      bundler.onLoad({ filter: /.*/, namespace: "library" }, ({ path }) => ({
        contents: `export * from "${path}"; export { default } from "${path}";`,
      }));
      bundler.onLoad({ filter: /.*/, namespace: "chunk" }, ({ path }) => ({
        contents: `module.exports = require("./${chunkOf(path)}.js")["${path}"]();`,
      }));
    },
  };
}
