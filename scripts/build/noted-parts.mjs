import { join, relative } from "node:path";

/** Makes each part of the program that is loaded on demand add its name to the launcher's `loadedParts`. */
export function notedParts(root) {
  return {
    name: "noted-parts",
    setup(bundler) {
      bundler.onResolve({ filter: /^\..*\.ts$/, namespace: "file" }, ({ path, kind, resolveDir }) =>
        kind === "dynamic-import" ? { path: relative(root, join(resolveDir, path)), namespace: "part" } : undefined,
      );
      bundler.onLoad({ filter: /.*/, namespace: "part" }, ({ path }) => ({
        contents: `loadedParts.push(${JSON.stringify(path)}); export * from ${JSON.stringify(join(root, path))};`,
        resolveDir: root,
      }));
    },
  };
}
