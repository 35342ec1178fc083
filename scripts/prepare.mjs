// npm runs this before it packs, and when it installs from a git URL. No built output is committed, so it builds.
import { createRequire } from "node:module";

try {
  createRequire(import.meta.url).resolve("esbuild");
} catch {
  // In a global install from a git URL, npm passes --global on to its own install of the build tools.
  console.error(
    [
      "git-handoff cannot be built, because its build tools are not installed.",
      "In a checkout, run `npm ci`. For a global install from a git URL, pack it first:",
      `  npm pack --allow-git=all git+URL && npm install --global ./git-handoff-${process.env.npm_package_version}.tgz`,
    ].join("\n"),
  );
  process.exit(1);
}
await import("./build.mjs");
