import { expect } from "vitest";
import { COMMAND, type Folder } from "../support/sandbox.ts";

export const MIB = 1024 * 1024;
const PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/**
 * Runs the command with a cap on its memory and on the CPU time of each of its processes. Neither measures speed: they
 * are far above what it needs, and far below what holding the whole input or quadratic work would.
 */
export async function capped(folder: Folder, args: string[], { megabytes = 250, seconds = 30 } = {}) {
  const command = [process.execPath, "--import", PEAK, COMMAND, ...args, "--json"];
  const { status, stdout, stderr } = await folder.run("sh", [
    "-c",
    `ulimit -t ${seconds}; exec "$@"`,
    "sh",
    ...command,
  ]);
  expect(status, stderr).not.toBeNull();
  expect(Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1024).toBeLessThan(megabytes);
  return JSON.parse(stdout);
}
