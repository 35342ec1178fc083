import fs from "node:fs";
import { RECORDINGS } from "./sandbox.ts";

/** Every recorded session, as `provider/scenario`. */
export const SCENARIOS = fs
  .readdirSync(RECORDINGS, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith("truth.json"))
  .map((path) => path.split(/[\\/]/).slice(0, 2).join("/"))
  .sort();
