import { join } from "node:path";
import { build } from "esbuild";

/** One CommonJS file: Node's module loader and the main build's chunks would each cost more than the gate's work. */
export function buildAgentGate(root, dist) {
  return build({
    absWorkingDir: root,
    entryPoints: ["src/cli/agent-gate.ts"],
    outfile: join(dist, "agent-gate.cjs"),
    bundle: true,
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    logLevel: "warning",
  });
}
