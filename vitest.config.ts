import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { compiledModules } from "./test/support/modules.ts";

export const globalSetup = "test/support/build.ts";

export const everySuite = {
  setupFiles: "test/support/isolate.ts",
  // Tests mostly wait for child processes, so the core that vitest would leave free is used too.
  maxWorkers: "100%",
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

// These need programs that `npm ci` does not install, or minutes of time. Each has its own script.
const exclude = ["test/fixtures/**", "test/{services,clients,stress,package,windows,installs}/**"];

const folder = join(import.meta.dirname, "test");
const mocking = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter(
    (path) => path.endsWith(".test.ts") && /\bvi\.(?:mock|doMock)\(/.test(readFileSync(join(folder, path), "utf8")),
  )
  .map((path) => `test/${path.replaceAll("\\", "/")}`);

/** Half of the time goes into these: journeys through several clones, and whatever runs once for each fixture or release. */
const long = [
  "test/{golden,canaries,tasks,histories,reliability,compatibility,store}/**/*.test.ts",
  "test/features/{sync,pr,find/remote,hooks/git}/**/*.test.ts",
  "test/features/resume/{apply,as-it-was}.test.ts",
  "test/agents/damage.test.ts",
];

export default defineConfig(({ mode }) => {
  // Loading src costs many a file more than its tests, so files share a process unless they replace a module.
  const sharing = (name: string, include: string[], others: string[]) => ({
    plugins: [compiledModules],
    test: {
      ...everySuite,
      name,
      include,
      exclude: [...exclude, ...mocking, ...others],
      isolate: false,
      env: { HANDOFF_TEST_SAMPLE: mode === "full" ? "full" : "short" },
      // Every core has its file already, and each further test at a time needs a runner of its own.
      maxConcurrency: 2,
      server: { deps: { external: [/\/dist\/[^/]+\.mjs$/] } },
    },
  });
  return {
    test: {
      globalSetup,
      provide: { hasRunners: true },
      maxWorkers: everySuite.maxWorkers,
      projects: [
        sharing("usual", ["test/**/*.test.ts"], long),
        sharing("long", long, []),
        { test: { ...everySuite, name: "mocking", include: mocking, exclude } },
      ],
    },
  };
});
