import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../core/encoding.ts";
import { HandoffError, messageOf, systemCodeOf } from "../core/errors.ts";
import { DOCUMENT } from "../core/limits.ts";

/** A config file's text; null if there is no such file. */
export function readConfigFile(path: string, name: string): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    // Reading a pipe or a device might never end.
    if (!stats?.isFile()) return null;
    if (stats.size <= DOCUMENT.bytes) return decodeText(readFileSync(path));
  } catch (cause) {
    if (systemCodeOf(cause) === "ENOTDIR") return null;
    throw new HandoffError("invalid-config", `Cannot read ${name} (${systemCodeOf(cause) ?? messageOf(cause)}).`, {
      hint: "Make the file readable, or remove it.",
      cause,
    });
  }
  throw new HandoffError("too-large", `${name} is larger than 1 MiB.`, {
    hint: "Check that it is the right file, or shorten it.",
  });
}
