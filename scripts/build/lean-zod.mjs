import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

const COPY = "zod-for-mcp";
const MCP = /[\\/](?:src[\\/]mcp|@modelcontextprotocol|zod-to-json-schema)[\\/]/;
const LOCALES = /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/;

/**
 * Every command loads zod's core, and esbuild keeps whatever any chunk uses of a file in that file's one chunk. So the
 * MCP server, which uses all of zod, gets a copy of its own, and zod's messages are kept in English only.
 */
export const leanZod = {
  name: "lean-zod",
  setup(build) {
    build.onResolve({ filter: /^zod(?:\/|$)/ }, async ({ path, importer, resolveDir, kind }) => {
      if (!MCP.test(importer)) return undefined;
      const found = await build.resolve(path, { resolveDir, kind });
      return { path: found.path, namespace: COPY, sideEffects: false, errors: found.errors };
    });
    build.onResolve({ filter: /^\./, namespace: COPY }, ({ path, importer }) => ({
      path: resolve(dirname(importer), path),
      namespace: COPY,
      sideEffects: false,
    }));
    build.onLoad({ filter: LOCALES }, () => ({ contents: 'export { default as en } from "./en.js";' }));
    build.onLoad({ filter: /./, namespace: COPY }, ({ path }) => ({ contents: readFileSync(path) }));
  },
};
