import { defineConfig } from "vitest/config";
import { everySuite, globalSetup } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...everySuite,
    globalSetup: [globalSetup, "test/installs/tools.ts"],
    include: ["test/installs/*.test.ts"],
    testTimeout: 900_000,
  },
});
