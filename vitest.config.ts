import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

export const globalSetup = "test/support/build.ts";

export const everySuite = {
  setupFiles: "test/support/isolate.ts",
  // Tests mostly wait for child processes, so the core that vitest would leave free is used too.
  maxWorkers: "100%",
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

// These need programs that `npm ci` does not install, or minutes of time. Each has its own script.
const exclude = ["test/fixtures/**", "test/{services,clients,stress,package}/**"];

const folder = join(import.meta.dirname, "test");
const mocking = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter(
    (path) => path.endsWith(".test.ts") && /\bvi\.(?:mock|doMock)\(/.test(readFileSync(join(folder, path), "utf8")),
  )
  .map((path) => `test/${path.replaceAll("\\", "/")}`);

export default defineConfig({
  test: {
    globalSetup,
    provide: { hasRunners: true },
    maxWorkers: everySuite.maxWorkers,
    // Loading src costs many a file more than its tests, so files share a process unless they replace a module.
    projects: [
      {
        test: {
          ...everySuite,
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: [...exclude, ...mocking],
          isolate: false,
        },
      },
      { test: { ...everySuite, name: "mocking", include: mocking, exclude } },
    ],
  },
});
