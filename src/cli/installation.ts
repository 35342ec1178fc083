import { programPath } from "../capture/agent-hooks/program.ts";
import type { Installation } from "../capture/install/shim.ts";

export function thisInstallation(): Installation {
  return { node: process.execPath, program: programPath() };
}
