import { execFileSync } from "node:child_process";

/** Tests run the built command, so it is built once before them. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
