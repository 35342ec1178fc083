// Writes the man page and, with --docs, the command reference, from the commands' own descriptions.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "git-handoff-manual-"));
try {
  const outfile = join(folder, "manual.cjs");
  const contents = ["catalog", "manual/man-page", "manual/reference"]
    .map((name) => `export * from "./${name}.ts";`)
    .join("");
  await build({
    stdin: { contents, resolveDir: join(root, "src/cli") },
    outfile,
    bundle: true,
    platform: "node",
    external: ["typescript"],
    logLevel: "error",
  });
  const { loadCatalog, manPage, commandReference } = (await import(pathToFileURL(outfile).href)).default;
  const catalog = await loadCatalog();
  mkdirSync(join(root, "man/man1"), { recursive: true });
  writeFileSync(join(root, "man/man1/git-handoff.1"), manPage(catalog));
  if (process.argv.includes("--docs")) writeFileSync(join(root, "docs/commands.md"), commandReference(catalog));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
