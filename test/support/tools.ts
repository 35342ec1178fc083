import fs from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a program that `.ci/run` installs from conda-forge. */
export function tool(name: string) {
  const path = join(process.env.HANDOFF_TEST_TOOLS ?? "", name);
  if (process.env.HANDOFF_TEST_TOOLS && fs.existsSync(path)) return path;
  throw new Error(`This test needs ${name}. Set HANDOFF_TEST_TOOLS to the folder that holds it, as .ci/run does.`);
}

/** The path of a program of the system, if it has one of that name. */
export function onPath(name: string) {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return candidates.find((path) => fs.existsSync(path));
}
