import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need programs that `npm ci` does not install, or minutes of time. Each has its own script.
    exclude: ["test/fixtures/**", "test/{services,clients,stress,package}/**"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/isolate.ts",
    // Tests mostly wait for child processes, so the core that vitest would leave free is used too.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
