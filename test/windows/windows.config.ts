import { defineConfig } from "vitest/config";
import { everySuite, globalSetup } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...everySuite,
    globalSetup: [globalSetup, "test/windows/setup.ts"],
    include: ["test/windows/*.test.ts"],
    testTimeout: 600_000,
  },
});
