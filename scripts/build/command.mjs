// Builds the command: a small launcher, the program, and one chunk for each library that only some runs need.
// It is CommonJS because Node 20 can keep compiled code only for scripts, and its module loader is slow to start.
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { librariesApart } from "./libraries-apart.mjs";
import { notedParts } from "./noted-parts.mjs";
import { plainYaml } from "./plain-yaml.mjs";
import { shakenZod } from "./shaken-zod.mjs";

const OPTIONS = {
  bundle: true,
  minify: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  supported: { "dynamic-import": false },
  external: ["typescript"],
  metafile: true,
  logLevel: "warning",
  logOverride: { "import-is-undefined": "error" },
};

/** The gate needs only each agent's name and hooks. The rest, and all that is loaded on demand, stays out. */
const onlyHooks = {
  name: "only-hooks",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]src[\\/]agents[\\/][^\\/]+[\\/]agent\.ts$/ }, ({ path }) => {
      const name = JSON.stringify(basename(dirname(path)));
      return {
        contents: existsSync(join(dirname(path), "hooks.ts"))
          ? `import { hooks } from "./hooks.ts"; export const agent = { name: ${name}, hooks: async () => hooks };`
          : `export const agent = { name: ${name} };`,
      };
    });
    bundler.onResolve({ filter: /\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && !path.endsWith("/hooks.ts") ? { path, external: true } : undefined,
    );
  },
};

/** Resolves to esbuild's account of every file that went in. */
export async function buildCommand(root, outdir) {
  const options = { ...OPTIONS, absWorkingDir: root };
  const chunks = new Map();
  const program = join(outdir, "program.js");
  const results = [
    await build({
      ...options,
      entryPoints: ["src/cli/main.ts"],
      outfile: program,
      alias: plainYaml(root),
      banner: { js: "(function (require, loadedParts) {" },
      footer: { js: "})" },
      plugins: [await shakenZod(root), librariesApart(chunks), notedParts(root)],
    }),
  ];

  const libraries = [...chunks].map(([name, specifiers]) => {
    const contents = [...specifiers]
      .map((specifier) => `exports["${specifier}"] = () => require("${specifier}");`)
      .join("\n");
    const banner = { js: 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' };
    const define = { "import.meta.url": "importMetaUrl" };
    return build({
      ...options,
      stdin: { contents, resolveDir: root },
      outfile: join(outdir, `${name}.js`),
      banner,
      define,
    });
  });
  results.push(...(await Promise.all(libraries)));

  await buildGate(root, outdir);

  const launcher = join(outdir, "git-handoff.js");
  const digest = createHash("sha256").update(readFileSync(program)).digest("hex").slice(0, 12);
  await build({
    ...options,
    entryPoints: ["src/cli/launcher.ts"],
    outfile: launcher,
    minify: false,
    define: { PROGRAM_DIGEST: `"${digest}"` },
  });
  chmodSync(launcher, 0o755);
  writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
  return results.map(({ metafile }) => metafile);
}

/** It runs around each of an agent's commands, and loading the program would cost more than its work. */
export function buildGate(root, outdir) {
  return build({
    ...OPTIONS,
    absWorkingDir: root,
    entryPoints: ["src/features/hooks/agent/gate.ts"],
    outfile: join(outdir, "agent-gate.cjs"),
    plugins: [onlyHooks],
  });
}
