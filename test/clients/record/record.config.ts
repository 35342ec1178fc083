import { defineConfig } from "vitest/config";

// Only the installers see this process's environment, and they need its registries. Clients get the sandbox's.
export default defineConfig({
  test: { include: ["test/clients/record/record.ts"], maxConcurrency: 3, testTimeout: 1_800_000, reporters: "verbose" },
});
