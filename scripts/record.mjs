// Records sessions with the newest real clients into .recordings, and runs the conformance suite on them.
//   npm run record [-- AGENT[/SCENARIO]…]
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";

const recordings = resolve(".recordings");
const wanted = process.argv.slice(2);

function vitest(...args) {
  const env = { ...process.env, HANDOFF_TEST_RECORDINGS: recordings };
  const options = { env, stdio: "inherit" };
  return spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...args], options).status === 0;
}

rmSync(recordings, { recursive: true, force: true });
const names = wanted.length > 0 ? ["-t", `^(?:${wanted.join("|")})(?:/|$)`] : [];
const recorded = vitest("--config", "test/clients/record/record.config.ts", ...names);
if (!existsSync(recordings)) {
  console.error("Nothing was recorded. The agents that can be are in test/clients/record/clients/.");
  process.exit(1);
}
// One client that fails must not hide what the others wrote. Only a scenario's test has a slash in its name.
const conforms = vitest("test/agents/conformance.test.ts", "-t", "/");
process.exit(recorded && conforms ? 0 : 1);
