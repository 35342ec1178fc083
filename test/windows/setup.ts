import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { TOOLS, WINE_ENV } from "./tools.ts";

export default function setUpWine() {
  execFileSync("sh", [join(import.meta.dirname, "prepare.sh"), TOOLS], { stdio: "inherit" });
  // Otherwise Wine boots again for each program.
  const options = { env: WINE_ENV, stdio: "ignore" } as const;
  const isOurs = spawnSync("wineserver", ["--persistent"], options).status === 0;
  return () => void (isOurs && spawnSync("wineserver", ["--kill"], options));
}
